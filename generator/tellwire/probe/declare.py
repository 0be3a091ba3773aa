"""A new version's table, from the last one and what a probe saw. These functions are pure."""

import copy
from typing import Any

from tellwire.core.model.kinds import SENSITIVITIES
from tellwire.tables.load import parse_table
from tellwire.tables.model import CHANNELS, CONTEXT_CHANNELS, DEFAULT_CEILING, Table
from tellwire.tables.observation import Observation, ProbeResult

Data = dict[str, Any]


def carry_forward(table: Table, version: str) -> Table:
    """The same declarations for another version, with all evidence marked as not rechecked."""
    data = copy.deepcopy({**table.data, "version": version})
    data.pop("label", None)
    for channel in data["channels"].values():
        for evidence in channel.get("evidence", ()):
            evidence.setdefault("carried-from", table.version)
    return parse_table(data)


def declare(table: Table, seen: Observation) -> Table:
    """Make the table say what was seen. What is unknown stays as it was."""
    data = copy.deepcopy(dict(table.data))
    channels = data["channels"]
    for name in CHANNELS:
        if seen.channels[name].result is not None:
            channels[name] = _channel(table, name, seen)
    _keep_signal_within_inbox(channels)
    for name, event in data.get("hooks", {}).get("events", {}).items():
        if _failed(seen.events.get(name)):
            del event["context"]
        if _failed(seen.features.get("stop-continuation")):
            event.pop("continue", None)
    pictures = seen.features["pictures"].result
    if table.mcp and pictures not in (None, table.mcp.pictures):
        data["mcp"]["pictures"] = pictures
    return parse_table(data)


def _failed(found: ProbeResult | None) -> bool:
    return found is not None and found.result is False


def _channel(table: Table, name: str, seen: Observation) -> Data:
    found, was = seen.channels[name], table.channels[name]
    evidence = [_evidence(seen, found)]
    if not found.result:
        return {"state": "unavailable", "evidence": evidence}
    on_disk = seen.features["context-on-disk"]
    if name in CONTEXT_CHANNELS and on_disk.result:
        evidence.append(_evidence(seen, on_disk))
    if was.supported:
        # A probe shows that a channel works, not what is safe on it: the ceiling's reasons stay.
        earlier = table.data["channels"][name].get("evidence", ())
        evidence += [entry for entry in earlier if entry["kind"] == "documented"]
    return {"state": "supported", "ceiling": was.ceiling or DEFAULT_CEILING, "evidence": evidence}


def _evidence(seen: Observation, found: ProbeResult) -> Data:
    source = f"tellwire probe {seen.host}@{seen.version}"
    return {"date": seen.date, "kind": "observed", "source": source, "note": found.reason}


def _keep_signal_within_inbox(channels: Data) -> None:
    inbox, signal = channels.get("mcp-inbox", {}), channels.get("mcp-resource-updated", {})
    if signal.get("state") != "supported":
        return
    if inbox.get("state") != "supported":
        channels["mcp-resource-updated"] = copy.deepcopy(inbox)
        return
    ceilings = [channel.get("ceiling", DEFAULT_CEILING) for channel in (inbox, signal)]
    if (lower := min(ceilings, key=SENSITIVITIES.index)) != ceilings[1]:
        signal["ceiling"] = lower
