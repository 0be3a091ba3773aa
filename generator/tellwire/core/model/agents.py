"""An agent as the roster keeps it."""

from __future__ import annotations

import json

from tellwire.core.model.callers import Caller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class RosterEntry:
    """A conversation on the roster."""

    def __init__(self, columns: tuple[Any, ...]) -> None:
        self.caller = Caller.restore(json.loads(columns[0]))
        self.name: str = columns[1]
        self.parent: str | None = columns[2]
        self.seen_ms: int = columns[3]
        self.ended_ms: int | None = columns[4]
        self.busy = bool(columns[5])
        # Subagents now running whose events cannot be told from this agent's own.
        self.lookalikes: int = columns[6]
        # When each turn that a notice started began, since a person last spoke.
        self.nudges: list[int] = json.loads(columns[7])
        self.started_ms: int = columns[8]

    @classmethod
    def new(cls, name: str, now: int) -> RosterEntry:
        return cls(("{}", name, None, 0, None, False, 0, "[]", now))

    def snapshot(self) -> dict[str, object]:
        return {**vars(self), "caller": self.caller.facts()}
