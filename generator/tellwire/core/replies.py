"""What a recipient can do about a notice: acknowledge it, or mute its key."""

from __future__ import annotations

import re

from tellwire.core import authorizing, delivery, drafts, inbox, recipients, settling
from tellwire.core.callers import Caller
from tellwire.core.errors import NoticeError
from tellwire.core.ledger import Ledger
from tellwire.core.posting import HASHED_KEY_PREFIX, hash_key
from tellwire.core.rows import within


def acknowledge(ledger: Ledger, caller: Caller, notice_id: str, ceiling: str) -> dict[str, str]:
    key = caller.require_key()
    number = re.fullmatch(r"n([0-9]{1,18})", notice_id.strip())
    if number is None:
        raise NoticeError("that is not a notice id; an id looks like n12")
    settling.catch_up(ledger)
    with ledger.reading():
        row = ledger.notices.get(int(number[1]), caller)
    # Another caller's notice gets the same answer as one that does not exist.
    if row is None or not recipients.admits(row.audience, caller):
        raise NoticeError(f"no notice {number[0]} is addressed to you")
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


def suppress(ledger: Ledger, caller: Caller, key: str) -> dict[str, str]:
    """Mute a key, or the hashed key that stands in for a secret one, for this caller alone."""
    caller.require_key()
    shown = _checked(key)
    with ledger.writing():
        hashed_key = _hashed(ledger, key)
        ledger.readers.mute(caller, hashed_key, shown, ledger.now())
        ledger.journal.add(ledger.now(), "suppressed", caller=caller.key, key=hashed_key)
    return {"suppressed": shown}


def unsuppress(ledger: Ledger, caller: Caller, key: str) -> dict[str, str]:
    reader, shown = caller.require_key(), _checked(key)
    with ledger.writing():
        wanted = _hashed(ledger, key)
        for _, hashed_key, shown_key, _ in ledger.readers.mutes(reader):
            if hashed_key == wanted or shown_key == key:
                ledger.readers.unmute(reader, hashed_key)
                ledger.journal.add(ledger.now(), "unsuppressed", caller=reader, key=hashed_key)
    return {"unsuppressed": shown}


def _checked(key: str) -> str:
    if _is_hashed(key):
        return key
    if not re.match(r"(user|agent):.+:.", key, re.DOTALL):
        raise NoticeError("that is not a key; list shows each notice's, as origin:source:template")
    return drafts.shown_key(key)


def _is_hashed(key: str) -> bool:
    return re.fullmatch(HASHED_KEY_PREFIX + "[0-9a-f]{24}", key) is not None


def _hashed(ledger: Ledger, key: str) -> str:
    return key if _is_hashed(key) else hash_key(ledger, key)
