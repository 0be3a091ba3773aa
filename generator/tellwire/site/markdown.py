"""Reading a page as GitHub does: its blocks, its headings and its links."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from html import unescape
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token
from mdit_py_plugins.gfm import gfm_plugin

GITHUB = MarkdownIt().use(gfm_plugin, front_matter=True)

# The parser says which links a page has, but not where in their lines they are.
_PART = re.compile(
    r"""\\. | (?P<ticks>`++)(?s:(?!\n\n).)+?(?P=ticks) | <!--(?s:.*?)-->
    | (?:\]\(\s* | ^[ ]*\[(?!\^)[^\]\n]+\]:\s*)
      (?: <(?P<angled>[^<>\n]+)> | (?P<bare>(?:[^\s()]|\([^\s()]*\))+) )
    | <(?:a|img|source|video)\s[^<>]*?\b(?:href|src|srcset)=["']
      (?P<html>[^"'<>\n]+?)(?=["']|[ ][\d.]+[xw]\b)""",
    re.MULTILINE | re.VERBOSE,
)
_HTML_ANCHOR = re.compile(r"""<[^<>]*\s(?:id|name)=["']([^"']+)""")


class Link(NamedTuple):
    target: str
    line: int
    column: int


@lru_cache(maxsize=256)
def parse(page: str) -> list[Token]:
    """Each heading has the id that GitHub gives it. The tokens are shared, so leave them be."""
    tokens, taken = GITHUB.parse(page), Counter[str]()
    for opening, words in headings(tokens):
        slug = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
        opening.attrSet("id", f"{slug}-{taken[slug]}" if taken[slug] else slug)
        taken[slug] += 1
    return tokens


def headings(tokens: list[Token]) -> Iterator[tuple[Token, str]]:
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            yield opening, plain(inline)


def plain(inline: Token, code: str = "{}") -> str:
    forms = {"text": "{}", "code_inline": code, "softbreak": " "}
    return "".join(forms.get(part.type, "").format(part.content) for part in inline.children or ())


def title(page: str) -> str:
    return next((words for opening, words in headings(parse(page)) if opening.tag == "h1"), "")


def summary(page: str) -> str:
    """The first sentence under the title, as text in which code is between backticks."""
    tokens = [token for token in parse(page) if token.type != "front_matter"]
    has_one = [token.tag for token in tokens[:4]] == ["h1", "", "h1", "p"]
    return re.split(r"(?<=\.) ", plain(tokens[4], "`{}`"))[0] if has_one else ""


@lru_cache(maxsize=256)
def anchors(page: str) -> set[str]:
    tokens = parse(page)
    html = (part.content for part in _parts(tokens) if part.type.startswith("html"))
    named = {name for text in html for name in _HTML_ANCHOR.findall(text)}
    return named | {str(opening.attrs["id"]) for opening, _ in headings(tokens)}


def relink(page: str, new_target: Callable[[Link], str | None]) -> str:
    """The page with other targets for its links and pictures. None keeps one as it is."""
    tokens = parse(page)
    targets = {part.attrs.get("href") or part.attrs.get("src") for part in _parts(tokens)}
    lines = page.split("\n")
    for token in tokens:
        if token.type in ("fence", "code_block", "front_matter") and token.map:
            lines[slice(*token.map)] = (" " * len(line) for line in lines[slice(*token.map)])
    pieces, done = [], 0
    for found in _PART.finditer("\n".join(lines)):
        if (form := found.lastgroup) not in ("angled", "bare", "html"):
            continue
        target = (unescape if form == "html" else unescapeAll)(found[form])
        if form != "html" and GITHUB.normalizeLink(target) not in targets:
            continue
        start = found.start(form)
        place = page.count("\n", 0, start) + 1, start - page.rfind("\n", 0, start)
        if new := new_target(Link(target, *place)):
            pieces += [page[done:start], new]
            done = found.end(form)
    return "".join([*pieces, page[done:]])


def _parts(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from _parts(token.children or [])
