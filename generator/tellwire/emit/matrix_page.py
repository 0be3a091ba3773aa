"""What the matrix page says, computed from the pinned tables."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from tellwire.core.model.kinds import SENSITIVITIES
from tellwire.core.model.plugin import Retention
from tellwire.core.model.units import HOUR, MIB
from tellwire.emit.matrix import Cell, cells
from tellwire.project.model import Project
from tellwire.tables.model import CHANNELS, Evidence, Table

# For each channel, a few words for its column and a line on what it carries.
_CHANNELS = {
    "current-response": (
        "in the same call",
        "What a caller posted to itself during a tool call or event, on the hook response that "
        "closes it",
    ),
    "next-event": (
        "on the next hook",
        "Any other notice, on the caller's next hook event that carries context",
    ),
    "mcp-inbox": (
        "on a tool result",
        "Unread notices on MCP tool results, through `drain`, and in the inbox resource",
    ),
    "mcp-resource-updated": (
        "to a subscriber",
        "The inbox's URI, to a subscriber, once for each notice that becomes eligible",
    ),
    "directed-push": (
        "wakes the agent",
        "A fixed sentence that starts an idle agent's turn; the notice follows by another channel",
    ),
    "host-toast": ("to the person", "One line for the person, for warnings and errors"),
}


@dataclass(frozen=True)
class Reason:
    channel: str
    hosts: list[str]
    evidence: Evidence
    is_unobserved: bool
    """Whether the evidence cites a probe, but no probe of the table as it is settled the cell."""


def view(project: Project) -> dict[str, object]:
    tables = project.pinned
    columns = [cells(project, table) for table in tables]
    rows = {name: [column[name] for column in columns] for name in CHANNELS}
    every_cell = [cell for row in rows.values() for cell in row]
    retention = project.settings.retention or Retention()
    return {
        "settings": project.settings,
        "tables": tables,
        "channels": {name: _CHANNELS[name] for name in CHANNELS},
        "ceilings": {
            name: [
                [cell.table.host for cell in row if cell.ceiling == ceiling]
                for ceiling in reversed(SENSITIVITIES)
            ]
            for name, row in rows.items()
        },
        "verdict": _verdict,
        "by_host": list(zip(tables, columns, strict=True)),
        "ceiling_evidence": _reasons(cell for cell in every_cell if cell.channel.supported),
        "unavailable": _reasons(cell for cell in every_cell if not cell.channel.supported),
        "disputed": [cell for cell in every_cell if cell.basis == "disputed"],
        "supporting": {
            name: [cell.table.host for cell in row if cell.channel.supported]
            for name, row in rows.items()
        },
        "probed": _hosts(tables, project.observation),
        "unprobed": _hosts(tables, lambda t: (t.host, t.version) not in project.observations),
        "unobserved": {t.host: why for t in tables if (why := project.why_unobserved(t))},
        "gained": [cell for cell in every_cell if cell.since and cell.since.failed_on],
        "silent": _hosts(tables, lambda table: table.silent),
        "shared_session": _hosts(tables, _subagents_share_session),
        "hidden_subagents": _hosts(
            tables, lambda table: table.hooks and table.hooks.subagent_tools
        ),
        "conversation_fields": _conversation_fields(tables),
        "retention": {
            "open": _duration(retention.open_ms),
            "settled": _duration(retention.settled_ms),
            "rows": retention.max_settled,
            "journal_mib": retention.journal_bytes // MIB,
        },
    }


def _verdict(cell: Cell) -> str:
    symbol = {"supported": "✓", "unavailable": "✗", "undeclared": "—"}[cell.channel.state]
    word = cell.ceiling or ("no" if cell.channel.state == "unavailable" else "")
    return f"{'⚠' if cell.basis == 'disputed' else symbol}\N{NO-BREAK SPACE}{word}".rstrip()


def _hosts(tables: list[Table], test: Callable[[Table], object]) -> list[str]:
    return [table.host for table in tables if test(table)]


def _reasons(chosen: Iterable[Cell]) -> list[Reason]:
    """Hosts that give the same evidence for a channel share a row."""
    shared: dict[tuple[str, Evidence, bool], list[str]] = {}
    for cell in chosen:
        for evidence in dict.fromkeys(cell.channel.evidence):
            key = (cell.channel.name, evidence, evidence.kind == "observed" and not cell.probe)
            shared.setdefault(key, []).append(cell.table.host)
    return [
        Reason(channel, hosts, said, unseen) for (channel, said, unseen), hosts in shared.items()
    ]


def _subagents_share_session(table: Table) -> bool:
    identity = table.hooks.identity if table.hooks else {}
    session = identity.get("session")
    return bool(session) and session == identity.get("root") != identity.get("conversation")


def _conversation_fields(tables: list[Table]) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for table in tables:
        if table.hooks and (paths := table.hooks.identity.get("conversation")):
            fields.setdefault(paths[0], []).append(table.host)
    return fields


def _duration(ms: int) -> str:
    units = {"day": 24 * HOUR, "hour": HOUR, "minute": 60_000, "second": 1000, "millisecond": 1}
    unit, size = next((unit, size) for unit, size in units.items() if ms % size == 0)
    return f"{ms // size} {unit}{'s' * (ms != size)}"
