"""A table resolved against the settings: exactly what one host's bundle wires."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from tellwire.core.mcp.definitions import ToolDefinition
from tellwire.core.rules.placeholders import fill
from tellwire.project.settings import Settings
from tellwire.tables.model import CONTEXT_CHANNELS, EventSpec, Table, WakeSpec
from tellwire.tables.placeholders import names


@dataclass(frozen=True)
class Extension:
    """The author's code: its entry file's text, the events that it handles, if it authorizes."""

    source: str
    handled: frozenset[str]
    authorizes: bool = False
    tools: tuple[ToolDefinition, ...] = ()
    entry: str = "extension.py"
    """The entry file's path in a bundle."""
    others: Mapping[str, bytes] = field(default_factory=dict)
    """Its other modules and data files, by path in a bundle."""

    @property
    def files(self) -> dict[str, bytes]:
        return {**self.others, self.entry: self.source.encode()}


@dataclass(frozen=True)
class Bundle:
    table: Table
    settings: Settings
    ceilings: Mapping[str, str]
    """The wired channels, each with the most sensitive class that it carries."""
    events: tuple[EventSpec, ...]
    """The wired events. An output whose channel is not wired is None."""
    wake: WakeSpec | None
    extension: Extension | None
    silent_hosts: tuple[str, ...]

    @property
    def host(self) -> str:
        return self.table.host

    @property
    def handled(self) -> frozenset[str]:
        return self.extension.handled if self.extension else frozenset()

    @property
    def own_tool_prefix(self) -> str | None:
        prefix = self.table.hooks and self.table.hooks.own_tool_prefix
        return fill(prefix, names(self.settings.name, self.settings.server)) if prefix else None


def resolve(
    table: Table,
    settings: Settings,
    extension: Extension | None = None,
    silent_hosts: tuple[str, ...] = (),
) -> Bundle:
    ceilings = {
        name: settings.lowered(channel.ceiling)
        for name, channel in table.channels.items()
        if channel.ceiling and (settings.durable or name == "mcp-inbox")
    }
    # Hooks also keep the roster, and tell the MCP server who is calling.
    hooks_serve = settings.durable and bool(ceilings)
    handled = extension.handled if extension else frozenset()
    events = tuple(
        _wired(event, ceilings)
        for event in table.events.values()
        if hooks_serve or not handled.isdisjoint(event.meanings)
    )
    wake = table.hooks.wake if table.hooks and "directed-push" in ceilings else None
    return Bundle(table, settings, ceilings, events, wake, extension, silent_hosts)


def _wired(event: EventSpec, ceilings: Mapping[str, str]) -> EventSpec:
    carries_context = any(name in ceilings for name in CONTEXT_CHANNELS)
    # A continued turn is told to call `drain`, so it needs the inbox too.
    continues = "next-event" in ceilings and "mcp-inbox" in ceilings
    return replace(
        event,
        context=event.context if carries_context else None,
        continuation=event.continuation if continues else None,
        toast=event.toast if "host-toast" in ceilings else None,
        allow=event.allow if "mcp-inbox" in ceilings else None,
    )
