"""Removes credentials from text: redact-secret's findings, plus the kinds that it misses."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

import redact_secret

REDACTED = "[REDACTED]"

Span = tuple[int, int]

# The library is quadratic on some input, so one scan sees a stride and the context around it.
_STRIDE, _BEFORE, _AFTER = 4096, 256, 2048

_SURROGATE = re.compile("[\ud800-\udfff]")
# Real, or as JSON, repr() and shells spell them.
_ANSI_CODE = re.compile(
    r"(?:\x1b|\\{1,4}(?:u001[bB]|x1[bB]|033|e))(?:\[[0-9;:?]{0,40}[A-Za-z]|\(B)"
)
_ESCAPED_SPACE = re.compile(r"(?<!\\)\\++[nrt]")
_REST_OF_WORD = re.compile(r"""[^\s"'`]*""")

# Every pattern below scans a run of characters a bounded number of times.
_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        sk-ant-[a-z]{3,8}\d\d-[\w-]{20,}
      | ya29\.(?:\w\.)?[\w-]{20,}(?:\.[\w-]+)*
      | twk_[\w-]{43,}
      | 1//0[\w-]{30,}
      | AGE-SECRET-KEY-1[A-Z0-9]{50,}
      | (?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]++\.[\w-]*
      | (?<=hooks\.slack\.com/)(?:services|workflows|triggers)/[\w/]{30,}
      | (?<=/api/webhooks/)\d{15,22}/[\w-]{50,}
    )""",
    re.ASCII | re.VERBOSE,
)
_NAME = r"(?P<name>pass(?:word|wd|phrase)|token|secret|(?:api|access|account)[_-]?key)"
_NAMED_VALUE = re.compile(
    rf"""(?P<flag>--(?:[a-z]{{1,20}}-){{0,3}})? {_NAME}
    (?: [\\"'*`]{{0,4}} [ \t]{{0,40}} (?P<sign>[:=]) (?:\*\*)? [ \t]{{0,40}}
      | (?(flag)(?:\\?["'],[ ]?|[ ])|(?!)) )
    (?: (?P<quote>\\{{0,3}}["'`]) (?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\\\n]))++)
      | (?P<bare>[^\s"'`\\,;&]++(?:[,;&]++(?![\w-]{{1,40}}+[=:])[^\s"'`\\,;&]++)*+) )""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_VARIABLE = r"\$(?:[{(]|env:|[A-Z0-9_]+\b|[a-z_]+\b|[a-z]+(?:[A-Z][a-z]+)+\b)"
_STAND_IN = re.compile(_VARIABLE + r"|[<{%\[()*/~.,-]|[A-Z_]+$|[\w.]+[(\[]")
_SYLLABLE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+")

_B64 = "[A-Za-z0-9+/=]"
_KEY_LABEL = "[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_CUT_LINE = rf"\s{{0,4}}\n(?:.{{0,60}} )??(?![a-z]+\b){_B64}++(?= *(?:[\"'`\r\n…]|\.\.\.|$))"
# A key that lost its end, or its start. Lines may carry a log's prefix. The last alternative
# steps over lines that lead to no END, so that they are not tried again one by one.
_PRIVATE_KEY = re.compile(
    rf"(?P<key>-----BEGIN{_KEY_LABEL}(?:\s*+{_B64}{{16,}}+|[\s\S]{{1,120}}?{_B64}{{60,}}+)++"
    rf"(?:[\s\S]{{0,120}}?-----END{_KEY_LABEL}|{_CUT_LINE})?"
    rf"|(?:{_B64}{{40,}}+\s*+)++{_B64}*+\s*+-----END{_KEY_LABEL})"
    rf"|(?:{_B64}{{40,}}+\s*+)++"
)


def redact(text: str) -> str:
    """Returns the text with each credential replaced whole by [REDACTED]."""
    return _replace(text, _find(text))


def redact_param(name: str, value: str) -> str:
    """Like `redact(value)`, but a name such as `password` is evidence about its value."""
    name = name[-_BEFORE:]
    # A header such as Authorization is known only in its own form.
    is_header = name.lower().endswith("authorization")
    lead, close = (f"{name}: ", "") if is_header else (f'{name}="', '"')
    quotable = value.replace('"', "_").replace("\n", " ")
    in_context = (
        (max(start - len(lead), 0), end - len(lead))
        for start, end in _find(lead + quotable + close)
        if end > len(lead)
    )
    return _replace(value, [*_find(value), *in_context])


def _find(text: str) -> Iterator[Span]:
    if not text.isascii():
        text = _SURROGATE.sub("\ufffd", text)
    if "\\" not in text and "\x1b" not in text:
        yield from _find_in_plain(text)
        yield from _private_keys(text)
        return
    # Inside quotes, a backslash may be part of the password.
    yield from _named_values(_ANSI_CODE.sub(_blank, text), quoted_only=True)
    text = _ESCAPED_SPACE.sub(lambda escape: _as_space(escape[0]), text)
    uncoloured = _ANSI_CODE.sub(_blank, text)
    yield from _private_keys(uncoloured)
    # A colour code may part a secret from the word before it, or sit in the middle of one.
    yield from _find_in_plain(uncoloured)
    yield from _find_across_codes(text)


def _blank(code: re.Match[str]) -> str:
    return " " * len(code[0])


def _as_space(escape: str) -> str:
    return ("\n" if escape[-1] == "n" else " ").rjust(len(escape))


def _find_across_codes(text: str) -> Iterator[Span]:
    cuts, removed = [0], [0]
    for code in _ANSI_CODE.finditer(text):
        cuts.append(code.start() - removed[-1])
        removed.append(removed[-1] + len(code[0]))
    if len(cuts) == 1:
        return

    def in_text(index: int) -> int:
        return index + removed[bisect_right(cuts, index) - 1]

    for start, end in _find_in_plain(_ANSI_CODE.sub("", text)):
        yield in_text(start), in_text(end - 1) + 1


def _find_in_plain(text: str) -> Iterator[Span]:
    yield from _library_findings(text)
    yield from (token.span() for token in _TOKEN.finditer(text))
    yield from _named_values(text)


def _private_keys(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" in text:
        yield from (found.span() for found in _PRIVATE_KEY.finditer(text) if found["key"])


def _library_findings(text: str) -> Iterator[Span]:
    covered = 0
    for stride in range(0, len(text), _STRIDE):
        low, high = max(stride - _BEFORE, 0), stride + _STRIDE + _AFTER
        # Every finding counts: the library's own policy only warns about some passwords.
        for finding in redact_secret.scan(text[low:high]):
            start, end = low + finding.start, low + finding.end
            if start < stride + _STRIDE and end > max(covered, stride):
                if end == high and (rest := _REST_OF_WORD.match(text, end)):
                    end = rest.end()
                covered = end
                yield start, end


def _named_values(text: str, quoted_only: bool = False) -> Iterator[Span]:
    for found in _NAMED_VALUE.finditer(text):
        group = "quoted" if found["quote"] else "bare"
        if (found["quote"] or not quoted_only) and _is_credential(found, found[group].strip()):
            yield found.span(group)


def _is_credential(found: re.Match[str], value: str) -> bool:
    """Tells `token=8fKq2...` from `token=self.next_token`, and a password from a word about one."""
    if not value or _looks_like_stand_in(value):
        return False
    if found["name"].lower().startswith("pass"):
        stated = found["quote"] or (found["flag"] and found["sign"])
        return bool(stated) or (len(value) > 5 and any(map(str.isdigit, value)))
    return len(value) >= 12 and " " not in value and _looks_random(value)


def _looks_like_stand_in(value: str) -> bool:
    return _STAND_IN.match(value) is not None and not (len(value) >= 20 and _looks_random(value))


def _looks_random(value: str) -> bool:
    syllables = _SYLLABLE.findall(value)
    return len(syllables) > 3 and sum(map(len, syllables)) < 3.5 * len(syllables)


def _replace(text: str, spans: Iterable[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not pieces:
            pieces += text[done:start], REDACTED
        done = max(done, end)
    return "".join(pieces) + text[done:]
