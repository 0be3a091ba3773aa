"""How fast the Python API posts, beside bare SQLite commits, and whether its memory grows.

    python benchmarks/posting.py

Each batch posts distinct notices at the default sensitivity, so each takes the secret pass and
makes a row. Exits 1 if a target is missed.
"""

import os
import resource
import sqlite3
import sys
import tempfile
import time

from tellwire import notices

BATCH = 10_000
BATCHES = 5


def commits_a_second() -> float:
    db = sqlite3.connect("bare.sqlite3", isolation_level=None)
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE t (x)")
    start = time.perf_counter()
    for number in range(BATCH):
        db.execute("INSERT INTO t VALUES (?)", [f"step {number} finished"])
    return BATCH / (time.perf_counter() - start)


def posts_a_second(workspace: str) -> float:
    """Fills one workspace to its limit of open rows."""
    os.mkdir(workspace)
    os.chdir(workspace)
    start = time.perf_counter()
    for number in range(BATCH):
        notices.post(f"step {number} finished", {"job": "lint", "seconds": number})
    return BATCH / (time.perf_counter() - start)


def main(folder: str) -> bool:
    os.chdir(folder)
    os.environ["TELLWIRE_STATE_DIR"] = folder
    bare = commits_a_second()
    rates, peaks = [], []
    for batch in range(BATCHES):
        rates.append(posts_a_second(os.path.join(folder, f"workspace-{batch}")))
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
        print(f"{(batch + 1) * BATCH:,} posted: {rates[-1]:,.0f} a second, peak {peaks[-1]:.1f} MB")
    print(f"slowest batch: {min(rates):,.0f} a second (target 1,000)")
    print(f"one post costs {bare / min(rates):.0f} bare one-row commits")
    return min(rates) >= 1000 and peaks[-1] <= peaks[0] * 1.05


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(scratch) else 1)
