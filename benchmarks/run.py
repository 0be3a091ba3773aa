"""What `tellwire run` adds to a command: time for a short one, and memory for 1 GB of output.

    python benchmarks/run.py

Exits 1 if a target is missed, or if the output differs from the bare command's.
"""

import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
import zlib

ROUNDS = 20
RUN = [os.path.join(sysconfig.get_path("scripts"), "tellwire"), "run"]
LOG = "for n in $(seq 2000); do echo tests/test_cart.py::test_$n FAILED in 0.1s; done; exit 1"
GIGABYTE = ["sh", "-c", "for n in $(seq 1000); do cat megabyte; done; exit 3"]


def short_commands() -> bool:
    commands = {"passes": ["true"], "fails with 2,000 lines": ["sh", "-c", LOG]}
    cases = {"python": [sys.executable, "-c", "pass"], **commands}
    cases |= {f"run {name}": [*RUN, *words] for name, words in commands.items()}
    times: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(ROUNDS):
        for name, words in cases.items():
            start = time.perf_counter()
            subprocess.run(words, stdout=subprocess.DEVNULL)
            times[name].append(1000 * (time.perf_counter() - start))
    median = {name: statistics.median(each) for name, each in times.items()}
    print(f"python -c pass: {median['python']:.1f} ms")
    added = {name: median[f"run {name}"] - median[name] for name in commands}
    for name, ms in added.items():
        print(f"{name}: adds {ms:.0f} ms, {ms / median['python']:.1f}x (target 10x)")
    return max(added.values()) <= 10 * median["python"]


def stream(name: str, words: list[str]) -> tuple[tuple[int, int], float]:
    """The output's checksum and the exit status, and the peak memory in MB."""
    start, checksum = time.perf_counter(), 0
    with subprocess.Popen(words, stdout=subprocess.PIPE, bufsize=0) as running:
        assert running.stdout
        while chunk := running.stdout.read(1 << 16):
            checksum = zlib.crc32(chunk, checksum)
        _, status, usage = os.wait4(running.pid, 0)
    peak = usage.ru_maxrss / 1024
    print(f"1 GB, {name}: {time.perf_counter() - start:.1f} s, peak {peak:.1f} MB")
    return (checksum, status), peak


def much_output() -> bool:
    with open("megabyte", "wb") as file:
        file.write(os.urandom(1_000_000))
    bare, _ = stream("bare", GIGABYTE)
    wrapped = [
        stream("run", [*RUN, *GIGABYTE]),
        stream("run --match", [*RUN, "--match", "E.R", *GIGABYTE]),
    ]
    is_same = all(result == bare for result, _ in wrapped)
    print(f"same bytes and status: {is_same}")
    return is_same and all(peak < 40 for _, peak in wrapped)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["TELLWIRE_STATE_DIR"] = scratch
        sys.exit(0 if all([short_commands(), much_output()]) else 1)
