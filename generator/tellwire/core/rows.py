"""The ledger's records as objects, and what a channel's ceiling lets through."""

from __future__ import annotations

import json

from tellwire.core.callers import Caller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tellwire.core.recipients import Recipient

SEVERITIES = ("info", "warn", "error")
SENSITIVITIES = ("public", "internal", "secret")
REDACTED = "[REDACTED]"


def within(sensitivity: str, ceiling: str) -> bool:
    return SENSITIVITIES.index(sensitivity) <= SENSITIVITIES.index(ceiling)


def notice_id(number: int) -> str:
    return f"n{number}"


class Row:
    """A stored notice without its text, which can be large and is loaded only to be shown."""

    def __init__(self, columns: tuple[Any, ...]) -> None:
        self.number: int = columns[0]
        self.hashed_key: str = columns[1]
        self.family: str = columns[2]  # shared by posts that differ only in params
        self.severity: str = columns[3]
        self.sensitivity: str = columns[4]
        self.actionable = bool(columns[5])
        self.state: str = columns[6]
        self.count: int = columns[7]
        self.first_ms: int = columns[8]
        self.last_ms: int = columns[9]
        self.expires_ms: int = columns[10]
        self.is_open = bool(columns[11])
        self.publisher_key: str | None = columns[12]
        self._publisher, self._audience, self._signatures = columns[13:16]
        # The receipts that the caller who asked already has, as kind:channel.
        self.marks: list[str] = (columns[16] or "").split(",")

    @property
    def id(self) -> str:
        return notice_id(self.number)

    @property
    def publisher(self) -> dict[str, str]:
        axes: dict[str, str] = json.loads(self._publisher)
        return axes

    @property
    def audience(self) -> list[Recipient]:
        entries: list[Recipient] = json.loads(self._audience)
        return entries

    @property
    def signatures(self) -> dict[str, int]:
        """How many emissions had each set of params, by digest."""
        counts: dict[str, int] = json.loads(self._signatures)
        return counts

    def has(self, kind: str, channel: str | None = None) -> bool:
        if channel:
            return f"{kind}:{channel}" in self.marks
        return any(mark.startswith(f"{kind}:") for mark in self.marks)


class Content:
    """What a row says. `params` holds each name's distinct values, oldest first.

    `pictures` maps a name to its files, each `{"file", "mimeType", "bytes"}`. `omitted` counts, per
    name, the older values that the bound pushed out.
    """

    def __init__(
        self,
        origin: str,
        source: str,
        template: str,
        location: str | None,
        params: dict[str, list[Any]],
        pictures: dict[str, list[dict[str, Any]]],
        omitted: dict[str, int],
    ) -> None:
        self.origin = origin
        self.source = source
        self.template = template
        self.location = location
        self.params = params
        self.pictures = pictures
        self.omitted = omitted

    @property
    def key(self) -> str:
        return f"{self.origin}:{self.source}:{self.template}"

    @property
    def picture_bytes(self) -> int:
        return sum(picture["bytes"] for files in self.pictures.values() for picture in files)

    def placeholder(self) -> Content:
        return Content(self.origin, REDACTED, REDACTED, None, {}, {}, {})


class Agent:
    """A conversation on the roster."""

    def __init__(self, columns: tuple[Any, ...]) -> None:
        self.caller = Caller.restore(json.loads(columns[0]))
        self.name: str = columns[1]
        self.parent: str | None = columns[2]
        self.seen_ms: int = columns[3]
        self.ended_ms: int | None = columns[4]
        self.busy = bool(columns[5])
        # Subagents now running whose events cannot be told from this agent's own.
        self.lookalikes: int = columns[6]
        # When each turn that a notice started began, since a person last spoke.
        self.nudges: list[int] = json.loads(columns[7])
        self.started_ms: int = columns[8]

    @classmethod
    def new(cls, name: str, now: int) -> Agent:
        return cls(("{}", name, None, 0, None, False, 0, "[]", now))

    def snapshot(self) -> dict[str, object]:
        return {**vars(self), "caller": self.caller.facts()}
