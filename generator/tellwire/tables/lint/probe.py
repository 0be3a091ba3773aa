"""The keys of a probe section must suit the registry that its package comes from."""

from collections.abc import Iterator

from tellwire.tables.model import Json
from tellwire.tables.problems import Finding


def registry_keys(table: Json) -> Iterator[Finding]:
    recipe = table.get("probe", {})
    if "python" in recipe:
        for key in ("beside", "compression", "runtime"):
            if key in recipe:
                yield ("probe", key), "this is for a package from npm; remove it, or `python`"
    elif "extras" in recipe:
        yield ("probe", "extras"), "this is for a package from PyPI; remove it, or add `python`"
