"""The delivery matrix as data, and as text for a terminal."""

from collections.abc import Sequence

from tellwire.tables.model import CHANNELS, Channel, Table
from tellwire.tables.observation import Observation, basis, observed
from tellwire.tables.problems import printable
from tellwire.tables.project import Project

_MARKS = {"observed": "*", "disputed": "!"}
_LEGEND = (
    "A supported channel shows its ceiling. no: unavailable. -: undeclared.\n"
    "*: a probe of the real host agrees. !: a probe disagrees. Unmarked: documented only."
)


def matrix_data(project: Project) -> dict[str, object]:
    return {"hosts": {t.host: _host(t, project.observation(t)) for t in project.pinned}}


def matrix_text(project: Project) -> str:
    """A row per host, which keeps the width the same however many hosts there are."""
    rows = [("host", "version", *CHANNELS)]
    for table in project.pinned:
        observation = project.observation(table)
        cells = (_cell(channel, observation) for channel in table.channels.values())
        rows.append((table.host, printable(table.label), *cells))
    return f"{_aligned(rows)}\n\n{_LEGEND}"


def _host(table: Table, observation: Observation | None) -> dict[str, object]:
    channels = {
        name: {
            "state": channel.state,
            "ceiling": channel.ceiling,
            "observed": observed(channel, observation),
            "basis": basis(channel, observation),
            "evidence": table.data["channels"].get(name, {}).get("evidence", []),
        }
        for name, channel in table.channels.items()
    }
    return {
        "version": table.version,
        "label": table.label,
        "title": table.title,
        "probed": observation and {"date": observation.date, "platform": observation.platform},
        "channels": channels,
    }


def _cell(channel: Channel, observation: Observation | None) -> str:
    word = channel.ceiling or ("no" if channel.state == "unavailable" else "-")
    return word + _MARKS.get(basis(channel, observation) or "", "")


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
