"""The channels that consume nothing: a toast, a resource update, and a nudge that starts a turn."""

from __future__ import annotations

from tellwire.core.model.callers import Caller
from tellwire.core.model.kinds import within
from tellwire.core.model.notices import Row
from tellwire.core.model.units import HOUR, MINUTE
from tellwire.core.operations import receipts
from tellwire.core.operations.inbox import Channel, Inbox
from tellwire.core.rules import block
from tellwire.core.store.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tellwire.core.model.kinds import Sensitivity

# Hosts show a nudge as the user's own message, so it never carries posted text.
NUDGE = "A notice is waiting for you."
MOST_NUDGES_A_MINUTE = 6
# A rate alone would let two agents keep each other going for ever, only more slowly.
MOST_NUDGES_UNATTENDED = 25
# Some hosts can only toast at the end of a turn, when the agent has had the notice already.
TOASTS_LOOK_BACK = HOUR
_MOST_TOASTS = 5
_TOAST_LENGTH = 160


class Toast:
    """A line for each warning and error that the person at an agent has not been shown."""

    def __init__(self, inbox: Inbox, ceiling: Sensitivity) -> None:
        self._inbox = inbox
        channel = Channel("host-toast", ceiling if within(ceiling, "internal") else "internal")
        unshown = [
            row
            for row in inbox.rows + inbox.had
            if row.severity != "info" and not row.has("exposure", channel.name)
        ]
        self.rows = inbox.allowed(unshown[:_MOST_TOASTS])
        inbox.withhold([row for row in self.rows if not channel.admits(row)], channel.name)
        self._lines = {row.number: self._line(row, channel) for row in self.rows}

    def take(self) -> str | None:
        """Inside a write: the text, less what another hook has shown meanwhile."""
        ledger, caller = self._inbox.ledger, self._inbox.caller
        shown = receipts.give_each(ledger, self.rows, caller.label, "exposure", "host-toast")
        return "\n".join(self._lines[row.number] for row in shown) or None

    def _line(self, row: Row, channel: Channel) -> str:
        content = self._inbox.content(row)
        said = content and block.summary(
            content if channel.admits(row) else content.placeholder(), {}
        )
        lead = f"{self._inbox.ledger.plugin.name} {row.id} {row.severity}"
        return f"{lead}: {block.clip(said or '', _TOAST_LENGTH)}"


class Nudge:
    """The actionable rows for which to start or continue an agent's turn. Each does so once."""

    def __init__(self, inbox: Inbox, channel: Channel, candidates: list[Row]) -> None:
        self._inbox = inbox
        self._channel = channel
        unused = [row for row in candidates if row.actionable and not _has_nudged(row)]
        self.rows = inbox.admitted(unused, channel)

    def take(self) -> bool:
        """Inside a write: whether to nudge now."""
        ledger, caller, now = self._inbox.ledger, self._inbox.caller, self._inbox.ledger.now()
        agent = ledger.agents.get(caller.conversation)
        if not self.rows or agent is None or not _may_nudge(agent.nudges, now):
            return False
        # A stop hook and a waiter can get here together.
        unread = ledger.notices.still_unread(caller, [row.number for row in self.rows], now)
        self.rows = [row for row in unread if not _has_nudged(row)]
        if receipts.give_each(ledger, self.rows, caller.label, "availability", self._channel.name):
            agent.nudges.append(now)
            agent.busy = True
            ledger.agents.save(agent)
        return bool(self.rows)


def nudge_text(server: str) -> str:
    return f"{NUDGE} Unless you can see it already, call the drain tool of the {server} MCP server."


def nudge(ledger: Ledger, caller: Caller, channel: Channel, posted_by: int | None = None) -> bool:
    """Whether to start the agent's turn now. `posted_by` leaves out notices younger than that."""
    inbox = Inbox(ledger, caller)
    old_enough = [row for row in inbox.rows if posted_by is None or row.first_ms <= posted_by]
    planned = Nudge(inbox, channel, old_enough)
    if not planned.rows and inbox.is_saved:
        return False
    with ledger.writing():
        inbox.save()
        return planned.take()


def newly_available(ledger: Ledger, subscriber: Caller, ceiling: Sensitivity) -> list[str]:
    """Record and name the notices that a subscriber's inbox may show and it was not yet told of."""
    channel = Channel("mcp-resource-updated", ceiling)
    inbox = Inbox(ledger, subscriber)
    untold = [row for row in inbox.rows if not row.has("availability", channel.name)]
    rows = inbox.admitted(untold, channel, "read")
    if not rows and inbox.is_saved:
        return []
    with ledger.writing():
        inbox.save()
        told = receipts.give_each(ledger, rows, subscriber.label, "availability", channel.name)
    return [row.id for row in told]


def _has_nudged(row: Row) -> bool:
    return row.has("availability", "directed-push") or row.has("availability", "next-event")


def _may_nudge(nudges: list[int], now: int) -> bool:
    recent = sum(now - at < MINUTE for at in nudges)
    return recent < MOST_NUDGES_A_MINUTE and len(nudges) < MOST_NUDGES_UNATTENDED
