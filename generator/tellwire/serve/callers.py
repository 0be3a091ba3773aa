"""Who is making a request."""

from __future__ import annotations

import os
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from tellwire.core.hooks import adapter
from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import LedgerError
from tellwire.core.store import faults
from tellwire.core.store.ledger import Ledger
from tellwire.serve.exchange import Context, exchange_of


@dataclass(frozen=True)
class Call:
    """A request, as a generated server's `identify` sees it. `tool` is empty for a resource."""

    ledger: Ledger
    tool: str
    arguments: Mapping[str, Any]
    meta: Mapping[str, Any]

    def text(self, *paths: str) -> str | None:
        return adapter.text(self.meta, *paths)

    def folder(self, *paths: str) -> str | None:
        """Given as text, in a list, or as an object's key. Of several, none is chosen."""
        found = adapter.value(self.meta, *paths)
        if isinstance(found, dict | list) and len(found) == 1:
            (found,) = found
        return found if isinstance(found, str) and found.startswith("/") else None


Identify = Callable[[Call], Caller | None]


class Callers:
    """`hooks_know_callers` means that a caller whom `identify` cannot name must claim nothing."""

    def __init__(
        self, host: str, workspace: str | None, identify: Identify | None, hooks_know_callers: bool
    ) -> None:
        self.host = host
        self.workspace = workspace
        self._identify = identify
        self._hooks_know_callers = hooks_know_callers
        self._process_name = f"{os.getpid()}-{secrets.token_hex(4)}"
        # Set once a request has been taken for this process's own.
        self.process: Caller | None = None

    def of(self, context: Context, ledger: Ledger) -> Caller:
        """Blocks. The caller has no key if its identity is unknown."""
        exchange = exchange_of(context)
        if exchange.over_http:
            # Only the token counts here: a client could put anyone's conversation in `_meta`.
            if exchange.actor:
                return Caller(host=self.host, directory=self.workspace, actor=exchange.actor)
            return self._this_process()
        params = context.params or {}
        call = Call(
            ledger, params.get("name", ""), params.get("arguments") or {}, params.get("_meta") or {}
        )
        try:
            caller = self._identify(call) if self._identify else None
        except LedgerError as error:
            faults.log(ledger.plugin.name, self.host, "identifying an MCP call", error)
            caller = None
        observed = Caller(host=self.host, directory=self.workspace)
        if caller:
            return Caller.restore({**observed.facts(), **caller.facts()})
        return observed if self._hooks_know_callers else self._this_process()

    def subscriber(self, context: Context, ledger: Ledger) -> Caller:
        """Being told of an update consumes nothing, so each server's own client is told."""
        caller = self.of(context, ledger)
        return caller if caller.key else self._this_process()

    def _this_process(self) -> Caller:
        self.process = Caller(host=self.host, directory=self.workspace, process=self._process_name)
        return self.process
