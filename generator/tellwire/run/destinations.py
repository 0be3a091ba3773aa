"""Where a run's reports go. Nothing is opened until there is something to report."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from tellwire.core.model import places
from tellwire.core.model.callers import Caller
from tellwire.core.operations import emitting, posting, whereabouts, withdrawing
from tellwire.core.rules.drafts import Draft, digest
from tellwire.project import session

if TYPE_CHECKING:
    from tellwire.relay.sending import Sender

SOURCE = "run"


class ThisMachine:
    def __init__(self, to: Sequence[str], plugin: str | None) -> None:
        self._to = to
        self._plugin = plugin

    def post(self, draft: Draft) -> None:
        ledger, audience = session.open_ledger(self._plugin), self._to
        if not audience:
            with ledger.reading():
                agent = whereabouts.shell_owner(ledger)
            audience = [f"conversation:{agent.conversation}" if agent else "workspace=."]
            # One that is at work gets the output from its shell. An idle one left this running.
            if draft.replace and agent and agent.busy:
                draft.actionable = False
        poster = Caller(host="cli", directory=whereabouts.home_of(ledger, places.here()))
        posting.post(ledger, poster, draft, audience, places.here())

    def clear(self, template: str) -> None:
        ledger = session.open_ledger(self._plugin)
        withdrawing.withdraw(ledger, template, sources=[SOURCE], directory=places.here(), tell=True)

    def fingerprint(self, typed: str, redacted: str) -> str:
        ledger = session.open_ledger(self._plugin)
        with ledger.reading():
            return emitting.hash_key(ledger, ascii(typed))


class OtherMachines:
    def __init__(self, to: Sequence[str], url: str, project: str | None, actor: str | None) -> None:
        # Now, since the command may check out another.
        branch = places.branch_at(places.locate(places.here()).workspace)
        self._to = to or [f"branch={branch}" if branch else "*"]
        self._route = (url, project, actor)

    @cached_property
    def _sender(self) -> "Sender":
        from tellwire.relay.sending import Sender

        return Sender(*self._route)

    def post(self, draft: Draft) -> None:
        self._sender.post(draft, self._to)

    def clear(self, template: str) -> None:
        self._sender.withdraw(template, SOURCE, self._to, tell=True)

    def fingerprint(self, typed: str, redacted: str) -> str:
        # Machines share no salt, and a bare hash of a password would let it be guessed.
        return digest(redacted)


Destination = ThisMachine | OtherMachines
