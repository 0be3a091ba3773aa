"""How long a hook keeps its agent waiting when something is wrong.

    python benchmarks/faults.py

Needs user namespaces, for a small disk of its own to fill. Exits 1 if a hook fails or takes 2 s.
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from hooks import Case

LIMIT_S = 2
_held: list[sqlite3.Connection] = []


def database(case: Case) -> Path:
    return Path(case.state, "tellwire/ledger.sqlite3")


def lock(case: Case) -> None:
    _held.append(sqlite3.connect(database(case), isolation_level=None))
    _held[-1].executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")


def shell(script: str) -> Callable[[Case], object]:
    return lambda case: subprocess.run(["sh", "-c", script], cwd=case.state, capture_output=True)


def send(payload: Callable[[bytes], bytes]) -> Callable[[Case], object]:
    return lambda case: setattr(case, "payload", payload(case.payload))


FAULTS: dict[str, Callable[[Case], object]] = {
    "empty input": send(lambda _: b""),
    "broken input": send(lambda whole: whole[:50]),
    "20 MB of input": send(lambda whole: whole[:-1] + b', "more": "' + b"x" * 20_000_000 + b'"}'),
    "locked ledger": lock,
    "corrupt ledger": lambda case: database(case).write_bytes(b"garbage " * 1000),
    "full disk": shell("cat /dev/zero >filler"),
    "read-only ledger": shell('mount -o remount,ro "$PWD/.."'),
}


def main(scratch: Path) -> bool:
    slowest = 0.0
    for number, (name, spoil) in enumerate(FAULTS.items()):
        folder = scratch / str(number)
        folder.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder], check=True)
        case = Case(folder, LIMIT_S, delivers=True)
        case.prepare()
        spoil(case)
        start = time.perf_counter()
        # Without `|| true`, so that the status is the launcher's own.
        output, _ = case.run(case.command.removesuffix(" || true") + "; echo status $?")
        took = time.perf_counter() - start
        if not output.endswith(b"status 0\n"):
            sys.exit(f"{name}: the hook failed: {output!r}")
        slowest = max(slowest, took)
        print(f"{name:20}{took:5.2f} s  {took / LIMIT_S:.2f} of the limit")
    return slowest < LIMIT_S


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(0 if main(Path(sys.argv[1])) else 1)
    with tempfile.TemporaryDirectory() as outside:
        os.chdir(outside)
        private = ["unshare", "--user", "--map-root-user", "--mount"]
        sys.exit(subprocess.run([*private, sys.executable, __file__, outside]).returncode)
