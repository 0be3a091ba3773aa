"""A block sent with a prompt is lost if another hook blocks that prompt. Then it comes again."""

from __future__ import annotations

import os

from tellwire.core.model.agents import RosterEntry
from tellwire.core.model.notices import Row
from tellwire.core.model.places import as_bytes
from tellwire.core.model.units import MIB
from tellwire.core.operations import receipts
from tellwire.core.rules import repeats
from tellwire.core.store.ledger import Ledger

# The block is looked for this far on either side of where the transcript ended when it was sent.
_BEHIND, _AHEAD = MIB // 16, 4 * MIB


def expect(agent: RosterEntry, transcript: str, rows: list[Row]) -> None:
    path = as_bytes(transcript)
    length = os.path.getsize(path) if os.path.isfile(path) else 0
    agent.details.unconfirmed = [transcript, length, [row.number for row in rows]]


def resolve(ledger: Ledger, agent: RosterEntry, *, turn_began: bool) -> None:
    """Inside a write, at an agent's next event. The caller saves the entry."""
    if agent.details.unconfirmed is None:
        return
    (transcript, length, numbers), caller = agent.details.unconfirmed, agent.caller
    agent.details.unconfirmed = None
    rows = [row for number in numbers if (row := ledger.notices.get(number, caller))]
    if rows and (turn_began or _holds(transcript, length, rows[0])):
        for line in repeats.arrange(rows, ledger.readers.heard_of(caller.label, rows)):
            receipts.note_had(ledger, caller, line)
        return
    for row in rows:
        ledger.readers.remove_receipt(row.number, caller.label, "attempt", None)
        ledger.notices.retreat(row.number)
        ledger.journal.add(ledger.now(), "missed", notice=row.id, caller=caller.label)


def _holds(transcript: str, length: int, row: Row) -> bool:
    path = as_bytes(transcript)
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        file.seek(max(length - _BEHIND, 0))
        return f"- {row.id} {row.severity} ".encode() in file.read(_AHEAD)
