"""The ledger and caller that an author's tool or handler is running as."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tellwire.core.model.callers import Caller
from tellwire.core.store.ledger import Ledger

current: ContextVar[tuple[Ledger, Caller] | None] = ContextVar("tellwire", default=None)
# In a bundle's process: its ledger, for author's code that runs outside any tool or handler.
bundle_ledger: Ledger | None = None


@contextmanager
def running_as(ledger: Ledger, caller: Caller) -> Iterator[None]:
    token = current.set((ledger, caller))
    try:
        yield
    finally:
        current.reset(token)
