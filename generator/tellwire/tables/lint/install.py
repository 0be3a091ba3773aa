"""Whatever `install` does must be possible to undo, and to look up."""

from collections.abc import Iterator

from tellwire.tables.model import Json
from tellwire.tables.placeholders import PATH_START, placeholders_in
from tellwire.tables.problems import Finding


def steps(table: Json) -> Iterator[Finding]:
    install = table.get("install", {})
    if len(install.get("add", ())) != len(install.get("remove", ())):
        yield ("install",), "'remove' undoes 'add' in reverse; give both as many commands"
    for path in install.get("copy", {}):
        if path.startswith("/") or ".." in path.split("/"):
            yield ("install", "copy", path), "this leaves the bundle; name one of its files, or '.'"
    for name, query in install.get("queries", {}).items():
        for one, other in (("match", "pattern"), ("command", "file")):
            if (one in query) == (other in query):
                yield (
                    ("install", "queries", name),
                    f"it needs one of {one!r} and {other!r}; give one",
                )


def installed_place(table: Json) -> Iterator[Finding]:
    place = table.get("install", {}).get("copy", {}).get(".", "")
    if PATH_START.match(place) and "{bundle}" not in place:
        return
    for section in ("bundle", "install"):
        for where, name, _ in placeholders_in(table.get(section), (section,)):
            if name == "installed":
                remedy = "have install.copy put '.' in a folder like ~/.acme/{plugin}"
                yield where, f"{{installed}} names no place; {remedy}"
