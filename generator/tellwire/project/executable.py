"""File contents that remember whether their file may be run."""

import stat
from pathlib import Path


class Executable(bytes):
    """The contents of a script. Whatever writes them sets the file's execute bits."""


def read_with_mode(path: Path) -> bytes:
    data = path.read_bytes()
    return Executable(data) if path.stat().st_mode & stat.S_IXUSR else data


def lacks_mode(found: bytes | None, wanted: bytes | None) -> bool:
    """Only a missing bit counts, since some file systems show every file as executable."""
    return isinstance(wanted, Executable) and not isinstance(found, Executable)
