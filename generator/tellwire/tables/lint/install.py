"""Whatever `install` does must be possible to undo, and to look up."""

from collections.abc import Iterator

from tellwire.tables.model import Json
from tellwire.tables.problems import Finding


def steps(table: Json) -> Iterator[Finding]:
    install = table.get("install", {})
    if len(install.get("add", ())) != len(install.get("remove", ())):
        yield ("install",), "'remove' undoes 'add' in reverse; give both as many commands"
    for path in install.get("copy", {}):
        if path.startswith("/") or ".." in path.split("/"):
            yield ("install", "copy", path), "this leaves the bundle; name one of its files, or '.'"
    for name, query in install.get("queries", {}).items():
        if ("match" in query) == ("pattern" in query):
            yield ("install", "queries", name), "it needs one of 'match' and 'pattern'; give one"
