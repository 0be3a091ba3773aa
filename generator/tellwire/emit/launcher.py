"""A bundle's launch.sh: which events need Python, and what to say when there is no runtime."""

import json
import re
from collections.abc import Container, Iterator
from typing import Any

from tellwire.bundle import INTERFACE
from tellwire.core.model.kinds import TOOL_KINDS
from tellwire.core.rules.json_paths import nested
from tellwire.core.store import faults, paths
from tellwire.emit.templating import render
from tellwire.project.bundle import Bundle
from tellwire.project.settings import Settings
from tellwire.project.tool_names import shortened
from tellwire.tables.model import EventSpec, Output

BOOT_FILE = "runtime/boot.py"


def script(bundle: Bundle, *, packaged: bool = False) -> str:
    """A packaged bundle's launcher looks for a Python, and a thin one's for a Tellwire."""
    missing = _remedy(bundle, packaged)
    hooks = bundle.table.hooks
    idle = [event.name for event in bundle.events if _may_idle(bundle, event)]
    return render(
        "adapter/launch.sh.j2",
        plugin=bundle.settings.name,
        packaged=packaged,
        boot_file=BOOT_FILE,
        starts_in_workspace=bool(bundle.table.mcp and bundle.table.mcp.cwd_is_workspace),
        interface=INTERFACE,
        table_file=bundle.table.file_name,
        runtime_file=paths.RUNTIME_FILE,
        marker=paths.MARKER_FILE,
        fired=paths.FIRED_FILE.format(host=bundle.host),
        told=paths.TOLD_FILE,
        has_hooks=bool(bundle.events),
        flags=paths.FLAGS_FOLDER,
        shortcuts=[_shortcut(bundle, event) for event in bundle.events if event.name in idle],
        foreign_keys=[json.dumps(key) for key in hooks.foreign_keys] if hooks else [],
        otherwise={
            event.name: json.dumps(event.otherwise)
            for event in bundle.events
            if event.otherwise is not None
        },
        wakes=bundle.wake is not None,
        only_when=bundle.wake.only_when if bundle.wake else {},
        missing=missing,
        guards=[*guards(bundle, missing)],
        host=bundle.host,
        fault_log=faults.LOG,
        complaints=_complaints(bundle, missing),
        late_complaint=_late_complaint(bundle, missing, idle),
    )


def join_mechanism(bundle: Bundle) -> str | None:
    """How the MCP server's calls are joined to the hook before them, if they are."""
    mcp = bundle.table.mcp
    is_wired = bundle.settings.durable and "mcp-inbox" in bundle.ceilings
    return mcp.mechanism if is_wired and mcp and mcp.mechanism in ("call-id", "arguments") else None


def _may_idle(bundle: Bundle, event: EventSpec) -> bool:
    is_a_tools = event.meanings - {"nothing"} <= {*TOOL_KINDS}
    return is_a_tools and bundle.tools_handled_at(event) is not None


def _quoted(tools: list[str]) -> list[str]:
    """How each name, or its start, stands in a payload."""
    return [f'"{name[:-1]}' if name.endswith("*") else f'"{name}"' for name in tools]


def guards(bundle: Bundle, missing: str = "") -> Iterator[dict[str, Any]]:
    """Where a handler has fail="deny": the denials for when Python dies, or cannot be found."""
    guarded = bundle.extension.guarded if bundle.extension else {}
    lead = f"The plugin {bundle.settings.name} could not check this, so it is denied."
    for event in bundle.table.events.values():
        tools = bundle.tools_for(guarded.get(event.kind, ()))
        if event.kind in guarded and tools != [] and (deny := event.outputs.get("deny")):
            yield {
                "event": event.name,
                "tools": tools,
                "words": _quoted(tools or []),
                "failed": _response(deny, f"{lead} `tellwire doctor` shows why."),
                "missing": _response(deny, f"{lead} Tell the user: {missing}"),
            }


