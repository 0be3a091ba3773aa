"""Which connections the HTTP server keeps, so that silent ones cannot use up its descriptors."""

from __future__ import annotations

import asyncio
import resource
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from uvicorn.protocols.http.h11_impl import H11Protocol

# For the head of a request to arrive on a connection.
HEAD_SECONDS = 10
_MOST_DESCRIPTORS = 8192
_BUSY = b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nContent-Length: 0\r\n\r\n"

Peer = tuple[str, int] | None


class Connections:
    """A connection is idle unless a request that was let in is under way on it.

    An idle one is closed after a while, or sooner if a new one needs its place.
    """

    def __init__(self) -> None:
        allowed, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        allowed = _MOST_DESCRIPTORS if allowed < 0 else min(allowed, _MOST_DESCRIPTORS)
        # The other half is for the ledger, the tokens, the tools, and those not yet counted.
        self.most = allowed // 2
        self.accepted_at_once = max(allowed // 32, 1)
        self._open: dict[Peer, asyncio.Transport] = {}
        self._idle: dict[Peer, asyncio.TimerHandle] = {}  # the longest idle first
        self._requests: Counter[str | None] = Counter()

    def protocol(self) -> type[asyncio.Protocol]:
        connections = self

        class Counted(H11Protocol):
            def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
                super().connection_made(transport)
                connections._add(self.client, transport)

            def connection_lost(self, exc: Exception | None) -> None:
                if connections._open.get(self.client) is self.transport:
                    connections._forget(self.client)
                super().connection_lost(exc)

        return Counted

    def has_used_its_share(self, actor: str | None) -> bool:
        return actor is not None and self._requests[actor] >= self.most // 2

    @contextmanager
    def serving(self, peer: Peer, actor: str | None) -> Iterator[None]:
        self._end_idling(peer)
        self._requests[actor] += 1
        try:
            yield
        finally:
            self._requests[actor] -= 1
            self._begin_idling(peer)

    def _add(self, peer: Peer, transport: asyncio.Transport) -> None:
        self._open[peer] = transport
        self._begin_idling(peer)
        if len(self._open) > self.most:
            oldest = self._forget(next(iter(self._idle)))
            if oldest is transport:
                transport.write(_BUSY)
            oldest.abort()

    def _forget(self, peer: Peer) -> asyncio.Transport:
        self._end_idling(peer)
        return self._open.pop(peer)

    def _begin_idling(self, peer: Peer) -> None:
        self._end_idling(peer)
        if transport := self._open.get(peer):
            self._idle[peer] = asyncio.get_running_loop().call_later(HEAD_SECONDS, transport.close)

    def _end_idling(self, peer: Peer) -> None:
        if timer := self._idle.pop(peer, None):
            timer.cancel()
