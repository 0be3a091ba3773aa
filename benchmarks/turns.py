"""Not a benchmark: how those that compare with `python -c pass` run their cases."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence


def take_turns(cases: Sequence[Callable[[], None]], rounds: int) -> float:
    """Run each case once a round, beside bare Python. Gives the latter's median in seconds."""
    bare = []
    for _ in range(rounds):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", "pass"], input=b"", capture_output=True)
        bare.append(time.perf_counter() - start)
        for case in cases:
            case()
    return statistics.median(bare)
