"""Searching output in a process of its own, so that no pattern and no ledger can slow it down."""

import multiprocessing
import os
import sys
import threading
from collections import deque
from contextlib import suppress
from multiprocessing.connection import Connection

from tellwire.run.matches import Matcher

_BACKLOG_BYTES = 4 * 1024 * 1024
_LAST_POST_S = 5


class Searcher:
    """Make it before any thread, since it forks. What it cannot keep up with is skipped."""

    def __init__(self, matcher: Matcher) -> None:
        self._backlog: deque[tuple[str, bytes]] = deque()
        self._backlog_bytes = 0
        self._skipped: dict[str, int] = {}
        self._changed = threading.Condition()
        self._is_over = False
        outlet, self._inlet = multiprocessing.Pipe(duplex=False)
        self._process = multiprocessing.get_context("fork").Process(
            target=_search, args=(matcher, outlet, self._inlet), daemon=True
        )
        self._process.start()
        outlet.close()
        threading.Thread(target=self._feed, daemon=True).start()

    def offer(self, stream: str, chunk: bytes) -> None:
        with self._changed:
            self._backlog.append((stream, chunk))
            self._backlog_bytes += len(chunk)
            while self._backlog_bytes > _BACKLOG_BYTES:
                name, dropped = self._take()
                self._skipped[name] = self._skipped.get(name, 0) + len(dropped)
            self._changed.notify()

    def finish(self) -> bool:
        """Let it post what is left. True if a post has failed."""
        with self._changed:
            self._is_over = True
            self._changed.notify()
        self._process.join(_LAST_POST_S)
        self._process.kill()
        return self._process.exitcode == 1

    def _take(self) -> tuple[str, bytes]:
        name, chunk = self._backlog.popleft()
        self._backlog_bytes -= len(chunk)
        return name, chunk

    def _feed(self) -> None:
        with self._inlet, suppress(OSError):
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._backlog or self._is_over)
                    if not self._backlog:
                        return
                    name, chunk = self._take()
                    skipped = self._skipped.pop(name, 0)
                self._inlet.send((name, chunk, skipped))


def _search(matcher: Matcher, outlet: Connection, inlet: Connection) -> None:
    inlet.close()
    # Out of Ctrl-C's reach. It ends when its input does.
    os.setsid()
    with suppress(EOFError, OSError):
        while True:
            if outlet.poll(matcher.patience_s):
                matcher.take(*outlet.recv())
            matcher.post_if_due()
    matcher.finish()
    sys.exit(matcher.has_failed)
