"""Runs that write one folder at once, or are killed."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.projects import snapshot

from tellwire.emit import manifest, writer

KILLED = """
import os, sys
from pathlib import Path
from tellwire.emit import manifest, writer
replace, left = os.replace, iter(range(int(sys.argv[2])))
os.replace = lambda *paths: os._exit(9) if next(left, None) is None else replace(*paths)
files = {"a/0": b"old", "a/1": b"old", "gone/2": b"old"}
writer.write({**files, manifest.NAME: manifest.listing(files).encode()}, Path(sys.argv[1]))
"""


def output(folder, count=20):
    files = {f"{folder}/{number}": b"new" for number in range(count)}
    return {**files, manifest.NAME: manifest.listing(files).encode()}


def files_in(out):
    return {name: data for name, data in snapshot(out).items() if data is not None}


def test_of_several_runs_into_a_new_folder_one_stands_whole(tmp_path):
    outputs = [output(folder) for folder in "aabc"]
    for attempt in range(5):
        out = tmp_path / str(attempt) / "new"
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(writer.write, outputs, [out] * 4))
        assert files_in(out) in outputs


@pytest.mark.parametrize("renames", [0, 3])
def test_the_next_run_clears_up_after_a_killed_one(tmp_path, renames):
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path, str(renames)]).returncode == 9
    assert list(tmp_path.glob(".staging-*"))
    writer.write(output("a"), tmp_path)
    assert files_in(tmp_path) == output("a")
    assert {path.name for path in tmp_path.iterdir()} == {"a", manifest.NAME}
