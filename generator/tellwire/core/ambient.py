"""The ledger and caller that an author's tool or handler is running as."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tellwire.core.callers import Caller
from tellwire.core.ledger import Ledger

current: ContextVar[tuple[Ledger, Caller] | None] = ContextVar("tellwire", default=None)


@contextmanager
def running_as(ledger: Ledger, caller: Caller) -> Iterator[None]:
    token = current.set((ledger, caller))
    try:
        yield
    finally:
        current.reset(token)
