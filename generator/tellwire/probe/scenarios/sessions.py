"""Two terminal UIs side by side, of which the first is compacted and then cleared.

Every notice is to a name, and the second terminal stays open to be mistaken for the first.
"""

import json
from collections.abc import Callable
from functools import partial

from tellwire.probe.claims import Claim, Findings, feature, unknown, verdict
from tellwire.probe.fake_model.script import Shell, Step
from tellwire.probe.sandbox.terminal import Terminal
from tellwire.probe.trial.run import Trial
from tellwire.tables.model import Table
from tellwire.tables.observation import ProbeResult

CHANNELS = ("current-response", "next-event")
_TWO_TERMINALS = feature("two-terminals")
# By the key under a table's `probe.terminal`: the claim, and what a reason calls the command.
_RESETS = {
    "compact": (feature("survives-compaction"), "compacted"),
    "clear": (feature("survives-clear"), "cleared"),
}
# Each is both the scripted agent and the name that its terminal asks for.
_FIRST, _SECOND = "carol", "dave"
_STOP_LIMIT = 30
_MOST_TRIES = 3


def claims(table: Table) -> list[Claim]:
    return [claim for claim, obstacle in _obstacles(table).items() if not obstacle]


def untried(table: Table) -> Findings:
    return {claim: unknown(obstacle) for claim, obstacle in _obstacles(table).items() if obstacle}


def _obstacles(table: Table) -> dict[Claim, str | None]:
    terminal = (table.probe or {}).get("terminal", {})
    common = None
    if not terminal:
        common = "The table does not say how to start the terminal UI."
    elif not any(event.context for event in table.events.values()):
        common = "The table describes no hook that carries context."
    found = {_TWO_TERMINALS: common}
    for key, (claim, done) in _RESETS.items():
        missing = None if key in terminal else f"The table does not say how a session is {done}."
        found[claim] = common or missing
    return found


def settle(trial: Trial) -> Findings:
    first = _Seat(trial, _FIRST)
    second = _Seat(trial, _SECOND)
    if not first.conversation or not second.conversation:
        return dict.fromkeys(claims(trial.table), unknown("No hook named a terminal's agent."))
    findings = {_TWO_TERMINALS: _identities(trial, first, second)}
    commands = {
        "compact": partial(trial.host.compact, first.screen, _FIRST),
        "clear": partial(trial.host.clear, first.screen),
    }
    for key, (claim, done) in _RESETS.items():
        if claim in claims(trial.table):
            assert trial.table.probe
            lingers = trial.table.probe["terminal"][key].get("lingers", 0)
            findings[claim] = _survival(trial, first, commands[key], done, lingers)
    return findings


class _Seat:
    """One terminal UI, idle after its first turn. `signature` is a command of its last turn."""

    def __init__(self, trial: Trial, agent: str) -> None:
        self._trial = trial
        self._agent = agent
        self.signature = ""
        self._turn(self._open)
        self.conversation = trial.tap.conversation_that_ran(self.signature)

    def take_turn(self) -> None:
        self._turn(lambda: self._trial.host.prompt(self.screen, self._agent))

    def remembers(self, text: str) -> bool:
        return text in self._trial.host.transcript.of(self._agent)[-1].text

    def _open(self) -> None:
        self.screen: Terminal = self._trial.host.join(self._agent, {"TELLWIRE_AGENT": self._agent})

    def _turn(self, begin: Callable[[], None]) -> None:
        host = self._trial.host
        turns, stops = host.transcript.turns(self._agent), self._trial.hooks_run("stop")
        self.signature = f"signed-by-{self._agent}-in-turn-{turns}"
        steps: list[Step] = [Shell(f"true {self.signature}")]
        host.extend({self._agent: steps})
        begin()
        self.screen.wait(lambda: host.transcript.turns(self._agent) > turns, "end a turn")
        host.raise_faults()
        if any(event.kind == "stop" for event in self._trial.table.events.values()):
            self.screen.reaches(lambda: self._trial.hooks_run("stop") > stops, _STOP_LIMIT)


def _identities(trial: Trial, first: _Seat, second: _Seat) -> ProbeResult:
    if first.conversation == second.conversation:
        return ProbeResult(False, "The hooks took two terminals for one agent.")
    listed = json.loads(trial.sandbox.run(["tellwire", "roster", "--json"]).stdout)
    names = {agent["key"].partition(":")[2]: agent["name"] for agent in listed["agents"]}
    own_name = names.get(second.conversation)
    if names.get(first.conversation) != _FIRST or own_name in (None, _FIRST):
        return ProbeResult(False, "Two terminals did not each hold a name of their own.")
    # Each terminal has a turn while a notice for the other is pending.
    trial.post("for-first", "--to", _FIRST)
    trial.post("for-second", "--to", own_name)
    second.take_turn()
    trial.post("late-for-second", "--to", own_name)
    first.take_turn()
    strays = (("for-first", _SECOND), ("for-second", _FIRST), ("late-for-second", _FIRST))
    if any(trial.heard(label, agent) for label, agent in strays):
        return ProbeResult(False, "A notice for one terminal's name reached the other.")
    given = "" if own_name == _SECOND else " The second did not get the name that it asked for."
    return verdict(
        trial.heard("for-first", _FIRST) and trial.heard("for-second", _SECOND),
        f"A notice to each terminal's name reached that terminal alone.{given}",
        "A notice to a terminal's name did not reach it.",
    )


def _survival(
    trial: Trial, seat: _Seat, reset: Callable[[], None], done: str, lingers: int
) -> ProbeResult:
    endings = trial.hooks_run("session-end")
    # A UI that was still busy ignores the command, which shows only in the next request.
    for attempt in range(_MOST_TRIES):
        label, earlier = f"{done}-{attempt}", seat.signature
        trial.post(label, "--to", _FIRST)
        reset()
        seat.take_turn()
        if seat.remembers(earlier):
            continue
        when = "afterwards"
        if lingers and not trial.heard(label, _FIRST):
            seat.screen.reaches(lambda: trial.hooks_run("session-end") > endings, lingers)
            seat.take_turn()
            when = "only once the host had ended the old session, which it does late"
        if trial.heard(label, _SECOND):
            return ProbeResult(False, f"A notice for a {done} session reached another terminal.")
        notice = f"A notice to a name, posted before its session was {done},"
        return verdict(
            trial.heard(label, _FIRST),
            f"{notice} reached the model {when}.",
            f"{notice} did not reach the model afterwards.",
        )
    return unknown(f"The session was not {done}: the model was still sent its last turn.")
