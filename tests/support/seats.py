"""Several real hosts in one sandbox, each agent with someone at its keyboard."""

import json
import sqlite3
from collections import deque
from contextlib import closing

from support.real_hosts import start

from tellwire.core.rules.placeholders import fill
from tellwire.probe.fake_model.model import prompt_for
from tellwire.probe.fake_model.script import Action, Say
from tellwire.probe.sandbox.terminal import Terminal

_MOST_STEPS = 500
# Tellwire's own tools are left out: a woken agent must get by without a rule for them.
ARGUMENTS = {
    "claude": ["--permission-mode", "default", "--allowedTools", "Bash,Agent"],
    "codex": [],
}


class Seat:
    """One scripted agent, whose label starts with its name. After `steps` it asks `improvise`."""

    def __init__(self, host, label):
        self.host, self.label = host, label
        self.steps = deque()
        self.improvise = lambda: None
        self.screen = None
        self.name = label.partition("-")[0]
        self._turns_when_asked = 0

    @property
    def requests(self):
        return self.host.real.transcript.of(self.label)

    @property
    def turns(self):
        return self.host.real.transcript.turns(self.label)

    @property
    def prompt(self):
        return prompt_for(self.label)

    def open(self, folder, name):
        """Start the terminal UI in `folder`, under a name, on a first prompt."""
        host = self.host
        command = [host.name, self.prompt, *ARGUMENTS[host.name], *host.load.get("args", ())]
        answers = host.recipe["terminal"].get("answers", {}) | host.load.get("answers", {})
        argv = ["env", f"--chdir={folder}", f"TELLWIRE_AGENT={name}", *command]
        self.screen = Terminal(host.real.sandbox, argv, host.real.env, answers)

    def enter(self, line):
        self.screen.press(f"\x15{line}\r")  # Ctrl-U drops what a host put back in the input.

    def play(self, *steps, line=None):
        """Type a prompt, and wait for the turn that plays these steps."""
        self.steps.extend(steps)
        turns = self.turns
        self.enter(line or self.prompt)
        self.wait(lambda: self.turns > turns and not self.steps, "end its turn")

    def wait(self, condition, what, seconds=90):
        assert self.screen.reaches(condition, seconds), (
            f"{self.label} did not {what}:\n{self.screen.text[-3000:]}"
        )

    def wait_until_idle(self):
        self.wait(self._is_idle, "go idle")

    def clear(self):
        self.enter("/clear")

    def compact(self):
        """Wait until the host has asked the model for a summary."""
        requests = self.host.real.transcript.requests
        before = len(requests)
        self.enter("/compact")
        self.wait(lambda: any(self.prompt in r.text for r in requests[before:]), "compact")

    def next_step(self):
        self._turns_when_asked = self.turns
        while self.steps:
            step = self.steps.popleft()
            if isinstance(action := step() if callable(step) else step, Action):
                return action
        return self.improvise() or Say()

    def _is_idle(self):
        """Its script is played out, and the ledger has had the end of its turn."""
        self.host.real.raise_faults()
        if self.steps or not self.turns or self.turns == self._turns_when_asked:
            return False
        path = self.host.real.sandbox.state / "tellwire" / "ledger.sqlite3"
        with closing(sqlite3.connect(path, timeout=30)) as ledger:
            query = "SELECT busy FROM agents WHERE name = ? ORDER BY started_ms DESC"
            mine = ledger.execute(query, [self.name]).fetchone()
        return not (mine and mine[0])


class SharedHost:
    """A real host whose model plays the seats with these labels. It trusts `folders`."""

    def __init__(self, box, name, labels, folders=(), version=None):
        self.name = name
        self.real = start(box, name, version)
        self.recipe, self.load = self.real._recipe, self.real._load
        self.seats = {label: Seat(self, label) for label in labels}
        self.real._direct({s.label: [s.next_step] * _MOST_STEPS for s in self.seats.values()})
        _trust(box, name, folders)

    def headless(self, label):
        """The command line of a headless run."""
        prompt = prompt_for(label)
        if self.name == "claude":
            return ["claude", "-p", prompt, *ARGUMENTS["claude"], *self.load["args"]]
        values = self.real._values | {"prompt": prompt}
        extra = self.load.get("headless-args", ())
        return [self.name, *fill(self.recipe["headless"], values), *extra]


def _trust(box, name, folders):
    if name == "claude":
        path = box.home / ".claude.json"
        settings = json.loads(path.read_text())
        settings["projects"] |= {str(each): {"hasTrustDialogAccepted": True} for each in folders}
        path.write_text(json.dumps(settings))
    if name == "codex":
        with (box.home / ".codex/config.toml").open("a") as config:
            config.writelines(f'[projects."{each}"]\ntrust_level = "trusted"\n' for each in folders)
