"""Posting a notice, and taking it back."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from tellwire.core.model.callers import Caller, locate
from tellwire.core.model.errors import NoticeError
from tellwire.core.model.notices import Content, Recipient, Row, notice_id
from tellwire.core.model.units import MINUTE
from tellwire.core.operations import authorizing, receipts, retention, roster, waiting
from tellwire.core.operations.audience import resolve
from tellwire.core.rules import collapse, drafts, matching
from tellwire.core.rules.drafts import Draft
from tellwire.core.store.ledger import Ledger

MOST_OPEN_ROWS = 10_000
NEWCOMER_WINDOW = 10 * MINUTE
HASHED_KEY_PREFIX = "hashed:"


def post(
    ledger: Ledger,
    poster: Caller,
    draft: Draft,
    audience: Sequence[str] | str | None = None,
    directory: str | None = None,
) -> dict[str, Any]:
    """Store a notice. `directory` is where the poster works, if that is not its workspace."""
    directory = directory or poster.workspace
    with ledger.reading():
        addressed = resolve(ledger, audience, poster, directory)
        absent = _absent(ledger, addressed)
    emission = _Emission(ledger, poster, draft, list(addressed.values()), directory)
    if not authorizing.allows(
        ledger,
        "publish",
        poster,
        draft.content,
        id=None,
        severity=draft.severity,
        sensitivity=draft.sensitivity,
        actionable=emission.actionable,
        audience=emission.audience,
        publisher=poster.axes(),
    ):
        raise NoticeError("this plugin's authorizer refused the post")
    with ledger.writing():
        row = emission.store()
    return {
        "id": row.id,
        "state": row.state,
        "count": row.count,
        "audience": list(addressed),
        "absent": absent,
        "actionable": row.actionable,
    }


def withdraw(
    ledger: Ledger, template: str, *, source: str, origin: str = "user", directory: str | None
) -> int:
    """Withdraw a source's open rows in a workspace, and say how many emissions they held."""
    keys = drafts.stored_keys(origin, source, template)
    emissions = 0
    retention.catch_up(ledger)
    with ledger.writing():
        for key in keys:
            hashed_key = hash_key(ledger, key)
            for row in ledger.notices.open_under(_workspace(directory), hashed_key):
                retention.settle(ledger, row, "withdrawn")
                emissions += row.count
            ledger.readers.forget_heard(hashed_key)
        retention.upkeep(ledger)
    return emissions


def hash_key(ledger: Ledger, key: str) -> str:
    """Inside a transaction. Salted, so that a secret row's key cannot be found by guessing."""
    return HASHED_KEY_PREFIX + drafts.digest(ledger.journal.fact("salt"), key)


