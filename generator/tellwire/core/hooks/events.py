"""What one hook event does: update the roster, run handlers, and answer with what it may carry."""

from __future__ import annotations

from functools import cache

from tellwire.core.hooks import reading
from tellwire.core.hooks.adapter import Adapter, HookInput
from tellwire.core.hooks.response import Response
from tellwire.core.model.callers import Caller
from tellwire.core.store.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tellwire.core.hooks.response import Json
    from tellwire.core.hooks.visit import Visit

# Built-in tools that only read, or change only the caller's own inbox.
_HARMLESS_TOOLS = ("drain", "list", "ack", "suppress", "unsuppress", "published", "roster")
_WHY_ALLOWED = "This tool only reads notices, or changes this agent's own inbox."


def answer(
    ledger: Ledger, host: Adapter, name: str, seen: HookInput, payload: Json, response: Response
) -> None:
    """The author's decision comes first, and no fault of the ledger can lose it."""
    if seen.meaning == "nothing":
        return
    event = host.events[name]
    kind = reading.kind_of(event, seen)

    @cache
    def visit() -> Visit:
        # Most of the core, which a denial does without.
        from tellwire.core.hooks.visit import Visit

        return Visit(ledger, host, name, seen, response)

    def caller() -> Caller:
        return visit().caller() if host.plugin.durable else seen.caller

    if kind and kind in host.handled:
        from tellwire.core.hooks.deciding import Deciding

        if kind not in ("before-tool", "prompt"):
            caller()
        deciding = Deciding(host, name, seen, response)
        deciding.run(ledger, kind, caller, payload)
        if deciding.words and not deciding.is_final:
            response.add(event.for_handlers["context"](name, deciding.words))
        if deciding.is_final or (deciding.go_on and visit().go_on(deciding.go_on)):
            return
        if deciding.is_gated or not host.plugin.durable:
            response.send()
        if not host.plugin.durable:
            return
        visit().was_handled, visit().words = deciding.has_run, deciding.words
    # Before the ledger, which if busy must not leave a woken agent at a permission prompt.
    tool = reading.own_tool(host, seen)
    # An author may give the name of a built-in tool that is left out to a tool that does anything.
    if event.allow and tool in _HARMLESS_TOOLS and tool in host.plugin.notice_tools:
        response.add(event.allow(name, _WHY_ALLOWED))
    try:
        visit().give_notices()
    finally:
        response.send()
