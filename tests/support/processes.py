"""Whether a process is gone, found without the code under test."""

from pathlib import Path


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes() == b""  # as a zombie's is
    except OSError:
        return True
