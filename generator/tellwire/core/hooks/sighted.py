"""From a payload, and the process around the hook, to what the roster is told."""

from __future__ import annotations

import os

from tellwire.core.hooks.adapter import Adapter, Headless, HookEvent, HookInput
from tellwire.core.operations.calls import ToolCall
from tellwire.core.operations.nudging import FROM_A_PLUGIN, NUDGE
from tellwire.core.operations.sightings import Sighting
from tellwire.core.rules import names
from tellwire.core.store import processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tellwire.core.model.kinds import EventKind
    from tellwire.core.rules.tool_use import ToolUse

_STEPS: dict[EventKind | None, int] = {"before-tool": 1, "after-tool": -1, "tool-failed": -1}


def kind_of(event: HookEvent, seen: HookInput) -> EventKind | None:
    """None for a prompt event that no person caused: it can carry context, and means no more."""
    meaning = seen.meaning
    if meaning and meaning not in ("nothing", "compacted", "cleared", "cancelled"):
        return meaning
    if event.kind == "after-tool" and seen.failed:
        return "tool-failed"
    return None if event.kind == "prompt" and seen.prompt == "" else event.kind


def sighting(host: Adapter, kind: EventKind | None, seen: HookInput) -> Sighting:
    step = _STEPS.get(kind, 0)
    tool = own_tool(host, seen) if host.joins_calls and step else None
    # Tool calls are too many to pay for a look at the process.
    process = None if step else processes.host()
    is_typed = kind == "prompt" and not any(
        ours in (seen.prompt or "") for ours in (NUDGE, FROM_A_PLUGIN)
    )
    return Sighting(
        seen.caller,
        kind,
        parent=seen.parent,
        is_root=seen.is_root,
        name=names.normal(_as_typed("TELLWIRE_AGENT")) or None,
        subagents=step if seen.tool in host.subagent_tools else 0,
        by_person=is_typed or (kind == "stop" and seen.meaning == "cancelled"),
        call=None if tool is None else ToolCall(seen.call_id, tool, seen.tool_input),
        replaces=kind == "session-start" and seen.meaning == "cleared",
        process=process,
        shares_process=host.shares_process,
        is_headless=_is_headless(host.headless, process) if host.headless and not step else None,
        shell_variable=host.shell_variable,
        other_folders=seen.folders,
    )


def own_tool(host: Adapter, seen: HookInput) -> str | None:
    """Our server's own name for the tool, if it is one of ours."""
    if host.own_tool_prefix and seen.tool and seen.tool.startswith(host.own_tool_prefix):
        return seen.tool.removeprefix(host.own_tool_prefix)
    return None


def _as_typed(variable: str) -> str:
    return os.environb.get(variable.encode(), b"").decode(errors="surrogateescape")


def _is_headless(signs: Headless, process: processes.Process | None) -> bool:
    if any(os.environ.get(name, value) != value for name, value in signs.unless.items()):
        return True
    given = processes.arguments(process) if process and signs.arguments else []
    return any(argument.partition("=")[0] in signs.arguments for argument in given)


def tool_use(host: Adapter, seen: HookInput) -> ToolUse:
    from tellwire.core.rules.tool_use import ToolKind, ToolUse

    kind = ToolKind.among(host.tools, seen.tool or "")
    unlisted = ToolKind("other" if own_tool(host, seen) is None else "mcp")
    return ToolUse(kind or unlisted, seen.tool_input, seen.cwd or seen.caller.workspace or "/")
