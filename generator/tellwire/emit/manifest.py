"""manifest.json: the files that the generator owns, and what they were made from."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from tellwire.emit import upgrades
from tellwire.project.model import Project
from tellwire.tables.document import dump_json, read_document
from tellwire.tables.model import Json
from tellwire.tables.problems import Finding, quoted

NAME = "manifest.json"
GENERATOR = "tellwire"
MOST_FILES = 1_000_000


def render(project: Project, files: Mapping[str, bytes]) -> str:
    inputs = {f"capabilities/{table.file_name}": _digest(table.data) for table in project.pinned}
    return listing(
        files,
        plugin=project.settings.name,
        pins={table.host: table.version for table in project.pinned},
        inputs=inputs,
        **upgrades.notes(project, files),
    )


def listing(paths: Iterable[str], **details: object) -> str:
    files = sorted({*paths} - {NAME})
    return dump_json({"format": 1, "generator": GENERATOR, **details, "files": files})


def found_in(out: Path) -> Json:
    """The manifest on disk, or nothing if it is unusable. The writer reports why."""
    document = read_document(out / NAME, [], MOST_FILES)
    return document.data if document and not any(faults(document.data)) else {}


def faults(data: object) -> Iterator[Finding]:
    """Why a manifest found on disk cannot be trusted to say what may be deleted."""
    if not isinstance(data, dict) or data.get("generator") != GENERATOR:
        yield (), "Tellwire did not write this file; move it, or choose another output folder"
    elif data.get("format") != 1 or not isinstance(data.get("files"), list):
        yield (), "this Tellwire cannot read the manifest; upgrade, or delete the output folder"
    else:
        for index, path in enumerate(data["files"]):
            if not _stays_inside(path):
                yield ("files", index), f"{quoted(path)} is not in the output folder; remove it"


def _stays_inside(path: object) -> bool:
    if not isinstance(path, str) or not path.isprintable():
        return False
    parts = PurePosixPath(path).parts
    return bool(parts) and "/".join(parts) == path and ".." not in parts


def _digest(data: object) -> str:
    # Of the JSON, not of the file, so that line ends and layout do not count.
    return "sha256:" + hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