class _Emission:
    """One post, on its way into a new row or into one that nobody has read."""

    def __init__(
        self,
        ledger: Ledger,
        poster: Caller,
        draft: Draft,
        audience: list[Recipient],
        directory: str | None,
    ) -> None:
        self._ledger = ledger
        self._poster = poster
        self._draft = draft
        self._workspace = _workspace(directory)
        self.audience = sorted(audience, key=matching.address)
        hosts = {recipient["host"] for recipient in audience if "host" in recipient}
        self._silent = {host for host in hosts if host in ledger.plugin.silent_hosts}
        is_broadcast = any("project" in recipient for recipient in audience)
        self.actionable = not is_broadcast if draft.actionable is None else draft.actionable
        content = draft.content
        self._signature = drafts.digest(draft.severity, content.params, content.pictures)
        self._family = drafts.digest(
            [content.key, content.location, self._workspace, poster.axes(), self.audience],
            [draft.severity, draft.sensitivity, self.actionable, draft.ttl_ms],
        )

    def store(self) -> Row:
        ledger, draft = self._ledger, self._draft
        while retention.upkeep(ledger):
            pass
        now = ledger.now()
        hashed_key = hash_key(ledger, draft.content.key)
        expires = now + (draft.ttl_ms or retention.policy_of(ledger).open_ms)
        covers_many = not all(map(matching.names_one, self.audience))
        times = {
            "last_ms": now,
            "expires_ms": expires,
            "closes_ms": expires,
            "lingers_ms": now + (draft.ttl_ms or NEWCOMER_WINDOW) if covers_many else 0,
        }
        number = self._collapse(hashed_key, times) or self._insert(hashed_key, times)
        for name, data in draft.files.items():
            ledger.files.write(number, name, data)
        ledger.journal.add(now, "posted", notice=notice_id(number))
        for muter in ledger.readers.muters(hashed_key):
            if matching.admits(self.audience, muter):
                ledger.readers.count_muted(muter, hashed_key, now)
        awaited = self._awaited(number)
        if awaited:
            ledger.notices.wait_for(number, awaited)
            ledger.mark_open()
        else:
            retention.settle(ledger, self._row(number), "unavailable")
        return self._row(number)

    def _collapse(self, hashed_key: str, times: dict[str, int]) -> int | None:
        notices = self._ledger.notices
        row = notices.collapsible(self._workspace, hashed_key, self._family, times["last_ms"])
        if row is None:
            return None
        content = collapse.fold(notices.content(row), self._draft.content)
        if not _fits_one_row(content):
            return None
        signatures = json.dumps(collapse.count_signature(row.signatures, self._signature))
        notices.update(row.number, content, count=row.count + 1, signatures=signatures, **times)
        return row.number

    def _insert(self, hashed_key: str, times: dict[str, int]) -> int:
        if self._ledger.notices.count_open(self._workspace) >= MOST_OPEN_ROWS:
            raise NoticeError(
                f"this workspace has {MOST_OPEN_ROWS:,} open notices, which is the limit; "
                "withdraw some, or put what varies in params so that posts collapse"
            )
        return self._ledger.notices.insert(
            self.audience,
            self._draft.content,
            hashed_key=hashed_key,
            family=self._family,
            workspace=self._workspace,
            severity=self._draft.severity,
            sensitivity=self._draft.sensitivity,
            actionable=self.actionable,
            state="pending",
            count=1,
            first_ms=times["last_ms"],
            publisher_key=self._poster.key,
            publisher=json.dumps(self._poster.axes()),
            signatures=json.dumps({self._signature: 1}),
            **times,
        )

    def _awaited(self, number: int) -> list[str]:
        keys, groups = [], []
        for index, recipient in enumerate(self.audience):
            if recipient.get("host") in self._silent:
                label = matching.describe(recipient)
                receipts.give(self._ledger, number, label, "withheld", reason="no channel")
                continue
            keys.append(waiting.entry_key(index))
            if not matching.names_one(recipient):
                groups.append(recipient)
        if groups:
            live = roster.live_callers(self._ledger)
            keys += [caller.label for caller in live if matching.admits(groups, caller)]
        return keys

    def _row(self, number: int) -> Row:
        row = self._ledger.notices.get(number)
        assert row is not None
        return row


def _absent(ledger: Ledger, addressed: dict[str, Recipient]) -> list[str]:
    """The entries that no live agent matches now: a typo, an ended session, or one yet to start."""
    checked = {
        label: recipient
        for label, recipient in addressed.items()
        # The roster knows no HTTP clients or nameless servers.
        if recipient.keys().isdisjoint(("project", "actor", "process"))
    }
    live = roster.live_callers(ledger) if checked else []
    return [
        label
        for label, recipient in checked.items()
        if not any(matching.matches(recipient, caller) for caller in live)
    ]


def _fits_one_row(content: Content) -> bool:
    # A picture is never pushed out: its post starts a new row instead.
    return (
        drafts.text_bytes(content) <= drafts.MOST_TEXT_BYTES
        and content.picture_bytes <= drafts.MOST_PICTURE_BYTES
        and content.omitted.keys().isdisjoint(content.pictures)
    )


def _workspace(directory: str | None) -> str:
    # Escaped, since a path need not be valid Unicode.
    return ascii(locate(directory)[0]) if directory else ""
