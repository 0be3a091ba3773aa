"""What the core hands to an author's functions, and the marks by which it finds them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tellwire.core.model.callers import Caller

# Attributes that `plugin.tool` and `plugin.on` set on a function.
TOOL_MARK = "_tellwire_tool"
EVENTS_MARK = "_tellwire_events"


@dataclass(frozen=True)
class Event:
    """A hook event. `name`, `tool`, `tool_input` and `payload` are in the host's own terms."""

    kind: str
    name: str
    caller: Caller
    tool: str | None
    tool_input: Any
    prompt: str | None
    payload: Mapping[str, Any]


@dataclass(frozen=True)
class Notice:
    """What an authorizer judges. `id` is None at `publish`; `params` lists each name's values.

    Each entry of `audience` holds the axes that it names, or `project` for `*`.
    """

    id: str | None
    key: str
    template: str
    source: str
    params: Mapping[str, Sequence[Any]]
    severity: str
    sensitivity: str
    actionable: bool
    audience: Sequence[Mapping[str, str]]
    publisher: Mapping[str, str]
