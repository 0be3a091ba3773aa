"""Showing an event to the author's handlers, and putting their decision in the host's words."""

from __future__ import annotations

from tellwire.core.hooks import reading
from tellwire.core.hooks.adapter import Adapter, HookInput
from tellwire.core.hooks.response import Response
from tellwire.core.model.errors import TellwireError
from tellwire.core.model.kinds import TOOL_KINDS
from tellwire.core.rules.block import Cap
from tellwire.core.store import faults
from tellwire.core.store.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from tellwire.core.extension.handling import Outcome
    from tellwire.core.hooks.response import Json
    from tellwire.core.model.callers import Caller
    from tellwire.core.model.kinds import EventKind
    from tellwire.core.rules.tool_use import ToolUse

# Of the host's time, what is kept back for starting, answering and the ledger.
_MARGIN = 0.9


class Deciding:
    """One event, before its handlers. Afterwards the attributes say what they want.

    `is_final` means that the response has gone, and `is_gated` that it asks or rewrites.
    `words` is the author's context, and `go_on` the reason for which a turn should not stop.
    """

    def __init__(self, host: Adapter, name: str, seen: HookInput, response: Response) -> None:
        self._host, self._name, self._seen, self._response = host, name, seen, response
        self._event = host.events[name]
        self._use: ToolUse | None = None
        self.has_run = self.is_final = self.is_gated = False
        self.words = self.go_on = ""

    def run(
        self, ledger: Ledger, kind: EventKind, caller: Callable[[], Caller], payload: Json
    ) -> None:
        self._response.is_undecided = True
        self._run(ledger, kind, caller, payload)
        self._response.is_undecided = False

    def _run(
        self, ledger: Ledger, kind: EventKind, caller: Callable[[], Caller], payload: Json
    ) -> None:
        seen = self._seen
        use = self._use = reading.tool_use(self._host, seen) if kind in TOOL_KINDS else None
        wanted = self._host.only_for.get(kind)
        if wanted and not (use and use.action in wanted):
            return
        self.has_run = True
        from tellwire.core.extension import handling
        from tellwire.core.extension.api import Event

        event = Event(
            kind=kind,
            name=self._name,
            caller=caller,
            tool=seen.tool,
            tool_input=seen.tool_input,
            prompt=seen.prompt or None,
            payload=payload,
            action=use.action if use else None,
            command=use.command if use else "",
            paths=use.paths() if use else [],
            cwd=use.cwd if use else seen.cwd or "",
            output=use.output(seen.output) if use else "",
        )
        is_gate = kind in ("before-tool", "prompt")
        seconds = self._event.seconds * _MARGIN
        on_denial = self._refuse if is_gate else lambda _: None
        outcome = handling.run(ledger, self._host.name, event, seconds, on_denial)
        if not self.is_final:
            self._weigh(kind, outcome, is_gate)

    def _weigh(self, kind: EventKind, outcome: Outcome, is_gate: bool) -> None:
        decision, contexts = outcome.decision, outcome.contexts
        if decision and is_gate:
            part = self._gate(outcome)
            if part:
                self._response.add(part)
                self.is_gated = True
            elif self._refuse(outcome):
                return
        if decision and not self.is_gated:
            if kind in ("stop", "subagent-stop") and "continue" in self._event.for_handlers:
                self.go_on = decision.text
            else:
                # It is too late to refuse, or the host cannot. The model can still be told.
                contexts = [*contexts, decision.text]
                if is_gate or "context" not in self._event.for_handlers:
                    self._complain(f"{decision.verdict} has no effect")
        self.words = self._fitted(contexts)

    def _gate(self, outcome: Outcome) -> Json | None:
        """An ask or a rewrite, if the host can carry it."""
        decision, shapes = outcome.decision, self._event.for_handlers
        assert decision
        if decision.verdict == "ask" and "ask" in shapes:
            return shapes["ask"](self._name, decision.text)
        if decision.verdict == "rewrite" and "rewrite" in shapes and self._use:
            changed = self._use.with_command(decision.text)
            return shapes["rewrite"](self._name, changed) if changed else None
        return None

    def _refuse(self, outcome: Outcome) -> bool:
        """Deny at once. That is also what becomes of an ask or a rewrite that the host lacks."""
        decision, shape = outcome.decision, self._event.for_handlers.get("deny")
        if decision is None or shape is None:
            return False
        reason = {
            "ask": f"This needs the user's approval, so ask them first: {decision.text}",
            # Words follow the command, since a host may trim a last full stop, as of `git add .`.
            "rewrite": f"Run this command instead: {decision.text}\nThe original was not run.",
        }.get(decision.verdict, decision.text)
        self._response.add(shape(self._name, "\n\n".join([reason, *outcome.contexts])))
        self._response.send()
        self.is_final = True
        return True

    def _fitted(self, contexts: list[str]) -> str:
        words, cap = _storable("\n\n".join(filter(None, contexts))), self._event.cap
        if words and "context" not in self._event.for_handlers:
            self._complain("context has no effect")
            return ""
        if cap.measure(words) > cap.size:
            self._complain(f"context was cut to {cap.size:,}, the most that is taken")
            return _cut(words, cap)
        return words

    def _complain(self, fault: str) -> None:
        error = TellwireError(f"{fault} at {self._name} on this host")
        faults.log(self._host.plugin.name, self._host.name, "a handler's decision", error)


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _cut(text: str, cap: Cap) -> str:
    text = text[: cap.size]
    while (excess := cap.measure(text) - cap.size) > 0:
        text = text[: -max(excess // 4, 1)]
    return text
