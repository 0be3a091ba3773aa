"""The channels that consume nothing: a toast, a resource update, and a nudge that starts a turn."""

from __future__ import annotations

from tellwire.core.model.callers import Caller
from tellwire.core.model.kinds import within
from tellwire.core.model.notices import Row
from tellwire.core.model.units import HOUR, MINUTE
from tellwire.core.operations import authorizing, inbox
from tellwire.core.operations.inbox import Channel
from tellwire.core.rules import block
from tellwire.core.store.ledger import Ledger

# Hosts show this as the user's own message, so it never carries posted text.
NUDGE = (
    "A notice is waiting for you. Unless you can see it already, "
    "call the drain tool of the notices MCP server."
)
MOST_NUDGES_A_MINUTE = 6
# A rate alone would let two agents keep each other going for ever, only more slowly.
MOST_NUDGES_UNATTENDED = 25
_MOST_TOASTS = 5
_TOAST_LENGTH = 160


def toast(ledger: Ledger, caller: Caller, ceiling: str) -> str | None:
    """A line for each warning and error that the person at this agent has not been shown."""
    # Some hosts can only toast at the end of a turn, when the agent has had the notice already.
    with ledger.reading():
        had = ledger.notices.attempted_since(caller, ledger.now() - HOUR)
    channel = Channel("host-toast", ceiling if within(ceiling, "internal") else "internal")
    rows = [
        row
        for row in inbox.due(ledger, caller) + had
        if row.severity != "info" and not row.has("exposure", channel.name)
    ]
    rows = authorizing.allowed(ledger, "deliver", caller, rows[:_MOST_TOASTS])
    inbox.withhold(ledger, caller, [row for row in rows if not channel.admits(row)], channel.name)
    shown = inbox.mark(ledger, caller, rows, "exposure", channel.name)
    if not shown:
        return None
    with ledger.reading():
        return "\n".join(_toast_line(ledger, row, channel) for row in shown)


def newly_available(ledger: Ledger, subscriber: Caller, ceiling: str) -> list[str]:
    """Record and name the notices that a subscriber's inbox may show and it was not yet told of."""
    channel = Channel("mcp-resource-updated", ceiling)
    rows = [
        row for row in inbox.due(ledger, subscriber) if not row.has("availability", channel.name)
    ]
    rows = inbox.admitted(ledger, subscriber, rows, channel, "read")
    return [row.id for row in inbox.mark(ledger, subscriber, rows, "availability", channel.name)]


def nudge(ledger: Ledger, caller: Caller, channel: Channel, posted_by: int | None = None) -> bool:
    """Whether to start or continue the agent's turn now. A notice causes that at most once.

    `posted_by` leaves out notices that are younger than that time.
    """
    rows = [
        row
        for row in inbox.due(ledger, caller)
        if row.actionable
        and (posted_by is None or row.first_ms <= posted_by)
        and not _has_nudged(row)
    ]
    rows = inbox.admitted(ledger, caller, rows, channel)
    if not rows:
        return False
    with ledger.writing():
        now = ledger.now()
        agent = ledger.agents.get(caller.conversation)
        if agent is None or not _may_nudge(agent.nudges, now):
            return False
        # A stop hook and a waiter can get here together.
        unread = ledger.notices.still_unread(caller, [row.number for row in rows], now)
        fresh = [row for row in unread if not _has_nudged(row)]
        for row in fresh:
            ledger.receipt(row.number, caller.label, "availability", channel.name)
            # If the agent ignores this one, a further post must be able to nudge it.
            ledger.notices.update(row.number, sealed=True)
        if fresh:
            agent.nudges.append(now)
            agent.busy = True
            ledger.agents.save(agent)
    return bool(fresh)


def _has_nudged(row: Row) -> bool:
    return row.has("availability", "directed-push") or row.has("availability", "next-event")


def _may_nudge(nudges: list[int], now: int) -> bool:
    recent = sum(now - at < MINUTE for at in nudges)
    return recent < MOST_NUDGES_A_MINUTE and len(nudges) < MOST_NUDGES_UNATTENDED


def _toast_line(ledger: Ledger, row: Row, channel: Channel) -> str:
    content = ledger.notices.content(row)
    said = block.summary(content if channel.admits(row) else content.placeholder(), {})
    return f"{ledger.plugin.name} {row.id} {row.severity}: {block.clip(said, _TOAST_LENGTH)}"
