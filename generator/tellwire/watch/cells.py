"""Other people's text as cells of a screen: never a control, never markup, never too wide."""

import unicodedata

from rich.cells import cell_len
from rich.text import Text

from tellwire.core.rules.block import printable

_MOST_MARKS = 3
_LONGEST = 1000


def inert(text: str | None, style: str = "") -> Text:
    """Controls, those of direction included, are spelt out."""
    kept, marks = [], _MOST_MARKS
    for char in printable((text or "")[:_LONGEST].replace("\n", " ").replace("\t", " ")):
        # A pile of accents would spill over other lines, and a leading one onto our own text.
        marks = marks + 1 if unicodedata.category(char) in ("Mn", "Me") else 0
        if marks <= _MOST_MARKS:
            kept.append(char)
    return Text.assemble(("".join(kept), style))


def fit(text: Text, width: int, *, pad: bool = False) -> Text:
    if width < 1:
        return Text()
    text = text.copy()
    text.truncate(width, overflow="ellipsis", pad=pad)
    return text


def names(everyone: list[str], width: int) -> Text:
    """As many as fit, and a count of the rest."""
    shown = [
        fit(inert(name), max(width - 4 * (len(everyone) > 1), 8)).plain for name in everyone[:20]
    ]
    while True:
        left = len(everyone) - len(shown)
        text = ", ".join(shown) + (f" +{left}" if left else "")
        if len(shown) <= 1 or cell_len(text) <= width:
            return Text(text)
        shown.pop()
