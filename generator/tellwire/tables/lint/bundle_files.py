"""A table's files must not land on one another, or on those that the generator adds."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from tellwire.tables.model import Json
from tellwire.tables.problems import Finding, quoted


def paths(table: Json) -> Iterator[Finding]:
    if table["host"] == "docs":
        yield ("host",), "the generated pages go in the folder of that name; choose another"
    for section in ("bundle", "package"):
        yield from _file_names(section, table.get(section, {}).get("files", {}))


def _file_names(section: str, files: Json) -> Iterator[Finding]:
    # macOS folds case, so two names that differ only in case are one file there.
    seen: set[PurePosixPath] = set()
    for name in files:
        steps, path = (section, "files", name), PurePosixPath(name.lower())
        if path in seen:
            yield steps, "another file differs from this one only in case; rename one"
        seen.add(path)
        if path.suffix != ".json":
            yield steps, "these files are written as JSON; end the name with .json"
        for folder in path.parents:
            if folder.suffix in (".json", ".py", ".sh", ".js") or folder.name == ".git":
                yield steps, f"{quoted(folder.name)} cannot be a folder of a bundle; rename it"
