"""Runs npm or pip outside the sandbox, with the user's own settings for them."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from tellwire.probe.errors import ProbeError

TIME_LIMIT = 900
_CAUSE_LINES = 4


def run(what: str, argv: Sequence[str | Path], *, failure: type[ProbeError] = ProbeError) -> str:
    """What the command printed. Raises `failure` if it fails, and names it as `what`."""
    try:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=TIME_LIMIT
        )
    except subprocess.TimeoutExpired:
        raise ProbeError(f"{what} did not finish in {TIME_LIMIT} s") from None
    if done.returncode:
        cause = "\n".join((done.stderr or done.stdout).splitlines()[:_CAUSE_LINES])
        raise failure(f"{what} failed:\n{cause}")
    return done.stdout