def _shortcut(bundle: Bundle, event: EventSpec) -> dict[str, object]:
    """How launch.sh tells that a tool event needs no Python."""
    places = event.identity.get("conversation", ())
    return {
        "event": event.name,
        "words": _words(bundle, event),
        # The launcher knows a key by its name alone, so a nested one could be another agent's id.
        "id_keys": [] if any("." in place for place in places) else list(places),
        "can_say": bool(event.context or event.toast),
    }


def _words(bundle: Bundle, event: EventSpec) -> list[str]:
    """A payload with one of these in it needs Python: for identity, an edit or a handler."""
    mechanism = join_mechanism(bundle)
    # A join by arguments must also learn when the call is over.
    joins = mechanism == "arguments" or (mechanism is not None and event.kind == "before-tool")
    hooks = bundle.table.hooks
    prefix = bundle.own_tool_prefix if joins or "allow" in event.outputs else None
    own = [prefix, *shortened(bundle)] if prefix else []
    words = [*own, *(hooks.subagent_tools if hooks else ())] if bundle.serves_notices else []
    words += _quoted(bundle.tracked_tools) if event.kind != "tool-failed" else []
    return [*filter(None, dict.fromkeys([*words, *_quoted(bundle.tools_handled_at(event) or [])]))]


def _remedy(bundle: Bundle, packaged: bool) -> str:
    """What is missing, and a way to get it that works for this plugin."""
    name, restart = bundle.settings.name, f"then restart {bundle.table.title}."
    if packaged:
        return (
            f"The plugin {name} needs Python 3.9 or newer, which was not found, so it does "
            f"nothing. Install it so that python3 is on PATH (on macOS: xcode-select --install), "
            f"{restart}"
        )
    cause = (
        f"The plugin {name} needs Tellwire, which is missing or too old, so no notices will arrive."
    )
    if name == Settings.name:
        return f"{cause} Install it, then run: tellwire install {bundle.host}"
    # Away from the author's project, `tellwire install` would install Tellwire's own plugin.
    return f"{cause} Install it so that the command tellwire is on PATH, {restart}"


def _complaints(bundle: Bundle, missing: str) -> dict[str, str]:
    """By event that starts a session: a toast if it has one, else a word to the model."""
    found = {}
    for event in _as_declared(bundle):
        if event.kind != "session-start":
            continue
        if event.toast:
            found[event.name] = _response(event.toast, missing)
        elif context := event.outputs.get("context"):
            found[event.name] = _response(context, f"Tell the user: {missing}")
    return found


def _late_complaint(bundle: Bundle, missing: str, idle: Container[str]) -> dict[str, str] | None:
    """Where a session's start shows the person nothing: the first event that does.

    With no such event, and no word to the model at the start either, a prompt carries that word.
    Both come again and again, so the launcher notes which sessions it has told.
    """
    declared = _as_declared(bundle)
    ways = [(e, _response(e.toast, missing)) for e in declared if e.toast and e.name not in idle]
    if not ways and not _complaints(bundle, missing):
        ways = [
            (event, _response(event.context, f"Tell the user: {missing}"))
            for event in declared
            if event.context and event.kind == "prompt"
        ]
    if not ways or any(event.kind == "session-start" for event, _ in ways):
        return None
    event, response = ways[0]
    places = event.identity.get("session") or event.identity["conversation"]
    key = re.sub(r"[^\w-]", ".", places[-1].rpartition(".")[2])
    return {
        "event": event.name,
        "find_session": rf's/.*"{key}" *: *"\([^"]*\)".*/\1/p',
        "response": response,
    }


def _as_declared(bundle: Bundle) -> list[EventSpec]:
    """The wired events with all their outputs: a plugin that posts nothing must still complain."""
    events = [bundle.table.events[event.name] for event in bundle.events]
    if bundle.table.channels["host-toast"].supported:
        return events
    return [event.keeping(["context"]) for event in events]


def _response(output: Output, message: str) -> str:
    return json.dumps(nested(output.members(message)))
