"""A host's hook payloads and MCP `_meta`, built from the paths at which its table reads them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tellwire.core.rules.json_paths import value
from tellwire.tables.model import Paths


def build(paths: Paths, facts: Mapping[str, object]) -> dict[str, Any]:
    """A document in which each fact is found at its paths. Later facts win."""
    document: dict[str, Any] = {}
    for name, fact in facts.items():
        # A root's conversation is read from its session's field, and has none of its own.
        if fact is not None and name in paths and value(document, *paths[name]) != fact:
            _place(document, paths[name][0].split("."), fact)
    return document


def _place(holder: Any, steps: list[str], fact: object) -> Any:
    if not steps:
        return fact
    step, *rest = steps
    if step.isdigit():
        items = holder if isinstance(holder, list) else []
        items += [None] * (int(step) + 1 - len(items))
        items[int(step)] = _place(items[int(step)], rest, fact)
        return items
    members = holder if isinstance(holder, dict) else {}
    members[step] = _place(members.get(step), rest, fact)
    return members
