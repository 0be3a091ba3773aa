"""How a bundle finds the Python and the copy of Tellwire that it runs on."""

from __future__ import annotations

import os
import sys

from tellwire.core.store.files import write_private
from tellwire.core.store.paths import CORES_FOLDER, RUNTIME_FILE, state_folder

_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
_BESIDE_THE_CORE = ("__init__.py", "_released.py", "bundle.py", "notices.py", "plugin.py")
# No packaged bundle is older than this format, so none needs help to read it.
FIRST_PACKAGED_FORMAT = 2


def record(plugin: str) -> None:
    """Let this plugin's bundles find this very installation, whatever PATH a host gives them."""
    path = os.path.join(state_folder(plugin), RUNTIME_FILE)
    write_private(path, os.fsencode(f"{sys.executable}\n{os.path.dirname(_PACKAGE)}\n"))


def carried_files() -> dict[str, bytes]:
    """The part of Tellwire that a bundle runs on, by path from `tellwire/`."""
    paths = [os.path.join(_PACKAGE, name) for name in _BESIDE_THE_CORE]
    for folder, _, names in os.walk(os.path.join(_PACKAGE, "core")):
        paths += [os.path.join(folder, name) for name in names if name.endswith(".py")]
    files = {}
    for path in sorted(paths):
        with open(path, "rb") as file:
            files[f"tellwire/{os.path.relpath(path, _PACKAGE)}"] = file.read()
    return files


def leave_copy(state: str, ledger_format: int) -> None:
    """Put this runtime beside a ledger, before that takes a format which older ones cannot read.

    A packaged bundle that carries an older core runs on this copy instead.
    """
    import shutil
    import tempfile

    cores = os.path.join(state, CORES_FOLDER)
    copy = os.path.join(cores, str(ledger_format))
    if os.path.isdir(copy):
        return
    for folder in (state, cores):
        os.makedirs(folder, 0o700, exist_ok=True)
    # It appears only when whole. Of several processes that get here together, one wins.
    partial = tempfile.mkdtemp(prefix=".", dir=cores)
    try:
        for path, data in carried_files().items():
            write_private(os.path.join(partial, path), data)
        os.rename(partial, copy)
    except OSError:
        if not os.path.isdir(copy):
            raise
    finally:
        shutil.rmtree(partial, ignore_errors=True)
