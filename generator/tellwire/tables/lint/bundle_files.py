"""A table's files must not land on one another, or on those that the generator adds."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from tellwire.tables import shims
from tellwire.tables.model import Json
from tellwire.tables.problems import Finding, quoted


def paths(table: Json) -> Iterator[Finding]:
    if table["host"] == "docs":
        yield ("host",), "the generated pages go in the folder of that name; choose another"
    for section in ("bundle", "package"):
        yield from _file_names(section, table.get(section, {}).get("files", {}))


def parts(table: Json) -> Iterator[Finding]:
    for kind, part in table["bundle"].get("parts", {}).items():
        steps, form = ("bundle", "parts", kind), part["form"]
        if form in ("toml", "skill") and kind != "commands":
            yield (*steps, "form"), f"only commands have the form {form}; use markdown or shim"
        shim = table.get("hooks", {}).get("shim")
        if form == "shim" and not (shim and kind in shims.by_name()[shim].parts):
            yield (*steps, "form"), f"this table has no shim that hands over {kind}; use markdown"
        if "path" not in part and (form != "shim" or kind == "skills"):
            yield steps, "its files need a place; add a path"
        elif kind == "skills" and "{name}/" not in part["path"]:
            yield (
                (*steps, "path"),
                "each skill needs a folder; write it like skills/{name}/SKILL.md",
            )


def _file_names(section: str, files: Json) -> Iterator[Finding]:
    # macOS folds case, so two names that differ only in case are one file there.
    seen: set[PurePosixPath] = set()
    for name in files:
        steps, path = (section, "files", name), PurePosixPath(name.lower())
        if path in seen:
            yield steps, "another file differs from this one only in case; rename one"
        seen.add(path)
        if path.suffix not in (".json", ".yaml"):
            yield steps, "these files are written as JSON; end the name with .json, or .yaml"
        for folder in path.parents:
            if folder.suffix in (".json", ".py", ".sh", ".js") or folder.name == ".git":
                yield steps, f"{quoted(folder.name)} cannot be a folder of a bundle; rename it"
