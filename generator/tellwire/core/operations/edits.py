"""Who has edited a file, and warning an agent that is about to edit it too."""

from __future__ import annotations

import os

from tellwire.core.model.agents import RosterEntry
from tellwire.core.model.places import as_bytes, as_text
from tellwire.core.model.units import MINUTE
from tellwire.core.operations import liveness
from tellwire.core.rules.block import age
from tellwire.core.store.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

JUST_EDITED = 10 * MINUTE
CLASH = "another agent has just edited a file that you are editing"
_MOST_PATHS = 100


def record(ledger: Ledger, agent: RosterEntry, paths: Sequence[str]) -> None:
    """Inside a write."""
    for path in paths[:_MOST_PATHS]:
        ledger.edits.add(real(path), agent.conversation, ledger.now())


def warn(ledger: Ledger, agent: RosterEntry, paths: Sequence[str]) -> None:
    """Inside a write. Two agents that keep at one file are told once, and not at each edit."""
    now = ledger.now()
    for path in map(real, paths[:_MOST_PATHS]):
        for other, at_ms in _live_editors(ledger, path):
            if now - at_ms > JUST_EDITED or _work_together(agent, other):
                continue
            last = ledger.edits.note_clash(path, agent.conversation, other.conversation, now)
            if last is None or now - last > JUST_EDITED:
                from tellwire.core.operations import emitting

                params = {"file": path, "agent": other.name, "ago": age(now - at_ms)}
                emitting.tell(ledger, {"conversation": agent.conversation}, CLASH, params)


def last_editor(ledger: Ledger, path: str) -> RosterEntry | None:
    """Inside a transaction."""
    return next((agent for agent, _ in _live_editors(ledger, real(path))), None)


def real(path: str) -> str:
    return as_text(os.path.realpath(as_bytes(path)))


def _live_editors(ledger: Ledger, path: str) -> list[tuple[RosterEntry, int]]:
    """The latest first. A root agent stands in for a subagent that has ended."""
    found: dict[str, tuple[RosterEntry, int]] = {}
    for conversation, at_ms in ledger.edits.editors(path):
        agent = ledger.agents.get(conversation)
        if agent and not agent.caller.is_root and not liveness.is_live(ledger, agent):
            agent = ledger.agents.get(agent.caller.root)
        if agent and liveness.is_live(ledger, agent):
            found.setdefault(agent.conversation, (agent, at_ms))
    return [*found.values()]


def _work_together(one: RosterEntry, other: RosterEntry) -> bool:
    """The same agent, or one that gave the other its task."""
    return any(
        a.conversation in (b.conversation, b.parent, b.caller.root)
        for a, b in ((one, other), (other, one))
    )
