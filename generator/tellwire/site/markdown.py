"""Markdown that is written for GitHub, made fit for the site."""

import posixpath
import re
from collections.abc import Callable
from html import unescape
from itertools import zip_longest

from tellwire.emit import markdown as escaped

_FENCED = (
    r"^(?P<open>[ >]*(?P<fence>`{3,}+|~{3,}+))(?P<info>[^`\n]*)"
    r"(?P<code>\n(?s:.*?)^[ >]*(?P=fence)[`~]* *$)"
)
_SPAN = r"\\.|(?P<ticks>`++).+?(?P=ticks)"
_LINK = r"(?P<lead>\]\(|^\[[^\]\n]+\]: +)(?P<target>[^\s()#:]+)(?=[#)\s])"
_PART = re.compile(f"{_FENCED}|{_SPAN}|{_LINK}", re.MULTILINE)
_FILE = re.compile(r"\bfile=([\w./-]+)")
_CODE = re.compile(r"`[^`]+`|\{[\w-]+\}")
_GAP = "\N{OBJECT REPLACEMENT CHARACTER}"
_MARKUP = re.compile(r"\\(.)|\[([^\]]*)\]\([^)]*\)|`|\*\*")


def for_site(page: str, path: str, place: Callable[[str], str]) -> str:
    """The page at `path`, once every file has moved to `place(file)`. Lines keep their numbers."""

    def rewrite(part: re.Match[str]) -> str:
        if part["fence"]:
            return part["open"] + _info(part["info"]) + part["code"]
        if part["target"] and not part["target"].startswith(("/", "<")):
            target = place(_resolve(path, part["target"]))
            return part["lead"] + posixpath.relpath(f"/{target}", f"/{place(path)}/..")
        return part[0]

    return _PART.sub(rewrite, page)


def linked_files(page: str, path: str) -> list[str]:
    return [_resolve(path, part["target"]) for part in _PART.finditer(page) if part["target"]]


def title(page: str) -> str:
    """The first heading, as plain text."""
    heading = re.search(r"^# +(.+)", re.sub(_FENCED, "", page, flags=re.MULTILINE), re.MULTILINE)
    return _plain(heading[1]) if heading else ""


def summary(page: str) -> str:
    """The first sentence under the title, as plain text."""
    opening = re.search(r"^# .+\n+([\w`].*(?:\n.+)*)", page, re.MULTILINE)
    return re.split(r"(?<=\.) ", _plain(opening[1]))[0] if opening else ""


def prose(description: str) -> str:
    """A description as one line of Markdown, where only `code` and a {placeholder} are code."""
    line = " ".join(description.replace(_GAP, "").split())
    spans = [escaped.code(span.strip("`")) for span in _CODE.findall(line)]
    # Escaped as one text, so that what follows a span is not taken for the start of a line.
    between = escaped.text(_CODE.sub(_GAP, line)).split(_GAP)
    return "".join(map("".join, zip_longest(between, spans, fillvalue="")))


def _resolve(path: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), target))


def _info(info: str) -> str:
    """GitHub ignores any word after a fence's language, but the site's parser does not."""
    language, _, rest = info.strip().partition(" ")
    if file := _FILE.search(rest):
        return f'{language} title="{file[1]}"'
    return info if '="' in rest else language


def _plain(text: str) -> str:
    return unescape(_MARKUP.sub(lambda found: found[1] or found[2] or "", " ".join(text.split())))
