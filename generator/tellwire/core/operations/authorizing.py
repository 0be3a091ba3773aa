"""Asking the author's `authorize(phase, caller, notice)`. No lock is held while it runs."""

from __future__ import annotations

from tellwire.core.model.callers import Caller
from tellwire.core.model.notices import Content, Row
from tellwire.core.operations import settling
from tellwire.core.store.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def has_authorizer(ledger: Ledger) -> bool:
    return _authorizer(ledger) is not None


def allows(ledger: Ledger, phase: str, caller: Caller, content: Content, **facts: object) -> bool:
    """`facts` are the other fields of `tellwire.plugin.Notice`."""
    authorize = _authorizer(ledger)
    if authorize is None:
        return True
    from tellwire.core.extension import loading

    return loading.ask(ledger, authorize, phase, caller, content, facts)


def allowed(ledger: Ledger, phase: str, caller: Caller, rows: list[Row]) -> list[Row]:
    """The rows that the authorizer lets through. A refused delivery is recorded, and is final."""
    if not rows or not has_authorizer(ledger):
        return rows
    passed: list[Row] = []
    refused: list[Row] = []
    for row in rows:
        with ledger.reading():
            if ledger.notices.get(row.number) is None:
                continue
            content = ledger.notices.content(row)
        is_allowed = allows(
            ledger,
            phase,
            caller,
            content,
            id=row.id,
            severity=row.severity,
            sensitivity=row.sensitivity,
            actionable=row.actionable,
            audience=row.audience,
            publisher=row.publisher,
        )
        (passed if is_allowed else refused).append(row)
    if refused and phase == "deliver":
        with ledger.writing():
            for row in refused:
                if ledger.receipt(row.number, caller.label, "withheld", reason="refused"):
                    # Another post under this key must be judged on its own params.
                    ledger.notices.update(row.number, sealed=True)
                    settling.write_off(ledger, row, caller)
            settling.upkeep(ledger)
    return passed


def _authorizer(ledger: Ledger) -> Callable[..., object] | None:
    if ledger.plugin.extension is None:
        return None
    from tellwire.core.extension import loading

    return loading.load(ledger.plugin.extension).authorize
