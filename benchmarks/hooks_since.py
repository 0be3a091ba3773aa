"""What each hook costs now, beside what it cost at an earlier commit, in one run.

    python benchmarks/hooks_since.py [COMMIT]

COMMIT defaults to the first release. Each version runs its own Claude Code bundle on its own
runtime and ledger, with the same captured payload. Exits 1 if any hook has become slower.
"""

import compileall
import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hooks import REPOSITORY, ROUNDS, captured
from turns import take_turns

FIRST_RELEASE = "a26e489"
POST = (
    "import sys; from tellwire import notices\n"
    "for agent in sys.argv[2:]: notices.post(sys.argv[1], audience=[f'conversation:{agent}'])"
)


@dataclass
class Scene:
    """The captured event to time, any that must come before it each time, and what is open."""

    event: str
    after: str | None = None
    others: int = 0
    delivers: bool = False


SCENES = {
    "before a tool, nothing open": Scene("PreToolUse.root.Bash"),
    "after a tool, nothing open": Scene("PostToolUse.root.Bash"),
    "after a tool, 10 open for others": Scene("PostToolUse.root.Bash", others=10),
    "after a tool, delivers one": Scene("PostToolUse.root.Bash", others=10, delivers=True),
    "after an edit, nothing open": Scene("PostToolUse.subfolder.Edit"),
    "session start": Scene("SessionStart.root", after="SessionEnd.root"),
    "prompt": Scene("UserPromptSubmit.root", after="Stop.root"),
    "stop": Scene("Stop.root", after="UserPromptSubmit.root"),
    "subagent start": Scene("SubagentStart.subA", after="SubagentStop.subA"),
    "subagent stop": Scene("SubagentStop.subA", after="SubagentStart.subA"),
    "session end": Scene("SessionEnd.root", after="SessionStart.root"),
}


class Trial:
    """One scene, on the version that is in `tree`."""

    def __init__(self, tree: Path, scene: Scene, folder: Path) -> None:
        self.scene, self.folder = scene, folder
        self.times: list[float] = []
        self.source = tree / "generator"
        self.session = captured(f"hook.{scene.event}")["session_id"]
        bundle, state = tree / "generated/claude", Path(tempfile.mkdtemp(dir=folder))
        self.hooks: dict[str, Any] = json.loads((bundle / "hooks/hooks.json").read_bytes())["hooks"]
        self.environment = {
            "PATH": "/usr/bin:/bin",
            "CLAUDE_PLUGIN_ROOT": str(bundle),
            "TELLWIRE_STATE_DIR": str(state),
        }
        (state / "tellwire").mkdir()
        (state / "tellwire/runtime").write_text(f"{sys.executable}\n{self.source}\n")
        self.post("for another agent", *(f"other-{number}" for number in range(scene.others)))
        self.run("SessionStart.root")

    def post(self, template: str, *conversations: str) -> None:
        command = [sys.executable, "-c", POST, template, *conversations]
        environment = self.environment | {"PYTHONPATH": str(self.source)}
        subprocess.run(command, env=environment, cwd=self.folder, check=True)

    def run(self, event: str) -> tuple[float, bytes]:
        payload = captured(f"hook.{event}") | {"cwd": str(self.folder), "session_id": self.session}
        command = ["sh", "-c", self.hooks[payload["hook_event_name"]][0]["hooks"][0]["command"]]
        data = json.dumps(payload).encode()
        start = time.perf_counter()
        done = subprocess.run(command, input=data, env=self.environment, capture_output=True)
        seconds = time.perf_counter() - start
        if done.stderr:
            sys.exit(f"{event} failed on {self.source}: {done.stderr!r}")
        return seconds, done.stdout

    def measure(self) -> None:
        if self.scene.after:
            self.run(self.scene.after)
        if self.scene.delivers:
            self.post("build failed", self.session)
        seconds, output = self.run(self.scene.event)
        if (b"build failed" in output) != self.scene.delivers:
            sys.exit(f"the hook did not do its work on {self.source}: {output!r}")
        self.times.append(seconds)


def main(folder: Path, commit: str) -> bool:
    earlier = folder / "earlier"
    earlier.mkdir()
    archive = subprocess.run(["git", "-C", REPOSITORY, "archive", commit], stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(f"{commit} is not a commit of this clone")
    subprocess.run(["tar", "-x", "-C", earlier], input=archive.stdout, check=True)
    trees = (earlier, REPOSITORY)
    # An installed package has its bytecode, which a checkout may lack.
    for tree in trees:
        compileall.compile_dir(tree / "generator", quiet=1)
    pairs = {name: [Trial(tree, scene, folder) for tree in trees] for name, scene in SCENES.items()}
    unit = take_turns([trial.measure for pair in pairs.values() for trial in pair], ROUNDS)
    print(f"{'python -c pass':34}{unit * 1000:6.1f} ms\n{'':34}{commit[:9]:>9}{'now':>10}")
    ratios = []
    for name, pair in pairs.items():
        then, now = (statistics.median(trial.times) * 1000 for trial in pair)
        ratios.append(now / then)
        print(f"{name:34}{then:6.1f} ms {now:6.1f} ms {ratios[-1]:6.2f}x  (target 1x)")
    return max(ratios) <= 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        commit = sys.argv[1] if sys.argv[1:] else FIRST_RELEASE
        sys.exit(0 if main(Path(scratch), commit) else 1)
