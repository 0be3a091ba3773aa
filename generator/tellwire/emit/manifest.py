"""manifest.json: the files that the generator owns, and what they were made from."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from tellwire.project.model import Project
from tellwire.tables.document import dump_json
from tellwire.tables.problems import Finding, quoted

NAME = "manifest.json"
GENERATOR = "tellwire"


def render(project: Project, paths: Iterable[str]) -> str:
    inputs = {}
    for pinned in project.pinned:
        inputs[f"capabilities/{pinned.file_name}"] = _digest(pinned.data)
    return listing(
        paths,
        plugin=project.settings.name,
        pins={table.host: table.version for table in project.pinned},
        inputs=inputs,
    )


def listing(paths: Iterable[str], **details: object) -> str:
    files = sorted({*paths} - {NAME})
    return dump_json({"format": 1, "generator": GENERATOR, **details, "files": files})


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
