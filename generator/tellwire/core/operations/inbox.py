"""What a caller has not had yet, as far as one channel may tell it."""

from __future__ import annotations

from tellwire.core.model.callers import Caller
from tellwire.core.model.kinds import SEVERITIES, within
from tellwire.core.model.notices import Row
from tellwire.core.operations import authorizing
from tellwire.core.rules import repeats
from tellwire.core.rules.repeats import Line
from tellwire.core.store.ledger import Ledger


class Channel:
    """A wired channel, and the most sensitive class that it carries in full."""

    def __init__(self, name: str, ceiling: str) -> None:
        self.name = name
        self.ceiling = ceiling

    def admits(self, row: Row) -> bool:
        return within(row.sensitivity, self.ceiling)


def arrange(ledger: Ledger, caller: Caller, rows: list[Row]) -> list[Line]:
    """Inside a transaction: unread rows as lines, errors first."""
    alarming = {row.hashed_key for row in rows if row.severity != "info"}
    heard = {key: ledger.readers.heard(caller.label, key) for key in alarming}
    return sorted(
        repeats.arrange(rows, heard), key=lambda line: -SEVERITIES.index(line.row.severity)
    )


def due(ledger: Ledger, caller: Caller) -> list[Row]:
    """The unread rows that are neither muted nor held, errors first."""
    with ledger.reading():
        now = ledger.now()
        lines = arrange(ledger, caller, ledger.notices.addressed_to(caller, now, unread=True))
    return [row for line in lines if line.is_due(now) for row in line.rows]


def admitted(
    ledger: Ledger, caller: Caller, rows: list[Row], channel: Channel, phase: str = "deliver"
) -> list[Row]:
    """The rows that both the channel's ceiling and the authorizer let through."""
    withhold(ledger, caller, [row for row in rows if not channel.admits(row)], channel.name)
    return authorizing.allowed(ledger, phase, caller, [row for row in rows if channel.admits(row)])


def withhold(
    ledger: Ledger, caller: Caller, rows: list[Row], channel: str, reason: str = "ceiling"
) -> None:
    """Record the refusal, once. The rows stay pending for a channel that admits them."""
    mark(ledger, caller, rows, "withheld", channel, reason)


def mark(
    ledger: Ledger, caller: Caller, rows: list[Row], kind: str, channel: str, reason: str = ""
) -> list[Row]:
    """Give rows a receipt that consumes nothing. Returns those for which this call was first."""
    unmarked = [row for row in rows if not row.has(kind, channel)]
    if not unmarked:
        return []
    with ledger.writing():
        label = caller.label
        fresh = [
            row for row in unmarked if ledger.receipt(row.number, label, kind, channel, reason)
        ]
        # Someone has seen the row as it stands, so a further post is news.
        for row in fresh if kind == "exposure" else ():
            ledger.notices.update(row.number, sealed=True)
    return fresh
