"""What one hook event does: update the roster, run handlers, and answer with what it may carry."""

from __future__ import annotations

from tellwire.core.hooks import sighted
from tellwire.core.hooks.adapter import Adapter, HookInput
from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import TellwireError
from tellwire.core.model.plugin import is_switched_off
from tellwire.core.operations import answering, nudging, roster
from tellwire.core.store.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Json = dict[str, object]
    Send = Callable[[list[Json]], None]

_CLOSES_A_CALL = ("after-tool", "tool-failed")
# Built-in tools that only read, or change only the caller's own inbox.
_HARMLESS_TOOLS = ("drain", "list", "ack", "suppress", "unsuppress", "published", "roster")
_WHY_ALLOWED = "This tool only reads notices, or changes this agent's own inbox."


def answer(
    ledger: Ledger,
    host: Adapter,
    name: str,
    seen: HookInput,
    payload: Json,
    send: Send,
) -> None:
    """Claim, `send`, then record. If `send` raises, the notices come again."""
    event = host.events[name]
    if seen.meaning == "nothing":
        return
    if seen.caller.key is None:
        raise TellwireError("the payload names no conversation or session")
    kind = sighted.kind_of(event, seen)
    # A compaction does not say which agent's it is, so it claims and changes nothing.
    is_passive = is_switched_off() or seen.meaning == "compacted"
    is_ending = kind in ("session-end", "subagent-stop")
    caller, is_certain = seen.caller, True
    # Hosts also end helpers that they never announced, and sessions that were cleared long ago.
    is_gone = is_ending and not is_passive and not roster.is_present(ledger, caller.conversation)
    if caller.conversation and not is_passive and not is_gone:
        agent = roster.see(ledger, sighted.sighting(host, kind, seen))
        caller, is_certain = agent.caller, not agent.lookalikes
    if kind and kind in host.handled:
        _run_handlers(ledger, kind, name, caller, seen, payload)
    if is_passive or not host.plugin.durable:
        return

    # Our own tool's result carries the block, and a host drops context when `failed` is set.
    is_own_call = kind == "before-tool" and sighted.own_tool(host, seen) is not None
    # At an ending, context would either be dropped or keep the agent going.
    takes_block = event.context and is_certain and not (seen.failed or is_own_call or is_ending)
    room = answering.Room(
        host.ceilings,
        block=event.cap if takes_block and seen.meaning != "cancelled" else None,
        toast=bool(event.toast) and caller.is_root,
        continuation=bool(event.continuation) and is_certain and not seen.continued,
        closes_call=kind in (*_CLOSES_A_CALL, *host.handled),
        ends_turn=kind == "stop",
    )
    claimed = answering.claim(ledger, caller, room)
    try:
        if lines := _response(host, name, seen, claimed):
            send(lines)
    except OSError:
        claimed.release()
        raise
    if claimed.delivery:
        claimed.delivery.record(seen.transcript if kind == "prompt" else None)
    if kind == "session-end" or (is_ending and not claimed.nudge and not caller.is_root):
        is_cleared = seen.meaning == "cleared"
        roster.end(ledger, caller, whole_session=kind == "session-end", is_cleared=is_cleared)


def allowance(host: Adapter, name: str, seen: HookInput) -> Json | None:
    """The part of a response that spares this call a permission prompt, if it is due one."""
    allow = host.events[name].allow
    is_harmless = sighted.own_tool(host, seen) in _HARMLESS_TOOLS
    return allow(name, _WHY_ALLOWED) if allow and is_harmless else None


def _response(host: Adapter, name: str, seen: HookInput, claimed: answering.Answer) -> list[Json]:
    """The lines of JSON to print."""
    event = host.events[name]
    parts: list[Json] = []
    if event.toast and claimed.toast:
        parts.append(event.toast(name, claimed.toast))
    own_lines = [parts.pop()] if parts and event.toast_on_own_line else []
    if event.continuation and claimed.nudge:
        parts.append(event.continuation(name, nudging.nudge_text(host.plugin.server)))
    if event.context and claimed.delivery:
        parts.append(event.context(name, claimed.delivery.text))
    if allowed := allowance(host, name, seen):
        parts.append(allowed)
    return [*own_lines, _merged(parts)] if parts else own_lines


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
