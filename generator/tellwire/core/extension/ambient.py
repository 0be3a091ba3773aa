"""The ledger and caller that an author's tool or handler is running as."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from tellwire.core.model.callers import Caller
    from tellwire.core.store.ledger import Ledger


class Running:
    """While `is_deciding`, a fault of the ledger must not stop the code that is running."""

    def __init__(self, ledger: Ledger, caller: Callable[[], Caller], is_deciding: bool) -> None:
        self.ledger = ledger
        self.caller = caller
        self.is_deciding = is_deciding


current: ContextVar[Running | None] = ContextVar("tellwire", default=None)
# In a bundle's process: its ledger, for author's code that runs outside any tool or handler.
bundle_ledger: Ledger | None = None


@contextmanager
def running_as(
    ledger: Ledger, caller: Callable[[], Caller], *, is_deciding: bool = False
) -> Iterator[None]:
    token = current.set(Running(ledger, caller, is_deciding))
    try:
        yield
    finally:
        current.reset(token)


def ledger() -> Ledger | None:
    running = current.get()
    return running.ledger if running else bundle_ledger
