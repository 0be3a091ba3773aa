"""Runs a project's tests, and tells each failure to the agent that edited the file."""

import hashlib
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from tellwire import notices, plugin

TRACEBACK_FILE = re.compile(r"^(\S.*?\.py):\d+:", re.MULTILINE)
TIME_LIMIT = 600


@plugin.on("after-tool", actions=["edit"])
def note_edits(event: plugin.Event) -> None:
    workspace, agent = event.caller.workspace, event.caller.key
    if not (workspace and agent):
        return
    for path in event.paths:
        file = Path(path).resolve()
        edit = {"file": str(file), "agent": agent}
        # A record for each file, so that agents editing at once need no lock.
        (_records(workspace) / _digest(file)).write_text(json.dumps(edit))


@plugin.tool(open_world=False)
def run_tests(caller: plugin.Caller, files: tuple[str, ...] = ()) -> dict[str, int]:
    """Run pytest on these test files, or on all. Failures go to whoever edited the code."""
    if caller.workspace is None:
        raise notices.NoticeError("this host does not say which workspace you are in")
    workspace = Path(caller.workspace)
    edits = _edits(caller.workspace)
    counts = {"passed": 0, "failed": 0}
    for test_file, cases in _pytest(workspace, files).items():
        # One template for each test file, so that each can be withdrawn alone.
        template = f"tests fail in {test_file}"
        faults = [(c, f) for c in cases for f in c if f.tag in ("failure", "error")]
        for case, fault in faults:
            editor = _editor(edits, workspace, test_file, fault.text or "")
            params = {"test": case.get("name"), "error": fault.get("message", "")[:300]}
            notices.post(template, params, severity="error", audience=editor and [editor])
        if not faults:
            notices.withdraw(template)
        counts["failed"] += len(faults)
        counts["passed"] += sum(len(case) == 0 for case in cases)
    return counts


def _pytest(workspace: Path, files: tuple[str, ...]) -> dict[str, list[ElementTree.Element]]:
    """The test cases that ran, by file."""
    own_python = workspace / ".venv/bin/python"
    with tempfile.NamedTemporaryFile(suffix=".xml") as report:
        command = [own_python if own_python.exists() else sys.executable, "-B", "-m", "pytest"]
        command += [f"--junitxml={report.name}", "-o", "junit_family=xunit1", "--rootdir=."]
        command += ["--continue-on-collection-errors", *(workspace / file for file in files)]
        done = subprocess.run(
            command, cwd=workspace, capture_output=True, errors="replace", timeout=TIME_LIMIT
        )
        xml = report.read()
    if done.returncode > 1 or not xml:
        raise RuntimeError(f"pytest ran no tests: {(done.stdout + done.stderr)[-500:]}")
    by_file = defaultdict(list)
    for case in ElementTree.fromstring(xml).iter("testcase"):
        by_file[case.get("file", "")].append(case)
    return by_file


def _editor(edits: dict[Path, str], workspace: Path, test_file: str, traceback: str) -> str | None:
    involved = {(workspace / f).resolve() for f in [test_file, *TRACEBACK_FILE.findall(traceback)]}
    tested = Path(test_file).name.removeprefix("test_")
    suspects = (agent for file, agent in edits.items() if file in involved or file.name == tested)
    return next(suspects, None)


def _edits(workspace: str) -> dict[Path, str]:
    """Who last edited each file, the latest edit first."""
    records = sorted(_records(workspace).iterdir(), key=lambda path: -path.stat().st_mtime_ns)
    # A record that is being written this instant is empty.
    edits = [json.loads(text) for path in records if (text := path.read_text())]
    return {Path(edit["file"]): edit["agent"] for edit in edits}


def _records(workspace: str) -> Path:
    folder = plugin.state_dir() / _digest(workspace)
    folder.mkdir(exist_ok=True)
    return folder


def _digest(path: object) -> str:
    return hashlib.sha256(str(path).encode()).hexdigest()[:16]
