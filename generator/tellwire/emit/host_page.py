"""What a host's page says, computed from its tables."""

import shlex
from dataclasses import dataclass

from tellwire.core.rules.placeholders import fill
from tellwire.emit import host_history
from tellwire.emit.feature_matrix import feature_cells
from tellwire.emit.matrix import cells
from tellwire.project import shortfalls
from tellwire.project.model import Project
from tellwire.tables.features import FEATURES
from tellwire.tables.model import EventSpec, Table
from tellwire.tables.observation import ProbeResult
from tellwire.tables.placeholders import names

_AXES = ("session", "conversation", "root", "parent", "workspace")


@dataclass(frozen=True)
class EventRow:
    event: EventSpec
    context: ProbeResult | None
    cap: ProbeResult | None


def view(project: Project, table: Table, whole_history: bool) -> dict[str, object]:
    seen = project.observation(table)
    arrivals, caps = (seen.events, seen.caps) if seen else ({}, {})
    places = {**names(project.settings.name, project.settings.server), "bundle": "BUNDLE"}
    places["installed"] = fill(table.install.copy, places).get(".", "BUNDLE")
    hook_paths = table.hooks.identity if table.hooks else {}
    mcp_paths = table.mcp.identity if table.mcp else {}
    return {
        "table": table,
        "settings": project.settings,
        "bundle": project.bundle(table.host),
        "observation": seen,
        "why_unobserved": project.why_unobserved(table),
        "cells": cells(project, table),
        "features": feature_cells(project, table),
        "other_findings": {
            name: found
            for name, found in (seen.features if seen else {}).items()
            if name not in FEATURES
        },
        "shortfalls": shortfalls.of(project.bundle(table.host)),
        "tools": _tools(table),
        "parts": {
            kind: (
                part.path.replace("{name}", "NAME"),
                fill(part.invoke, {**places, "name": "NAME"}),
            )
            for kind, part in table.layout.parts.items()
        },
        "install_commands": [shlex.join(command) for command in fill(table.install.add, places)],
        "install_copies": fill(table.install.copy, places),
        "user_steps": fill(table.install.user_steps, places),
        "limits": [
            (limit, fill(limit.text, names(project.settings.name, project.settings.server)))
            for limit in table.limits
        ],
        "events": [
            EventRow(event, arrivals.get(name), caps.get(name))
            for name, event in table.events.items()
        ],
        "context_fields": _context_fields(table),
        "axes": {
            axis: (hook_paths.get(axis, ()), mcp_paths.get(axis, ()))
            for axis in _AXES
            if axis in hook_paths or axis in mcp_paths
        },
        "history": host_history.entries(project, table, whole_history),
    }


def _tools(table: Table) -> dict[str, list[str]]:
    by_action: dict[str, list[str]] = {}
    for name, tool in (table.hooks.tools if table.hooks else {}).items():
        by_action.setdefault(tool.action, []).append(name)
    return by_action


def _context_fields(table: Table) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for name, event in table.events.items():
        if event.context:
            fields.setdefault(event.context.field, []).append(name)
    return fields
