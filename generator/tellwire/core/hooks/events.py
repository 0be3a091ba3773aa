"""What one hook event does: update the roster, run handlers, and answer with what it may carry."""

from __future__ import annotations

import os

from tellwire.core.hooks.adapter import Adapter, HookEvent, HookInput
from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import TellwireError
from tellwire.core.operations import delivery, inbox, roster, settling, signals
from tellwire.core.operations.inbox import Channel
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

    parts: list[Json] = []
    claimed, continues = None, False
    if event.toast and caller.is_root:
        if text := signals.toast(ledger, caller, host.ceilings["host-toast"]):
            parts.append(event.toast(name, text))
    own_lines = [parts.pop()] if parts and event.toast_on_own_line else []
    if event.continuation and is_certain and not seen.continued:
        continues = signals.nudge(
            ledger, caller, Channel("next-event", host.ceilings["next-event"])
        )
        if continues:
            parts.append(event.continuation(name, signals.NUDGE))
    if kind == "stop" and not continues:
        roster.rest(ledger, caller)
    # Our own tool's result carries the block, and a host drops context when `failed` is set.
    is_passed_over = seen.failed or (kind == "before-tool" and _own_tool(host, seen) is not None)
    if event.context and is_certain and not is_passed_over:
        claimed = _claim(ledger, host, event, caller, kind in (*_CLOSES_A_CALL, *host.handled))
        if claimed:
            parts.append(event.context(name, claimed.text))
    try:
        if parts or own_lines:
            send([*own_lines, _merged(parts)] if parts else own_lines)
    except OSError:
        if claimed:
            claimed.release()
        raise
    if claimed:
        claimed.record()
        return
    if kind == "session-end" or (kind == "subagent-stop" and not continues and not caller.is_root):
        roster.end(ledger, caller, whole_session=kind == "session-end")
    settling.tidy(ledger)


def _kind(event: HookEvent, seen: HookInput) -> str:
    if event.kind == "after-tool" and seen.failed:
        return "tool-failed"
    return _MID_TURN if event.kind == "prompt" and seen.prompt == "" else event.kind


def _identify(ledger: Ledger, host: Adapter, kind: str, seen: HookInput) -> tuple[Caller, bool]:
    """The caller, with what the roster adds, and whether the event is surely its own."""
    if seen.caller.conversation is None:
        return seen.caller, True
    step = {"before-tool": 1, "after-tool": -1, "tool-failed": -1}.get(kind, 0)
    sighting = roster.Sighting(
        seen.caller,
        kind,
        parent=seen.parent,
        is_root=seen.is_root,
        name=_chosen_name(),
        subagents=step if seen.tool and seen.tool == host.subagent_tool else 0,
        by_person=kind == "prompt" and signals.NUDGE not in (seen.prompt or ""),
    )
    agent = roster.see(ledger, sighting)
    tool = _own_tool(host, seen)
    if host.joins_calls and tool is not None and step:
        from tellwire.core.operations import calls

        note = calls.begin_call if step > 0 else calls.end_call
        note(ledger, agent.caller, seen.call_id, tool, seen.tool_input)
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


def _claim(
    ledger: Ledger, host: Adapter, event: HookEvent, caller: Caller, is_closing: bool
) -> delivery.Delivery | None:
    """A caller's own post gets one chance on the response that closes it; then it is like any."""
    rows = inbox.due(ledger, caller)
    own = [
        row
        for row in (rows if is_closing else ())
        if row.publisher_key == caller.key and not row.has("withheld", "current-response")
    ]
    numbers = {row.number for row in own}
    others = [row for row in rows if row.number not in numbers]
    routes: dict[int, str] = {}
    for name, candidates in (("current-response", own), ("next-event", others)):
        if name in host.ceilings:
            admitted = inbox.admitted(
                ledger, caller, candidates, Channel(name, host.ceilings[name])
            )
            routes |= {row.number: name for row in admitted}
        elif candidates is own:
            inbox.withhold(ledger, caller, own, name, "no channel")
    routed = [(row, routes[row.number]) for row in rows if row.number in routes]
    return delivery.claim_routed(ledger, caller, routed, event.cap, inline_pictures=False)


def _merged(parts: list[Json]) -> Json:
    whole: Json = {}
    for part in parts:
        for key, value in part.items():
            known = whole.get(key)
            if isinstance(known, dict) and isinstance(value, dict):
                value = _merged([known, value])
            whole[key] = value
    return whole
