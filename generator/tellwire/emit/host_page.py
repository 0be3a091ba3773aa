"""What a host's page says, computed from its tables."""

import shlex
from dataclasses import dataclass

from tellwire.core.rules.placeholders import fill
from tellwire.emit.feature_matrix import feature_cells
from tellwire.emit.matrix import cells
from tellwire.project import shortfalls
from tellwire.project.model import Project
from tellwire.tables.diff import Difference, compare
from tellwire.tables.features import FEATURES
from tellwire.tables.model import EventSpec, Table
from tellwire.tables.observation import Observation, ProbeResult
from tellwire.tables.placeholders import names

_AXES = ("session", "conversation", "root", "parent", "workspace")


@dataclass(frozen=True)
class EventRow:
    event: EventSpec
    context: ProbeResult | None
    cap: ProbeResult | None


@dataclass(frozen=True)
class Version:
    table: Table
    observation: Observation | None
    differences: tuple[Difference, ...] | None
    """From the table before it. None for the first."""
    disputed: list[str]


def view(project: Project, table: Table) -> dict[str, object]:
    seen = project.observation(table)
    arrivals, caps = (seen.events, seen.caps) if seen else ({}, {})
    places = {**names(project.settings.name, project.settings.server), "bundle": "BUNDLE"}
    hook_paths = table.hooks.identity if table.hooks else {}
    mcp_paths = table.mcp.identity if table.mcp else {}
    return {
        "table": table,
        "settings": project.settings,
        "bundle": project.bundle(table.host),
        "observation": seen,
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
        "history": _history(project, table.host),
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


def _history(project: Project, host: str) -> list[Version]:
    """Newest first, with what matters to a reader: the table's other details are left out."""
    versions = []
    before: Table | None = None
    for table in project.history(host):
        seen = project.observation(table)
        found = (
            compare(before, table, project.observation(before), seen).differences if before else ()
        )
        notable = tuple(difference for difference in found if difference.subject != "detail")
        bases = {name: cell.basis for name, cell in cells(project, table).items()}
        bases |= {name: cell.basis for name, cell in feature_cells(project, table).items()}
        disputed = [name for name, basis in bases.items() if basis == "disputed"]
        versions.append(Version(table, seen, notable if before else None, disputed))
        before = table
    return versions[::-1]
