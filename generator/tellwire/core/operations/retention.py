"""Closing the rows whose time is up, and forgetting old history."""

from __future__ import annotations

import json

from tellwire.core.model.notices import Row, notice_id
from tellwire.core.model.plugin import Retention
from tellwire.core.model.units import DAY, HOUR, MINUTE
from tellwire.core.operations import departures, liveness
from tellwire.core.store.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tellwire.core.model.kinds import State

# Bounds one hook's share of the work. An overdue row is invisible whether or not it has settled.
_BATCH = 500
_FILES_OUTLAST = 10 * MINUTE


def settle(ledger: Ledger, row: Row, state: State) -> None:
    now = ledger.now()
    ledger.notices.settle(row, state, now)
    ledger.journal.add(now, "settled", notice=row.id, state=state)


def upkeep(ledger: Ledger) -> bool:
    """Inside a write: settle what is overdue, and apply retention. True if more is overdue."""
    now = ledger.now()
    if abs(now - (ledger.journal.fact("roll_called_ms") or 0)) >= MINUTE:
        departures.call_the_roll(ledger)
    overdue = ledger.notices.overdue(now, _BATCH)
    for row in overdue:
        if row.state != "pending":
            settle(ledger, row, row.state)
        else:
            # Still unread, yet waiting for nobody: every addressee was refused.
            settle(ledger, row, "expired" if ledger.notices.awaited(row.number) else "unavailable")
    policy = policy_of(ledger)
    before = now - policy.settled_ms
    if abs(now - (ledger.journal.fact("swept_ms") or 0)) >= HOUR:
        _sweep(ledger, before)
    for number, settled_ms in ledger.notices.prune(before, policy.max_settled):
        # An agent may be about to open a file that its block named. The next sweep takes those.
        if now - settled_ms >= _FILES_OUTLAST:
            ledger.files.discard(number)
        ledger.journal.add(now, "pruned", notice=notice_id(number))
    ledger.journal.compact(policy.journal_bytes, now)
    ledger.refresh_marker()
    return len(overdue) == _BATCH


def _sweep(ledger: Ledger, before: int) -> None:
    now = ledger.now()
    ledger.journal.set_fact("swept_ms", now)
    live = [agent.conversation for agent in liveness.live_agents(ledger)]
    # However short the history, an agent that may be idle in a terminal stays addressable.
    ledger.agents.prune(min(before, now - DAY), live)
    ledger.names.prune(min(before, now - DAY))
    ledger.flags.prune([agent.conversation for agent in ledger.agents.not_ended()], now - HOUR)
    ledger.readers.prune(min(before, now - DAY))
    for number in ledger.files.numbers():
        if ledger.notices.state(number) is None:
            ledger.files.discard(number)


def catch_up(ledger: Ledger) -> None:
    """Make every stored state true as of now, before a view shows it."""
    more = True
    while more:
        with ledger.writing():
            more = upkeep(ledger)


def policy_of(ledger: Ledger) -> Retention:
    """Inside a write: the plugin's policy, which the ledger remembers for those who state none."""
    stored = ledger.journal.fact("retention")
    stated = ledger.plugin.retention
    if stated is None:
        return Retention(**json.loads(stored or "{}"))
    if (encoded := json.dumps(vars(stated))) != stored:
        ledger.journal.set_fact("retention", encoded)
    return stated
