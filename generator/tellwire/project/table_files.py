"""The files in a project's capabilities/ that are ours. Other tools use that folder name too."""

import re
from contextlib import suppress
from pathlib import Path

from tellwire.project import trust
from tellwire.tables.document import MAX_BYTES
from tellwire.tables.load import named_by
from tellwire.tables.packaged import CAPABILITIES
from tellwire.tables.problems import InputError

PINS = "pins.json"


def overlaid(root: Path, *, has_settings: bool) -> tuple[dict[str, Path], dict[str, Path]]:
    """By name, the tables and pins, then the observations: the project's over the built-in ones."""
    tables, observed = _json_in(CAPABILITIES), _json_in(CAPABILITIES / "observed")
    hosts = {named_by(name)[0] for name in tables if name != PINS}
    folder = root / "capabilities"
    found = _json_in(folder)
    pins = found.pop(PINS, None)
    pinned = _keys(pins) if pins else set()
    known = hosts | {named_by(name)[0] for name in found} & pinned
    own = {name: path for name, path in found.items() if _is_ours(path, known, has_settings)}
    if pins and (has_settings or own or pinned & hosts):
        own[PINS] = pins
    found = _json_in(folder / "observed")
    seen = {name: path for name, path in found.items() if _is_ours(path, known, has_settings)}
    for path in (*own.values(), *seen.values()):
        if refusal := trust.distrust(root, path):
            raise InputError([refusal])
    return dict(sorted((tables | own).items())), dict(sorted((observed | seen).items()))


def _json_in(folder: Path) -> dict[str, Path]:
    # Names that start with a dot are editors' locks and macOS's resource forks.
    paths = folder.glob("[!.]*.json")
    return {path.name: path for path in paths if not path.name.endswith(".schema.json")}


def _is_ours(path: Path, hosts: set[str], has_settings: bool) -> bool:
    """By its name or its keys, so that a file which is misnamed or broken still gets its error."""
    host, version = named_by(path.name)
    if version and host in hosts:
        return True
    keys = _keys(path)
    is_table = len(keys & {"format", "host", "channels"}) > 1
    return is_table or (has_settings and bool(version) and (not keys or "host" in keys))


def _keys(path: Path) -> set[str]:
    """Those near the start of a file that may not parse."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(MAX_BYTES // 50).replace(b"\0", b"").decode("latin-1")
            return set(re.findall(r"""([\w-]{1,40})["']\s{0,8}:""", head))
    return set()
