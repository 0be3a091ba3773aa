"""Telling agents how a command went. Nothing that goes wrong here reaches the command."""

import os
import shlex
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from tellwire.core.model import places
from tellwire.core.model.callers import Caller
from tellwire.core.operations import emitting, posting, whereabouts, withdrawing
from tellwire.core.rules import block
from tellwire.core.rules.drafts import Draft
from tellwire.core.rules.redaction import redact
from tellwire.core.store.ledger import Ledger
from tellwire.project import session
from tellwire.run import command as running

SOURCE = "run"
_LONGEST_LABEL = 200


class Reporter:
    def __init__(
        self, command: Sequence[str], name: str | None, to: Sequence[str], plugin: str | None
    ) -> None:
        self._command = command
        self._name = name
        self._to = to
        self._plugin = plugin
        self.has_complained = False

    def ended(self, outcome: running.Outcome) -> None:
        if outcome.was_interrupted:
            return
        with self._sparing_the_command():
            ledger = session.open_ledger(self._plugin)
            template = f"{self._label(ledger)} failed"
            if outcome.status == 0:
                withdrawing.withdraw(
                    ledger, template, sources=[SOURCE], directory=places.here(), tell=True
                )
                return
            from tellwire.run import excerpts

            shown, likeness = excerpts.of_failure(outcome.ends)
            status = _status(outcome.status)
            self._post(ledger, template, status | shown, f"{status}{likeness}", is_failure=True)

    def matched(self, params: Mapping[str, object], likeness: str) -> bool:
        with self._sparing_the_command():
            ledger = session.open_ledger(self._plugin)
            template = f"{self._label(ledger)} printed matching lines"
            self._post(ledger, template, params, likeness, is_failure=False)
        return not self.has_complained

    def _post(
        self,
        ledger: Ledger,
        template: str,
        params: Mapping[str, object],
        likeness: str,
        is_failure: bool,
    ) -> None:
        audience, is_news = self._to, True
        if not audience:
            with ledger.reading():
                agent = whereabouts.shell_owner(ledger)
            audience = [f"conversation:{agent.conversation}" if agent else "workspace=."]
            # One that is at work gets the output from its shell. An idle one left this running.
            is_news = not (is_failure and agent and agent.busy)
        draft = Draft(
            template,
            params,
            source=SOURCE,
            severity="error",
            actionable=None if is_news else False,
            replace=is_failure,
            likeness=likeness,
        )
        poster = Caller(host="cli", directory=whereabouts.home_of(ledger, places.here()))
        posting.post(ledger, poster, draft, audience, places.here())

    def _label(self, ledger: Ledger) -> str:
        """What the notices call this command. Commands with one label clear each other."""
        if self._name:
            return block.clip(redact(self._name), _LONGEST_LABEL)
        here = places.here()
        folder = os.path.relpath(here, places.locate(here).workspace)
        typed = shlex.join(self._command)
        shown = redact(shlex.join(map(redact, self._command)))
        shown = block.clip(block.printable(shown), _LONGEST_LABEL)
        label = f"`{shown}`" if folder == "." else f"`{shown}` in {folder}"
        if shown == typed:
            return label
        # Commands that differ only in what is left out are still two.
        with ledger.reading():
            return f"{label} #{emitting.hash_key(ledger, ascii(typed))[-6:]}"

    @contextmanager
    def _sparing_the_command(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self.has_complained:
                self.has_complained = True
                running.complain(f"agents were not told: {error}")


def _status(status: int) -> dict[str, object]:
    if status > 0:
        return {"exit": status}
    names = {member.value: member.name for member in signal.Signals}
    return {"signal": names.get(-status, -status)}
