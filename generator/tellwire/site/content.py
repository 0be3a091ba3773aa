"""What the site is made of: the matrix at its top, and the project's docs/ folder under it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tellwire.emit import pages
from tellwire.project.model import Project
from tellwire.site import markdown
from tellwire.tables.problems import InputError, Problem

REFERENCE = "docs/reference/"
FRONT_DOOR = "index.md"
_GENERATED = "generated/docs/"
_CONTENTS = ("docs/index.md", "docs/README.md")


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    summary: str


@dataclass(frozen=True)
class SiteContent:
    files: dict[str, bytes]
    """By path in the site's source folder."""
    sections: dict[str, list[Page]]
    """Every page but the front door, in reading order."""


def collect(project: Project, reference: Mapping[str, str]) -> SiteContent:
    generated = {
        f"generated/{path}": text for path, text in pages.files(project, whole_history=True).items()
    }
    # A project's own file wins over a reference page of the same name.
    sources = {
        **{path: text.encode() for path, text in ({**generated, **reference}).items()},
        **{path: (project.root / path).read_bytes() for path in manual_files(project.root)},
    }
    texts = _decode({p: data for p, data in sources.items() if p.endswith(".md")}, project.root)
    sections: dict[str, list[Page]] = {"Manual": [], "Hosts": [], "Reference": []}
    for path in _reading_order(texts):
        text = texts[path]
        sources[path] = markdown.for_site(text, path, _place).encode()
        if _place(path) != FRONT_DOOR:
            title = markdown.title(text) or Path(path).stem
            sections[_section(path)].append(Page(_place(path), title, markdown.summary(text)))
    return SiteContent(
        {_place(path): data for path, data in sources.items()},
        {name: members for name, members in sections.items() if members},
    )


def manual_files(root: Path) -> Iterator[str]:
    for file in sorted((root / "docs").rglob("*")):
        path = file.relative_to(root).as_posix()
        if file.is_file() and "/." not in path:
            yield path


def _place(path: str) -> str:
    return FRONT_DOOR if path == f"{_GENERATED}matrix.md" else path.removeprefix(_GENERATED)


def _section(path: str) -> str:
    if path.startswith(_GENERATED):
        return "Hosts"
    return "Reference" if path.startswith(REFERENCE) else "Manual"


def _reading_order(texts: dict[str, str]) -> list[str]:
    """The manual's contents page, then pages in the order that it links them, then the rest."""
    contents = [path for path in _CONTENTS if path in texts][:1]
    linked = [link for path in contents for link in markdown.linked_files(texts[path], path)]
    first = [path for path in contents + linked if path in texts and path.startswith("docs/")]
    return list(dict.fromkeys(first + sorted(texts)))


def _decode(sources: dict[str, bytes], root: Path) -> dict[str, str]:
    texts, problems = {}, []
    for path, data in sources.items():
        try:
            texts[path] = data.decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeError:
            message = "this is not UTF-8 text; save it as UTF-8"
            problems.append(Problem(str(root / path), message, 1, 1))
    if problems:
        raise InputError(problems)
    return texts
