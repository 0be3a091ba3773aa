"""A stored notice. Posts that differ only in params share one, which is called a row."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tellwire.core.model.kinds import (
        ChannelName,
        Origin,
        ReceiptKind,
        Sensitivity,
        Severity,
        State,
    )


# One entry of an audience: the facts that a caller must all have.
Recipient = dict[str, str]

REDACTED = "[REDACTED]"


def notice_id(number: int) -> str:
    return f"n{number}"


class Row:
    """A stored notice without its text, which can be large and is loaded only to be shown."""

    def __init__(self, columns: tuple[Any, ...]) -> None:
        self.number: int = columns[0]
        self.hashed_key: str = columns[1]
        self.family: str = columns[2]  # shared by posts that differ only in params
        self.severity: Severity = columns[3]
        self.sensitivity: Sensitivity = columns[4]
        self.actionable = bool(columns[5])
        self.state: State = columns[6]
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

    def has(self, kind: ReceiptKind, channel: ChannelName | None = None) -> bool:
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
        origin: Origin,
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
