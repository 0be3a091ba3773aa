"""The log of what went wrong where nobody was looking, for `doctor` to show."""

from __future__ import annotations

import os
import sys
import time

from tellwire.core import site_packages
from tellwire.core.model.errors import TellwireError
from tellwire.core.rules.block import printable
from tellwire.core.store.paths import state_folder

# A line is: seconds since 1970, host, what was being done, cause; parted by tabs. launch.sh too
# writes to it.
LOG = "faults.log"
_MOST_BYTES = 128 * 1024


def log(plugin: str, host: str | None, doing: str, error: BaseException) -> None:
    """Never raises: the disk may be the very thing that failed."""
    fields = [str(int(time.time())), host or "", doing, describe(error)]
    line = "\t".join(printable(field)[:600] for field in fields) + "\n"
    try:
        sys.stderr.write(f"{plugin}: {doing}: {fields[3]}\n")
        path = os.path.join(state_folder(plugin), LOG)
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        if os.path.exists(path) and os.path.getsize(path) > _MOST_BYTES:
            os.replace(path, f"{path}.old")
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
            file.write(line.encode())
    except OSError:
        pass


def recent(plugin: str, since_s: float) -> list[tuple[int, str, str, str]]:
    """(time, host, doing, cause) of each fault since a time, oldest first."""
    try:
        path = os.path.join(state_folder(plugin), LOG)
        with open(path, encoding="utf-8", errors="replace") as file:
            entries = [line.rstrip("\n").split("\t") for line in file]
    except OSError:
        return []
    whole = [entry for entry in entries if len(entry) == 4 and entry[0].isdigit()]
    return [(int(at), host, doing, cause) for at, host, doing, cause in whole if int(at) >= since_s]


def describe(error: BaseException) -> str:
    """Our own messages are safe to show. Any other might quote a credential."""
    if isinstance(error, TellwireError):
        return str(error)
    try:
        site_packages.enable()
        from tellwire.core.rules.redaction import redact

        return f"{type(error).__name__}: {redact(str(error)[:2000])}"
    except Exception:
        return type(error).__name__
