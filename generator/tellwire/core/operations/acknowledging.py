"""What a recipient can do about a notice: acknowledge it, or mute its key."""

from __future__ import annotations

import re

from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import NoticeError
from tellwire.core.model.kinds import within
from tellwire.core.model.notices import Row
from tellwire.core.operations import authorizing, delivery, inbox, settling
from tellwire.core.operations.posting import HASHED_KEY_PREFIX, hash_key
from tellwire.core.rules import drafts, matching
from tellwire.core.store.ledger import Ledger

_ID = re.compile("n[0-9]{1,18}")


def acknowledge(ledger: Ledger, caller: Caller, notice_id: str, ceiling: str) -> dict[str, str]:
    key = caller.require_key()
    if not _ID.fullmatch(notice_id.strip()):
        raise NoticeError("that is not a notice id; an id looks like n12")
    settling.catch_up(ledger)
    with ledger.reading():
        row = _addressed_row(ledger, caller, notice_id.strip())
    if not authorizing.allowed(ledger, "acknowledge", caller, [row]):
        raise NoticeError(f"this plugin's authorizer refused the acknowledgement of {row.id}")
    if row.state in ("expired", "unavailable", "withdrawn"):
        raise NoticeError(f"notice {row.id} is {row.state}, so there is nothing to acknowledge")
    is_unread = not (row.has("attempt") or row.has("acknowledgement"))
    if is_unread and not within(row.sensitivity, ceiling):
        raise NoticeError(f"notice {row.id} has not reached you yet, and cannot be shown here")
    with ledger.writing():
        if ledger.receipt(row.number, key, "acknowledgement"):
            if is_unread:
                delivery.note_had(ledger, caller, inbox.arrange(ledger, caller, [row])[0])
            ledger.notices.advance(row.number, "acknowledged")
        settling.upkeep(ledger)
    settling.tidy(ledger)
    return {"acknowledged": row.id}


def suppress(ledger: Ledger, caller: Caller, key: str, ceiling: str) -> dict[str, str]:
    """Mute a key for this caller alone. A hashed key, or a notice's id, may stand for it."""
    reader = caller.require_key()
    hashed_key, shown = _meant(ledger, caller, key, ceiling)
    with ledger.writing():
        ledger.readers.mute(caller, hashed_key, shown, ledger.now())
        ledger.journal.add(ledger.now(), "suppressed", caller=reader, key=hashed_key)
    return {"suppressed": shown}


def unsuppress(ledger: Ledger, caller: Caller, key: str, ceiling: str) -> dict[str, str]:
    reader = caller.require_key()
    wanted, shown = _meant(ledger, caller, key, ceiling)
    with ledger.writing():
        for _, hashed_key, shown_key, _ in ledger.readers.mutes(reader):
            if hashed_key == wanted or shown_key == key:
                ledger.readers.unmute(reader, hashed_key)
                ledger.journal.add(ledger.now(), "unsuppressed", caller=reader, key=hashed_key)
    return {"unsuppressed": shown}


def _meant(ledger: Ledger, caller: Caller, key: str, ceiling: str) -> tuple[str, str]:
    """The hashed key that a caller means, and how to show it."""
    if re.fullmatch(HASHED_KEY_PREFIX + "[0-9a-f]{24}", key):
        return key, key
    if _ID.fullmatch(key):
        with ledger.reading():
            row = _addressed_row(ledger, caller, key)
            plain = ledger.notices.content(row).key
        is_shown = within(row.sensitivity, ceiling) and authorizing.allowed(
            ledger, "read", caller, [row]
        )
        return row.hashed_key, drafts.shown_key(plain) if is_shown else row.hashed_key
    if not re.match(r"(user|agent):.+:.", key, re.DOTALL):
        raise NoticeError("that is not a key; give a notice's id, or origin:source:template")
    shown = drafts.shown_key(key)
    with ledger.reading():
        return hash_key(ledger, key), shown


def _addressed_row(ledger: Ledger, caller: Caller, notice_id: str) -> Row:
    row = ledger.notices.get(int(notice_id[1:]), caller)
    # Another caller's notice gets the same answer as one that does not exist.
    if row is None or not matching.admits(row.audience, caller):
        raise NoticeError(f"no notice {notice_id} is addressed to you")
    return row
