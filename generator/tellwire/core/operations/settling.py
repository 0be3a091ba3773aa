"""Who is still owed a row, when it settles, and how long it is kept after."""

from __future__ import annotations

import json

from tellwire.core.model.callers import Caller
from tellwire.core.model.notices import Row, notice_id
from tellwire.core.model.plugin import Retention
from tellwire.core.model.units import DAY, HOUR, MINUTE
from tellwire.core.rules import matching
from tellwire.core.store.ledger import Ledger

# Bounds one hook's share of the work. An overdue row is invisible whether or not it has settled.
_BATCH = 500
_FILES_OUTLAST = 10 * MINUTE
_ENTRY = "entry:"


def entry_debt(index: int) -> str:
    """A row is owed to each audience entry, and to each live agent (by key) that one covers."""
    return f"{_ENTRY}{index}"


def pay(ledger: Ledger, row: Row, caller: Caller) -> None:
    """The caller has the row."""
    matched = [i for i, entry in enumerate(row.audience) if matching.matches(entry, caller)]
    ledger.notices.discharge(row.number, [caller.label, *map(entry_debt, matched)])


def write_off(ledger: Ledger, row: Row, caller: Caller) -> None:
    """The authorizer refused the caller. A group stays owed unless this was its last agent."""
    awaited = {debt for debt in ledger.notices.owed(row.number) if not debt.startswith(_ENTRY)}
    hopeless = [
        entry_debt(index)
        for index, entry in enumerate(row.audience)
        if matching.matches(entry, caller)
        and (matching.names_one(entry) or awaited == {caller.label})
    ]
    ledger.notices.discharge(row.number, [caller.label, *hopeless])


def settle(ledger: Ledger, row: Row, state: str) -> None:
    now = ledger.now()
    ledger.notices.settle(row, state, now)
    ledger.journal.add(now, "settled", notice=row.id, state=state)


def upkeep(ledger: Ledger) -> bool:
    """Inside a write: settle what is overdue, and apply retention. True if more is overdue."""
    now = ledger.now()
    overdue = ledger.notices.overdue(now, _BATCH)
    for row in overdue:
        if row.state != "pending":
            settle(ledger, row, row.state)
        else:
            # Still unread, yet owed to nobody: every addressee was refused.
            settle(ledger, row, "expired" if ledger.notices.owed(row.number) else "unavailable")
    policy = retention(ledger)
    before = now - policy.settled_ms
    if abs(now - (ledger.journal.fact("swept_ms") or 0)) >= HOUR:
        _sweep(ledger, before)
    for number, settled_ms in ledger.notices.prune(before, policy.max_settled):
        # An agent may be about to open a file that its block named. The next sweep takes those.
        if now - settled_ms >= _FILES_OUTLAST:
            ledger.files.discard(number)
        ledger.journal.add(now, "pruned", notice=notice_id(number))
    ledger.journal.compact(policy.journal_bytes, now)
    return len(overdue) == _BATCH


def _sweep(ledger: Ledger, before: int) -> None:
    now = ledger.now()
    ledger.journal.set_fact("swept_ms", now)
    # However short the history, an agent that may be idle in a terminal stays addressable.
    ledger.agents.prune(min(before, now - DAY))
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
    tidy(ledger)


def tidy(ledger: Ledger) -> None:
    """End a request: once nothing is open, hooks go back to starting no Python."""
    if not ledger.is_marked_open():
        return
    with ledger.reading():
        overdue, any_open = ledger.notices.overdue(ledger.now(), 1), ledger.notices.any_open()
    if overdue:
        with ledger.writing():
            upkeep(ledger)
    if overdue or not any_open:
        ledger.unmark_if_idle()


def retention(ledger: Ledger) -> Retention:
    """Inside a write: the plugin's policy, which the ledger remembers for those who state none."""
    stored = ledger.journal.fact("retention")
    stated = ledger.plugin.retention
    if stated is None:
        return Retention(**json.loads(stored or "{}"))
    if (encoded := json.dumps(vars(stated))) != stored:
        ledger.journal.set_fact("retention", encoded)
    return stated
