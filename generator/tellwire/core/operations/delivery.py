"""Getting unread notices to a caller: claim them, write the block, then record the attempt."""

from __future__ import annotations

from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import TellwireError
from tellwire.core.model.notices import Content, Row
from tellwire.core.model.units import MIB, SECOND
from tellwire.core.operations import inbox, settling
from tellwire.core.operations.inbox import Channel
from tellwire.core.rules import block, repeats
from tellwire.core.rules.block import DEFAULT_CAP, Cap
from tellwire.core.rules.repeats import Line
from tellwire.core.store.ledger import Ledger

CLAIM_LAPSES = 30 * SECOND
# These bound one block, and so how long it holds the lock. The rest waits for the next.
_MOST_ROWS = 500
_MOST_PICTURE_BYTES = 5 * MIB
_MOST_PICTURES = 20


class Delivery:
    """A claimed block. Write `text`, then `record`; if it could not be written, `release`.

    `pictures` holds (media type, path) in the order that the text names them.
    """

    def __init__(self, ledger: Ledger, caller: Caller, channels: dict[int, str]) -> None:
        self._ledger = ledger
        self._caller = caller
        self._channels = channels
        self._until = 0
        self._lines: list[Line] = []
        self.text = ""
        self.pictures: list[tuple[str, str]] = []
        self.waiting = 0

    @property
    def ids(self) -> list[str]:
        return [row.id for line in self._lines for row in line.rows]

    def record(self) -> None:
        ledger, caller = self._ledger, self._caller
        with ledger.writing():
            for line in self._lines:
                for row in line.rows:
                    ledger.receipt(row.number, caller.label, "attempt", self._channels[row.number])
                    ledger.notices.advance(row.number, "attempted")
                    ledger.readers.unclaim(row.number, caller.label, self._until)
                note_had(ledger, caller, line)
            settling.upkeep(ledger)
        settling.tidy(ledger)

    def release(self) -> None:
        with self._ledger.writing():
            for line in self._lines:
                for row in line.rows:
                    self._ledger.readers.unclaim(row.number, self._caller.label, self._until)
            self._note("released")

    def _note(self, change: str) -> None:
        ledger = self._ledger
        ledger.journal.add(ledger.now(), change, caller=self._caller.label, notices=self.ids)

    def _claim(self, rows: list[Row], cap: Cap, inline_pictures: bool) -> None:
        ledger, caller = self._ledger, self._caller
        with ledger.writing():
            now = ledger.now()
            self._until = now + CLAIM_LAPSES
            # A row may have been taken, withdrawn or added to since it was looked at.
            counts = {row.number: row.count for row in rows[:_MOST_ROWS]}
            fresh = ledger.notices.still_unread(caller, list(counts), now)
            if ledger.plugin.extension:
                fresh = [row for row in fresh if row.count == counts[row.number]]
            lines = [line for line in inbox.arrange(ledger, caller, fresh) if line.is_due(now)]
            self.waiting = len(rows) - len(counts) + sum(len(line.rows) for line in lines)
            self._fill(lines, cap, inline_pictures, now)
            for line in self._lines:
                for row in line.rows:
                    ledger.readers.claim(row.number, caller.label, self._until)
                    ledger.notices.update(row.number, sealed=True)
            if self._lines:
                self._note("claimed")

    def _fill(self, lines: list[Line], cap: Cap, inline_pictures: bool, now: int) -> None:
        def room(waiting: int) -> int:
            return cap.size - cap.measure(block.frame([], waiting))

        texts: list[str] = []
        used = picture_bytes = 0
        for line in lines:
            content = content_of(self._ledger, line)
            pictures, names = self._pictures(line, content, inline_pictures)
            text = whole = block.render(line, content, names, now)
            waiting = self.waiting - len(line.rows)
            overflow = f"overflow-{self._until}.txt"
            if cap.measure(whole) >= room(waiting):
                path = self._ledger.files.path(line.row.number, overflow)
                text = block.render_overflow(line, content, path, now)
            used += cap.measure(text) + 1
            picture_bytes += content.picture_bytes if inline_pictures else 0
            too_many_pictures = picture_bytes > _MOST_PICTURE_BYTES or (
                inline_pictures and len(self.pictures) + len(pictures) > _MOST_PICTURES
            )
            if texts and (used > room(waiting) or too_many_pictures):
                break
            if used > room(waiting):
                raise TellwireError(f"a cap of {cap.size} has no room to name an overflow file")
            if text is not whole:
                self._ledger.files.write(
                    line.row.number, overflow, block.frame([whole], 0).encode()
                )
            texts.append(text)
            self._lines.append(line)
            self.pictures += pictures
            self.waiting = waiting
        self.text = block.frame(texts, self.waiting)

    def _pictures(
        self, line: Line, content: Content, inline: bool
    ) -> tuple[list[tuple[str, str]], dict[str, list[str]]]:
        # The rows of one line repeat one notice, so several may hold a copy of the same file.
        holders = {
            entry["file"]: row.number
            for row in (line.rows if content.pictures else ())
            for entries in self._ledger.notices.content(row).pictures.values()
            for entry in entries
        }
        pictures: list[tuple[str, str]] = []
        names: dict[str, list[str]] = {}
        for name, entries in content.pictures.items():
            for entry in entries:
                path = self._ledger.files.path(holders[entry["file"]], entry["file"])
                pictures.append((entry["mimeType"], path))
                where = len(self.pictures) + len(pictures) if inline else block.quote(path)
                names.setdefault(name, []).append(f"(picture {where})")
        return pictures, names


def claim(
    ledger: Ledger,
    caller: Caller,
    channel: Channel,
    cap: Cap = DEFAULT_CAP,
    *,
    inline_pictures: bool = False,
    own_only: bool = False,
) -> Delivery | None:
    """The caller's unread block on one channel, or None. `own_only` keeps to its own posts."""
    key = caller.require_key()
    rows = [row for row in inbox.due(ledger, caller) if not own_only or row.publisher_key == key]
    routes = [(row, channel.name) for row in inbox.admitted(ledger, caller, rows, channel)]
    return claim_routed(ledger, caller, routes, cap, inline_pictures)


def claim_routed(
    ledger: Ledger, caller: Caller, routes: list[tuple[Row, str]], cap: Cap, inline_pictures: bool
) -> Delivery | None:
    """One block of admitted rows, most urgent first, each with its channel."""
    if not routes:
        return None
    delivery = Delivery(ledger, caller, {row.number: channel for row, channel in routes})
    delivery._claim([row for row, _ in routes], cap, inline_pictures)
    return delivery if delivery.ids else None


def note_had(ledger: Ledger, caller: Caller, line: Line) -> None:
    """Inside a write: the caller is no longer owed the rows, and has heard any warning."""
    for row in line.rows:
        settling.pay(ledger, row, caller)
    # After a withdrawal the next post is news, even if this line was already on its way.
    if line.row.severity != "info" and ledger.notices.state(line.row.number) != "withdrawn":
        heard = ledger.readers.heard(caller.label, line.row.hashed_key)
        ledger.readers.hear(caller.label, line.row.hashed_key, repeats.after_hearing(line, heard))


def content_of(ledger: Ledger, line: Line) -> Content:
    content = ledger.notices.content(line.row)
    for row in line.rows[1:]:
        from tellwire.core.rules.collapse import fold

        content = fold(content, ledger.notices.content(row))
    return content
