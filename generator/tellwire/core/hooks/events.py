"""What one hook event does: update the roster, run handlers, and answer with what it may carry."""

from __future__ import annotations

import os

from tellwire.core.hooks.adapter import Adapter, HookEvent, HookInput
from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import TellwireError
from tellwire.core.operations import answering, calls, roster, signals
from tellwire.core.store.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Json = dict[str, object]

_CLOSES_A_CALL = ("after-tool", "tool-failed")
# A prompt event that no person caused: it can carry context, and means nothing else.
_MID_TURN = "mid-turn"


def answer(
    ledger: Ledger,
    host: Adapter,
    name: str,
    seen: HookInput,
    payload: Json,
    send: Callable[[list[Json]], None],
) -> None:
    """Claim, `send`, then record. If `send` raises, the notices come again."""
    event = host.events[name]
    kind = _kind(event, seen)
    if seen.caller.key is None:
        raise TellwireError("the payload names no conversation or session")
    caller, is_certain = _identify(ledger, host, kind, seen)
    if kind in host.handled:
        _run_handlers(ledger, kind, name, caller, seen, payload)
    if not host.plugin.durable:
        return

    # Our own tool's result carries the block, and a host drops context when `failed` is set.
    is_passed_over = seen.failed or (kind == "before-tool" and _own_tool(host, seen) is not None)
    room = answering.Room(
        host.ceilings,
        block=event.cap if event.context and is_certain and not is_passed_over else None,
        toast=bool(event.toast) and caller.is_root,
        continuation=bool(event.continuation) and is_certain and not seen.continued,
        closes_call=kind in (*_CLOSES_A_CALL, *host.handled),
        ends_turn=kind == "stop",
    )
    claimed = answering.claim(ledger, caller, room)
    try:
        if lines := _response(name, event, claimed, host.plugin.server):
            send(lines)
    except OSError:
        if claimed.delivery:
            claimed.delivery.release()
        raise
    if claimed.delivery:
        claimed.delivery.record()
    elif kind == "session-end" or (
        kind == "subagent-stop" and not claimed.continues and not caller.is_root
    ):
        roster.end(ledger, caller, whole_session=kind == "session-end")


def _response(name: str, event: HookEvent, claimed: answering.Answer, server: str) -> list[Json]:
    """The lines of JSON to print."""
    parts: list[Json] = []
    if event.toast and claimed.toast:
        parts.append(event.toast(name, claimed.toast))
    own_lines = [parts.pop()] if parts and event.toast_on_own_line else []
    if event.continuation and claimed.continues:
        parts.append(event.continuation(name, signals.nudge_text(server)))
    if event.context and claimed.delivery:
        parts.append(event.context(name, claimed.delivery.text))
    return [*own_lines, _merged(parts)] if parts else own_lines


def _kind(event: HookEvent, seen: HookInput) -> str:
    if event.kind == "after-tool" and seen.failed:
        return "tool-failed"
    return _MID_TURN if event.kind == "prompt" and seen.prompt == "" else event.kind


def _identify(ledger: Ledger, host: Adapter, kind: str, seen: HookInput) -> tuple[Caller, bool]:
    """The caller, with what the roster adds, and whether the event is surely its own."""
    if seen.caller.conversation is None:
        return seen.caller, True
    step = {"before-tool": 1, "after-tool": -1, "tool-failed": -1}.get(kind, 0)
    tool = _own_tool(host, seen) if host.joins_calls and step else None
    sighting = roster.Sighting(
        seen.caller,
        kind,
        parent=seen.parent,
        is_root=seen.is_root,
        name=_chosen_name(),
        subagents=step if seen.tool and seen.tool == host.subagent_tool else 0,
        by_person=kind == "prompt" and signals.NUDGE not in (seen.prompt or ""),
        call=None if tool is None else calls.ToolCall(seen.call_id, tool, seen.tool_input),
    )
    agent = roster.see(ledger, sighting)
    return agent.caller, not agent.lookalikes


def _chosen_name() -> str | None:
    """$TELLWIRE_AGENT, less whatever would make it read as another kind of audience entry."""
    chosen = os.environ.get("TELLWIRE_AGENT", "").strip()[:64]
    return "".join(char if char.isalnum() or char in "._" else "-" for char in chosen) or None


def _own_tool(host: Adapter, seen: HookInput) -> str | None:
    if host.own_tool_prefix and seen.tool and seen.tool.startswith(host.own_tool_prefix):
        return seen.tool.removeprefix(host.own_tool_prefix)
    return None


def _run_handlers(
    ledger: Ledger, kind: str, name: str, caller: Caller, seen: HookInput, payload: Json
) -> None:
    from tellwire.core.extension import loading
    from tellwire.core.extension.api import Event

    event = Event(
        kind=kind,
        name=name,
        caller=caller,
        tool=seen.tool,
        tool_input=seen.tool_input,
        prompt=seen.prompt or None,
        payload=payload,
    )
    loading.handle(ledger, event)


def _merged(parts: list[Json]) -> Json:
    whole: Json = {}
    for part in parts:
        for key, value in part.items():
            known = whole.get(key)
            if isinstance(known, dict) and isinstance(value, dict):
                value = _merged([known, value])
            whole[key] = value
    return whole
