"""Time `tellwire generate` beside rulesync, and the quick commands beside bare Python.

    python benchmarks/generate.py [RUNS]

Needs Node 22, and npm the first time. Each case is a new process, and the cases take turns so
that a busy machine slows them alike. Exits 1 if a target is missed.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tellwire.probe.sandbox import npm
from tellwire.tables.packaged import CAPABILITIES

RULESYNC_VERSION = "17.0.0"
RULESYNC_TARGETS = ["claudecode", "codexcli", "copilotcli", "cursor", "opencode", "qwencode"]
RULESYNC_EVENTS = ["sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "stop"]
TELLWIRE = str(Path(sys.executable).with_name("tellwire"))
MOST_MEGABYTES = 150

# case, the case that it is measured against, the most that the ratio may be
TARGETS = [
    ("generate", "rulesync generate", 0.5),
    ("generate --check", "rulesync generate --check", 0.5),
    ("generate, tables x10", "generate, tables x1", 10),
    ("--help", "python -c pass", 10),
    ("post", "python -c pass", 10),
]


@dataclass
class Case:
    command: Sequence[str]
    folder: Path
    from_empty: bool = False
    seconds: list[float] = field(default_factory=list)
    megabytes: float = 0

    def run(self) -> None:
        if self.from_empty:
            shutil.rmtree(self.folder / "out", ignore_errors=True)
        start = time.perf_counter()
        process = subprocess.Popen(self.command, cwd=self.folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        self.seconds.append(time.perf_counter() - start)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"{' '.join(self.command)} exited {process.returncode}")
        unit = 1 if sys.platform == "darwin" else 1024
        self.megabytes = max(self.megabytes, usage.ru_maxrss * unit / 1e6)

    @property
    def median(self) -> float:
        # The first run fills the caches of the disk, Python and Node.
        return statistics.median(self.seconds[1:])


def write_json(path: Path, data: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(data, indent=2), encoding="utf-8")


def rulesync_project(folder: Path) -> Path:
    """Hooks and one MCP server for six targets."""
    config = {"targets": RULESYNC_TARGETS, "features": ["hooks", "mcp"], "outputRoots": ["out"]}
    hooks = {event: [{"command": f"sh launch.sh hook {event}"}] for event in RULESYNC_EVENTS}
    server = {"type": "stdio", "command": "sh", "args": ["launch.sh", "serve"]}
    write_json(folder / "rulesync.jsonc", config)
    write_json(folder / ".rulesync/hooks.jsonc", {"version": 1, "hooks": hooks})
    write_json(folder / ".rulesync/mcp.jsonc", {"mcpServers": {"notices": server}})
    return folder


def copied_project(folder: Path, copies: int) -> Path:
    """A project that pins copies of the built-in hosts, under other names."""
    pins = {}
    for host, version in json.loads((CAPABILITIES / "pins.json").read_bytes()).items():
        table = json.loads((CAPABILITIES / f"{host}-{version}.json").read_bytes())
        for copy in range(copies):
            name = f"{host}-n{copy}"
            write_json(folder / f"capabilities/{name}-{version}.json", table | {"host": name})
            pins[name] = version
    write_json(folder / "capabilities/pins.json", pins)
    return folder


def cases(scratch: Path) -> dict[str, Case]:
    rulesync = [str(npm.install("rulesync", RULESYNC_VERSION) / ".bin/rulesync"), "generate"]
    generate = [TELLWIRE, "generate", "--out", "out"]
    theirs, ours = rulesync_project(scratch / "rulesync"), scratch / "empty"
    ours.mkdir()
    return {
        "rulesync generate": Case(rulesync, theirs, from_empty=True),
        "rulesync generate --check": Case([*rulesync, "--check"], theirs),
        "generate": Case(generate, ours, from_empty=True),
        "generate --check": Case([*generate, "--check"], ours),
        "generate, tables x1": Case(generate, copied_project(scratch / "1", 1), from_empty=True),
        "generate, tables x10": Case(generate, copied_project(scratch / "10", 10), from_empty=True),
        "python -c pass": Case([sys.executable, "-c", "pass"], ours),
        "--help": Case([TELLWIRE, "--help"], ours),
        "post": Case([TELLWIRE, "post", "build failed", "-p", "job=lint"], ours),
    }


def main(runs: int) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TELLWIRE_STATE_DIR"] = os.path.join(scratch, "state")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        timed = cases(Path(scratch))
        for _ in range(1 + runs):
            for case in timed.values():
                case.run()
        written = {
            name: sum(path.is_file() for path in (case.folder / "out").rglob("*"))
            for name, case in timed.items()
            if case.from_empty
        }
    print(f"{f'median of {runs}':28}{'ms':>8}{'peak MB':>9}{'files':>7}")
    for name, case in timed.items():
        print(f"{name:28}{case.median * 1000:8.0f}{case.megabytes:9.0f}{written.get(name, ''):>7}")
    results = [
        (f"{name} / {baseline}", timed[name].median / timed[baseline].median, most)
        for name, baseline, most in TARGETS
    ]
    results.append(("MB, tables x10", timed["generate, tables x10"].megabytes, MOST_MEGABYTES))
    print()
    for label, found, most in results:
        print(f"{label:48}{found:7.2f}  at most {most:<4} {'met' if found <= most else 'MISSED'}")
    return int(any(found > most for _, found, most in results))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 11))
