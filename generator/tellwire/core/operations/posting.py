"""Posting a notice."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from tellwire.core.model.agents import RosterEntry
from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import NoticeError
from tellwire.core.model.notices import (
    ACTIONABLE_UNLESS_BROADCAST,
    Content,
    Recipient,
    Row,
    notice_id,
)
from tellwire.core.model.places import Place, locate
from tellwire.core.model.units import MINUTE
from tellwire.core.operations import (
    authorizing,
    fast_path,
    inbox,
    liveness,
    receipts,
    retention,
    waiting,
    whereabouts,
)
from tellwire.core.operations.audience import resolve
from tellwire.core.rules import collapse, drafts, matching
from tellwire.core.rules.drafts import Draft
from tellwire.core.store.ledger import Ledger

MOST_OPEN_ROWS = 10_000
NEWCOMER_WINDOW = 10 * MINUTE
OWN_SOURCE = "tellwire"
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
        if poster.key is None and (sender := whereabouts.shell_owner(ledger)):
            draft.content.sender = sender.name
        home = whereabouts.places_of(ledger, directory)[0] if directory else None
    recipients = [recipient for _, recipient in addressed]
    emission = _Emission(ledger, poster, draft, recipients, home, directory)
    if not authorizing.allows(
        ledger,
        "publish",
        poster,
        draft.content,
        id=None,
        severity=draft.severity,
        sensitivity=draft.sensitivity,
        actionable=bool(emission.actionable),
        audience=emission.audience,
        publisher=poster.axes(),
    ):
        raise NoticeError("this plugin's authorizer refused the post")
    with ledger.writing():
        while retention.upkeep(ledger):
            pass
        row = emission.store()
    return {
        "id": row.id,
        "state": row.state,
        "count": row.count,
        "audience": [*dict.fromkeys(label for label, _ in addressed)],
        "absent": absent,
        "actionable": row.actionable,
    }


def tell(
    ledger: Ledger,
    caller: Caller,
    template: str,
    params: Mapping[str, object],
    severity: str = "info",
) -> None:
    """Inside a write: a background line of Tellwire's own, for one agent."""
    assert caller.conversation
    draft = Draft(
        template,
        params,
        source=OWN_SOURCE,
        severity=severity,
        sensitivity="public",
        actionable=False,
    )
    _Emission(ledger, Caller(), draft, [{"conversation": caller.conversation}], None, None).store()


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
        home: Place | None,
        directory: str | None,
    ) -> None:
        self._ledger = ledger
        self._poster = poster
        self._draft = draft
        # Escaped, since a path need not be valid Unicode.
        self._workspace = ascii(home.workspace) if home else ""
        self._project = ascii(home.project) if home else ""
        self._posted_in = ascii(locate(directory).workspace) if directory else ""
        # Each actor has a share of its own, so that none can crowd out the rest.
        self._share = self._workspace + (f" {poster.actor}" if poster.actor else "")
        self.audience = sorted(audience, key=matching.address)
        hosts = {recipient["host"] for recipient in audience if "host" in recipient}
        self._silent = {host for host in hosts if host in ledger.plugin.silent_hosts}
        self.actionable = _actionable(draft.actionable, audience)
        content = draft.content
        self._signature = drafts.digest(draft.severity, content.params, content.pictures)
        self._family = drafts.digest(
            [content.key, content.location, self._workspace, poster.axes(), self.audience],
            [draft.severity, draft.sensitivity, self.actionable, draft.ttl_ms],
            *([content.sender] if content.sender else []),
        )

    def store(self) -> Row:
        ledger, draft = self._ledger, self._draft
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
        muters = ledger.readers.muters(hashed_key)
        for muter in muters:
            if matching.admits(self.audience, inbox.as_known(ledger, muter)[0]):
                ledger.readers.count_muted(muter, hashed_key, now)
        agents = [a for a in ledger.agents.not_ended() if matching.admits(self.audience, a.caller)]
        awaited = self._awaited(number, agents)
        if not awaited:
            retention.settle(ledger, self._row(number), "unavailable")
            return self._row(number)
        ledger.notices.wait_for(number, awaited)
        ledger.mark_open()
        row, muting = self._row(number), {muter.key for muter in muters}
        for agent in agents:
            if agent.caller.key not in muting:
                fast_path.announce(ledger, agent, row)
        return row

    def _collapse(self, hashed_key: str, times: dict[str, int]) -> int | None:
        notices = self._ledger.notices
        row = notices.collapsible(hashed_key, self._family, times["last_ms"])
        if row is None:
            return None
        content = collapse.fold(notices.content(row), self._draft.content)
        if not _fits_one_row(content):
            return None
        signatures = json.dumps(collapse.count_signature(row.signatures, self._signature))
        notices.update(row.number, content, count=row.count + 1, signatures=signatures, **times)
        return row.number

    def _insert(self, hashed_key: str, times: dict[str, int]) -> int:
        if self._ledger.notices.count_open(self._share) >= MOST_OPEN_ROWS:
            whose = "this actor" if self._poster.actor else "this workspace"
            raise NoticeError(
                f"{whose} has {MOST_OPEN_ROWS:,} open notices, which is the limit; "
                "withdraw some, or put what varies in params so that posts collapse"
            )
        return self._ledger.notices.insert(
            self.audience,
            self._draft.content,
            hashed_key=hashed_key,
            family=self._family,
            workspace=self._workspace,
            project=self._project,
            posted_in=self._posted_in,
            share=self._share,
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

    def _awaited(self, number: int, agents: list[RosterEntry]) -> list[str]:
        keys, groups = [], []
        for index, recipient in enumerate(self.audience):
            if recipient.get("host") in self._silent:
                label = matching.describe(recipient)
                receipts.give(self._ledger, number, label, "withheld", reason="no channel")
                continue
            keys.append(waiting.entry_key(index))
            if not matching.names_one(recipient):
                groups.append(recipient)
        covered = [agent for agent in agents if matching.admits(groups, agent.caller)]
        return keys + [a.caller.label for a in covered if liveness.is_live(self._ledger, a)]

    def _row(self, number: int) -> Row:
        row = self._ledger.notices.get(number)
        assert row is not None
        return row


def _actionable(stated: bool | None, audience: list[Recipient]) -> int:
    """Unless it is stated, a notice is background for those whom only `*` reaches."""
    if stated is not None:
        return stated
    broadcasts = ["project" in recipient for recipient in audience]
    if any(broadcasts) and not all(broadcasts):
        return ACTIONABLE_UNLESS_BROADCAST
    return not any(broadcasts)


def _absent(ledger: Ledger, addressed: list[tuple[str, Recipient]]) -> list[str]:
    """The entries that no live agent matches now: a typo, an ended session, or one yet to start."""
    checked = {
        label: recipient
        for label, recipient in addressed
        # The roster knows no HTTP clients or nameless servers.
        if recipient.keys().isdisjoint(("project", "actor", "process"))
    }
    live = liveness.live_agents(ledger) if checked else []
    return [
        label
        for label, recipient in checked.items()
        if not any(matching.matches(recipient, agent.caller) for agent in live)
    ]


def _fits_one_row(content: Content) -> bool:
    # A picture is never pushed out: its post starts a new row instead.
    return (
        drafts.text_bytes(content) <= drafts.MOST_TEXT_BYTES
        and content.picture_bytes <= drafts.MOST_PICTURE_BYTES
        and content.omitted.keys().isdisjoint(content.pictures)
    )
