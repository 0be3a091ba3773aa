"""A bundle's launch.sh: which events need Python, and what to say when there is no runtime."""

import json

from tellwire.bundle import INTERFACE
from tellwire.core.rules.json_paths import nested
from tellwire.core.store import paths
from tellwire.emit.templating import render
from tellwire.project.bundle import Bundle
from tellwire.tables.model import EventSpec

_TOOL_KINDS = ("before-tool", "after-tool", "tool-failed")


def script(bundle: Bundle) -> str:
    name = bundle.settings.name
    missing = (
        f"The plugin {name} needs Tellwire, which was not found, so no notices "
        f"will arrive. Install it, then run: tellwire install {bundle.host}"
    )
    idle = {
        event.name: _words(bundle, event) for event in bundle.events if _may_idle(bundle, event)
    }
    return render(
        "adapter/launch.sh.j2",
        plugin=name,
        interface=INTERFACE,
        table_file=bundle.table.file_name,
        runtime_file=paths.RUNTIME_FILE,
        marker=paths.MARKER_FILE,
        fired=paths.FIRED_FILE.format(host=bundle.host),
        told=paths.TOLD_FILE,
        has_hooks=bool(bundle.events),
        skipped=[event for event, words in idle.items() if not words],
        watched={event: words for event, words in idle.items() if words},
        wakes=bundle.wake is not None,
        only_when=bundle.wake.only_when if bundle.wake else {},
        missing=missing,
        complaints=_complaints(bundle, missing),
    )


def join_mechanism(bundle: Bundle) -> str | None:
    """How the MCP server's calls are joined to the hook before them, if they are."""
    mcp = bundle.table.mcp
    is_wired = bundle.settings.durable and "mcp-inbox" in bundle.ceilings
    return mcp.mechanism if is_wired and mcp and mcp.mechanism in ("call-id", "arguments") else None


def _may_idle(bundle: Bundle, event: EventSpec) -> bool:
    hooks = bundle.table.hooks
    may_fail = hooks and "failed" in hooks.fields and event.kind == "after-tool"
    kinds = {event.kind, "tool-failed"} if may_fail else {event.kind}
    return event.kind in _TOOL_KINDS and kinds.isdisjoint(bundle.handled)


def _words(bundle: Bundle, event: EventSpec) -> list[str]:
    """A payload with one of these in it may establish identity, so it always needs Python."""
    mechanism = join_mechanism(bundle)
    # A join by arguments must also learn when the call is over.
    joins = mechanism == "arguments" or (mechanism is not None and event.kind == "before-tool")
    hooks = bundle.table.hooks
    words = [bundle.own_tool_prefix if joins else None, hooks and hooks.subagent_tool]
    return [word for word in words if word]


def _complaints(bundle: Bundle, missing: str) -> dict[str, str]:
    """By event: a toast if the host has one, else a word to the model."""
    found = {}
    for event in bundle.events:
        output = event.toast or event.context
        if output and event.kind in ("session-start", "prompt"):
            message = missing if event.toast else f"Tell the user: {missing}"
            found[event.name] = json.dumps(nested({**output.constants, output.field: message}))
    return found
