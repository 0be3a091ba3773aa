"""Random histories, played against the core and against a plain reading of its rules."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field

import pytest

from tellwire.core.model.errors import NoticeError
from tellwire.core.model.plugin import Retention
from tellwire.core.operations import acknowledging, muting

LEVELS = ["public", "internal", "secret"]
ROOTS = {"a": "a", "kid": "a", "b": "b", "far": "far"}
REACHES = {
    "*": {"a", "kid", "b"},
    "root=a": {"a", "kid"},
    "host=acme": set(ROOTS),
    **{f"conversation:{name}": {name} for name in ROOTS},
}
KINDS = [
    ("warn", "internal", ("*",), None),
    ("warn", "internal", ("conversation:a",), None),
    ("error", "secret", ("root=a",), None),
    ("info", "public", ("conversation:kid", "conversation:far"), None),
    ("info", "internal", ("host=acme", "conversation:b"), 120),
    ("error", "public", ("*",), 3600),
    ("info", "secret", ("conversation:b",), None),
]


@dataclass
class Notice:
    template: str
    kind: tuple
    first: int
    last: int = 0
    values: Counter = field(default_factory=Counter)
    owed: set = field(default_factory=set)
    had: set = field(default_factory=set)
    state: str = "pending"
    is_open: bool = True

    def __post_init__(self):
        self.severity, self.sensitivity, self.audience, self.ttl = self.kind

    def reaches(self, name):
        return any(name in REACHES[entry] for entry in self.audience)

    def groups(self):
        return [entry for entry in self.audience if not entry.startswith("conversation:")]


class History:
    def __init__(self, desk):
        self.desk = desk
        self.callers = {name: self.desk.caller(name, root) for name, root in ROOTS.items()}
        self.callers["far"] = self.desk.caller("far", directory="/nowhere/else")
        self.now = 0
        self.notices = {}
        self.seen = {}
        self.muted = set()
        self.heard = {}

    def post(self, template, kind, value):
        unread = [
            id_
            for id_, n in self.notices.items()
            if (n.template, n.kind) == (template, kind) and n.is_open and not n.had
        ]
        expected = unread[0] if unread else f"n{len(self.notices) + 1}"
        notice = self.notices.setdefault(expected, Notice(template, kind, self.now))
        notice.last = self.now
        notice.values[value] += 1
        live = {name for name, at in self.seen.items() if self.now - at <= 7200}
        notice.owed |= {*notice.audience, *(n for g in notice.groups() for n in REACHES[g] & live)}
        assert expected == self.desk.post(
            template,
            {"v": value},
            to=notice.audience,
            severity=notice.severity,
            sensitivity=notice.sensitivity,
            ttl_ms=notice.ttl and notice.ttl * 1000,
        )

    def event(self, name, ceiling):
        if self.now - self.seen.get(name, -60) >= 60:
            self.seen[name] = self.now
        text = self.desk.context(self.callers[name], ceilings={"next-event": ceiling})
        self.check_block(name, ceiling, text)

    def drain(self, name):
        self.check_block(name, "internal", self.desk.drain(self.callers[name]))

    def end(self, name):
        kind = "subagent-stop" if name == "kid" else "session-end"
        self.desk.event(self.callers[name], kind, continued=True)
        ended = {other for other, root in ROOTS.items() if name in (other, root)}
        for notice in self.notices.values():
            notice.owed -= ended
        self.seen = {other: at for other, at in self.seen.items() if other not in ended}
        if name != "kid":
            self.muted = {mute for mute in self.muted if mute[0] not in ended}

    def toggle_mute(self, name, template, mute):
        change = muting.suppress if mute else muting.unsuppress
        change(self.desk.ledger, self.callers[name], f"user:ci:{template}", "internal")
        (self.muted.add if mute else self.muted.discard)((name, template))

    def acknowledge(self, name, number):
        notice = self.notices.get(f"n{number}")
        try:
            acknowledging.acknowledge(
                self.desk.ledger, self.callers[name], f"n{number}", "internal"
            )
        except NoticeError:
            assert (
                notice is None
                or not notice.reaches(name)
                or notice.state in ("expired", "withdrawn")
                or (notice.sensitivity == "secret" and name not in notice.had)
            )
        else:
            assert notice.reaches(name) and notice.state not in ("expired", "withdrawn")
            if name not in notice.had:
                assert notice.sensitivity != "secret"
                self.receive(name, [notice], self.hold(name, notice) is not None)
            notice.state = "acknowledged"

    def withdraw(self, template):
        gone = [n for n in self.notices.values() if n.template == template and n.is_open]
        for notice in gone:
            notice.state, notice.is_open = "withdrawn", False
        self.heard = {key: memory for key, memory in self.heard.items() if key[1] != template}
        assert self.desk.withdraw(template) == sum(sum(notice.values.values()) for notice in gone)

    def wait(self, seconds):
        self.now += seconds
        self.desk.wait(seconds)

    def states_agree_and_rest_on_receipts(self):
        for n in self.notices.values():
            lingers = (n.ttl or 600) if n.groups() else 0
            if n.is_open and self.now - n.last >= ((n.ttl or 86_400) if n.owed else lingers):
                n.is_open, n.state = False, n.state.replace("pending", "expired")
        for name, caller in self.callers.items():
            assert [row["id"] for row in self.desk.pending(caller)] == list(self.visible(name))
        rows = self.desk.rows()
        assert {id_: (r["state"], r["open"], r["count"]) for id_, r in rows.items()} == {
            id_: (n.state, n.is_open, sum(n.values.values())) for id_, n in self.notices.items()
        }
        assert self.desk.ledger.is_marked_open() == any(row["open"] for row in rows.values())
        for row in rows.values():
            kinds = {receipt["kind"] for receipt in row["receipts"]}
            needed = {"attempted": "attempt", "acknowledged": "acknowledgement"}.get(row["state"])
            assert needed is None or needed in kinds

    def visible(self, name):
        return {
            id_: n
            for id_, n in self.notices.items()
            if n.is_open and n.reaches(name) and (name, n.template) not in self.muted
        }

    def memory(self, name, notice, value):
        """(the next hold, when it last fired), unless it has been quiet since."""
        memory = self.heard.get((name, notice.template, notice.severity, value))
        return memory if memory and notice.first - memory[1] < 900 else None

    def hold(self, name, notice):
        memories = [self.memory(name, notice, value) for value in notice.values]
        return min(memories)[0] if all(memories) else None

    def check_block(self, name, ceiling, text):
        lines = {}
        for id_, n in self.visible(name).items():
            if name not in n.had and LEVELS.index(n.sensitivity) <= LEVELS.index(ceiling):
                is_repeat = self.hold(name, n) is not None
                lines.setdefault((n.template, n.kind) if is_repeat else id_, []).append((id_, n))
        due = [
            ([n for _, n in line], line[0][0], hold is not None)
            for line in lines.values()
            if (hold := self.hold(name, line[0][1])) is None or line[0][1].first + hold <= self.now
        ]
        due.sort(key=lambda line: ["error", "warn", "info"].index(line[0][0].severity))
        got = re.findall(r"^- (n\d+) .*\(x(\d+)", text or "", re.MULTILINE)
        assert got == [
            (id_, str(sum(sum(n.values.values()) for n in rows))) for rows, id_, _ in due
        ]
        for rows, _, is_repeat in due:
            self.receive(name, rows, is_repeat)

    def receive(self, name, rows, is_repeat):
        holds = {}
        for n in rows:
            n.had.add(name)
            n.state = n.state.replace("pending", "attempted")
            n.owed -= {name, *(entry for entry in n.audience if name in REACHES[entry])}
            for value in n.values if n.severity != "info" else ():
                memory = self.memory(name, n, value)
                hold = min(memory[0] * (2 if is_repeat else 1), 900) if memory else 30
                key = (name, n.template, n.severity, value)
                self.heard[key] = (holds.setdefault(value, hold), n.last)


@pytest.mark.parametrize("seed", range(24))
def test_a_random_history(make_desk, seed):
    chance = random.Random(seed)
    pick = chance.choice
    history = History(make_desk(retention=Retention(settled_ms=10**11)))
    # Few kinds in one history, so that posts meet: they collapse, repeat and are held.
    kinds, agents = chance.sample(KINDS, 2), sorted(ROOTS)
    waits = [1, 29, 30, 60, 120] * 3 + [480, 600, 900, 7200, 86_400]
    moves = [
        (8, lambda: ("post", pick("xxy"), pick(kinds), pick([0, 0, 0, 1]))),
        (8, lambda: ("event", pick(agents), pick([*LEVELS, "secret", "secret"]))),
        (6, lambda: ("wait", pick(waits))),
        (3, lambda: ("drain", pick(agents))),
        (1, lambda: ("end", pick(agents))),
        (1, lambda: ("toggle_mute", pick(agents), pick("xy"), pick([True, False]))),
        (1, lambda: ("acknowledge", pick(agents), max(len(history.notices) + pick([-1, 0, 1]), 1))),
        (1, lambda: ("withdraw", pick("xy"))),
    ]
    for _, move in chance.choices(moves, [weight for weight, _ in moves], k=200):
        name, *arguments = move()
        print(name, arguments)  # pytest shows the history that led to a failure
        getattr(history, name)(*arguments)
        history.states_agree_and_rest_on_receipts()
