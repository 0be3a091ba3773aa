"""Running the handlers of one event, and weighing what they decide."""

from __future__ import annotations

import gc
import time

from tellwire.core.extension import loading, time_limit
from tellwire.core.extension.ambient import running_as
from tellwire.core.extension.api import Decision, Event, Handler
from tellwire.core.model.errors import TellwireError
from tellwire.core.store import faults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from tellwire.core.store.ledger import Ledger

# For a handler that denies when it fails: the agent waits this long at most to be told.
GUARD_SECONDS = 10
DECIDING_KINDS = ("before-tool", "prompt", "stop", "subagent-stop")


class Outcome:
    """The strongest decision: deny beats ask, and ask beats rewrite. All contexts are kept."""

    def __init__(self) -> None:
        self.decision: Decision | None = None
        self.contexts: list[str] = []

    @property
    def is_denied(self) -> bool:
        return self.decision is not None and self.decision.verdict == "deny"

    def add(self, decision: Decision) -> None:
        if decision.verdict == "context":
            if decision.text not in self.contexts:
                self.contexts.append(decision.text)
        elif self.decision is None or self.decision.verdict == "rewrite":
            self.decision = decision
        elif decision.verdict == "deny" and not self.is_denied:
            self.decision = decision


def run(
    ledger: Ledger, host: str, event: Event, seconds: float, on_denial: Callable[[Outcome], object]
) -> Outcome:
    """`on_denial` is called as soon as there is one, so that no later handler can lose it."""
    assert ledger.plugin.extension
    if time_limit.may_end_process:
        # What a hook has made so far lives until it exits, so no collection need look at it.
        gc.freeze()
    deadline, outcome = time.monotonic() + seconds, Outcome()
    try:
        with time_limit.limited_to(min(seconds, 3 * GUARD_SECONDS)):
            handlers = loading.load(ledger.plugin.extension).handlers.get(event.kind, ())
    except time_limit.TimeUp as error:
        raise TellwireError(f"the extension cannot be imported: {error}") from None
    waiting = [each for each in handlers if not each.actions or event.action in each.actions]
    shown = event
    saw_a_rewrite: list[Handler] = []
    while waiting:
        handler = waiting.pop(0)
        if shown is not event:
            saw_a_rewrite.append(handler)
        decision = _decided_by(handler, ledger, host, shown, deadline - time.monotonic())
        if decision is None:
            continue
        was_denied = outcome.is_denied
        outcome.add(decision)
        if outcome.is_denied and not was_denied:
            on_denial(outcome)
        if outcome.decision is decision and decision.verdict == "rewrite":
            shown = Event(**{**vars(event), "command": decision.text})
        elif outcome.decision is decision and decision.verdict == "ask":
            # If the person agrees it is the original that runs, so every handler must have seen it.
            shown, waiting, saw_a_rewrite = event, saw_a_rewrite + waiting, []
    # A thread that the author left behind must not keep the answer from the host.
    time_limit.end_process_in(deadline - time.monotonic())
    return outcome


def _decided_by(
    handler: Handler, ledger: Ledger, host: str, event: Event, seconds_left: float
) -> Decision | None:
    own_limit = handler.seconds or (GUARD_SECONDS if handler.fails_closed else seconds_left)
    is_deciding = event.kind in DECIDING_KINDS
    try:
        with running_as(ledger, lambda: event.caller, is_deciding=is_deciding):
            with time_limit.limited_to(min(own_limit, seconds_left)):
                returned = loading.finish(handler.function(event))
    except BaseException as error:
        cause = TellwireError(str(error)) if isinstance(error, time_limit.TimeUp) else error
        faults.log(ledger.plugin.name, host, f"handler {handler.name}", cause)
        reason = (
            f"The plugin {ledger.plugin.name} could not check this, so it is denied. "
            f"Its handler {handler.name} failed; `tellwire doctor` shows why."
        )
        return Decision(verdict="deny", text=reason) if handler.fails_closed else None
    return returned if isinstance(returned, Decision) else None
