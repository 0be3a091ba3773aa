"""Posting the lines of a running command that match a pattern, a few at a time."""

import re
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping

from tellwire.core.rules import block, terminal_text
from tellwire.run import excerpts

_GATHER_S = 0.3
_BETWEEN_POSTS_S = 5
_MOST_LINES = 10
_LONGEST_SHOWN = 300
_LONGEST_SEARCHED = 2000
_BACKLOG_BYTES = 2 * 1024 * 1024
# What came before a line may be what shows that it is a credential.
_CONTEXT_BYTES = 4096
_LONGEST_LINE = 16 * 1024


class _Stream:
    def __init__(self) -> None:
        self.before = b""
        self.unfinished = b""


class Matcher:
    """It works in a thread. Output that comes faster than it can search is skipped, and said so."""

    def __init__(
        self, pattern: re.Pattern[str], post: Callable[[Mapping[str, object], str], None]
    ) -> None:
        self._pattern = pattern
        self._post = post
        self._backlog: deque[tuple[str, bytes]] = deque()
        self._backlog_bytes = self._skipped = self._more = 0
        self._gaps: set[str] = set()
        self._changed = threading.Condition()
        self._is_over = False
        self._streams: dict[str, _Stream] = {}
        self._hits: list[bytes] = []
        self._due = 0.0
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def offer(self, stream: str, chunk: bytes) -> None:
        with self._changed:
            self._backlog.append((stream, chunk))
            self._backlog_bytes += len(chunk)
            while self._backlog_bytes > _BACKLOG_BYTES:
                name, dropped = self._backlog.popleft()
                self._backlog_bytes -= len(dropped)
                self._skipped += len(dropped)
                self._gaps.add(name)
            self._changed.notify()

    def finish(self) -> None:
        with self._changed:
            self._is_over = True
            self._changed.notify()
        self._thread.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                patience = max(self._due - time.monotonic(), 0) if self._hits else None
                self._changed.wait_for(lambda: self._backlog or self._is_over, patience)
                if self._is_over and not self._backlog:
                    break
                name, chunk = self._backlog.popleft() if self._backlog else ("", b"")
                self._backlog_bytes -= len(chunk)
                follows_gap = name in self._gaps
                self._gaps.discard(name)
            if follows_gap:
                # Its first line has lost its start, and so might a credential in it.
                self._streams[name] = _Stream()
                chunk = chunk.partition(b"\n")[2]
            self._search(self._streams.setdefault(name, _Stream()), chunk)
            if self._hits and time.monotonic() >= self._due:
                self._send()
        for stream in self._streams.values():
            self._search(stream, b"\n" if stream.unfinished else b"")
        if self._hits:
            self._send()

    def _search(self, stream: _Stream, chunk: bytes) -> None:
        whole, newline, rest = (stream.unfinished + chunk).rpartition(b"\n")
        # A progress bar may redraw one line for ever.
        stream.unfinished = rest[rest.rfind(b"\r", 0, -1) + 1 :][:_LONGEST_LINE]
        if not newline:
            return
        text = stream.before + whole
        end = len(stream.before) - 1
        for line in whole.split(b"\n"):
            start, end = end + 1, end + 1 + len(line)
            plain = terminal_text.plain(line[:_LONGEST_LINE].decode(errors="replace"))
            drawn = plain.rstrip("\r").rpartition("\r")[2]
            if not self._pattern.search(drawn[:_LONGEST_SEARCHED]):
                continue
            if not self._hits:
                self._due = max(self._due, time.monotonic() + _GATHER_S)
            if len(self._hits) == _MOST_LINES:
                self._more += 1
            else:
                self._hits.append(
                    text[max(start - _CONTEXT_BYTES, 0) : start] + line[:_LONGEST_LINE]
                )
        stream.before = text[-_CONTEXT_BYTES:] + b"\n"

    def _send(self) -> None:
        lines = [block.clip(excerpts.readable(hit)[-1], _LONGEST_SHOWN) for hit in self._hits]
        with self._changed:
            counts = {"more_lines": self._more, "bytes_not_searched": self._skipped}
            self._hits, self._more, self._skipped = [], 0, 0
        params = {"lines": "\n".join(lines), **{name: n for name, n in counts.items() if n}}
        self._post(params, repr(sorted({*map(excerpts.timeless, lines)})))
        self._due = time.monotonic() + _BETWEEN_POSTS_S
