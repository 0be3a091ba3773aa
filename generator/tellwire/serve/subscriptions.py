"""The `mcp-resource-updated` channel, by `resources/subscribe` and by `subscriptions/listen`."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import anyio
from mcp import types
from mcp.server.streamable_http_manager import DEFAULT_SESSION_IDLE_TIMEOUT
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ResourceUpdated

from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import TellwireError
from tellwire.core.operations import signals
from tellwire.core.operations.posting import MOST_OPEN_ROWS
from tellwire.core.store import faults
from tellwire.core.store.ledger import Ledger
from tellwire.serve.callers import Callers
from tellwire.serve.exchange import Context, exchange_of
from tellwire.serve.inbox import URI

POLL_SECONDS = 0.25
# A held repeat falls due, and a claim lapses, with no change to the ledger.
_RECHECK_SECONDS = 5
_SEND_SECONDS = 10


@dataclass(eq=False)
class _Subscriber:
    caller: Caller
    reachable: Callable[[], bool]
    send: Callable[[], Awaitable[None]]
    reached_at: float = field(default_factory=time.monotonic)
    checked: object = None


class Subscriptions:
    def __init__(self, ledger: Ledger, callers: Callers, ceiling: str) -> None:
        self._ledger = ledger
        self._callers = callers
        self._ceiling = ceiling
        self._subscribers: dict[object, _Subscriber] = {}
        self._joined = anyio.Event()
        self._is_failing = False

    async def subscribe(
        self, context: Context, params: types.SubscribeRequestParams
    ) -> types.EmptyResult:
        if params.uri == URI:
            send = partial(context.session.send_resource_updated, URI)
            await self._join(exchange_of(context).connection, context, send)
        return types.EmptyResult()

    async def unsubscribe(
        self, context: Context, params: types.UnsubscribeRequestParams
    ) -> types.EmptyResult:
        if params.uri == URI:
            self._subscribers.pop(exchange_of(context).connection, None)
        return types.EmptyResult()

    async def listen(
        self, context: Context, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        # A bus for each stream, since the SDK filters by URI and every inbox has the same one.
        bus = InMemorySubscriptionBus()
        try:
            if URI in (params.notifications.resource_subscriptions or ()):
                await self._join(bus, context, partial(bus.publish, ResourceUpdated(URI)))
            return await ListenHandler(bus, max_buffered_events=MOST_OPEN_ROWS)(context, params)
        finally:
            self._subscribers.pop(bus, None)

    async def watch(self) -> None:
        """Runs as long as the server does, and sleeps while nobody subscribes."""
        async with anyio.create_task_group() as sending:
            while True:
                if not self._subscribers:
                    self._joined = anyio.Event()
                    await self._joined.wait()
                await anyio.sleep(POLL_SECONDS)
                for subscriber, count in await anyio.to_thread.run_sync(
                    self._news, self._present()
                ):
                    sending.start_soon(_signal, subscriber, count)

    async def _join(
        self, name: object, context: Context, send: Callable[[], Awaitable[None]]
    ) -> None:
        caller = await anyio.to_thread.run_sync(self._callers.subscriber, context, self._ledger)
        self._subscribers[name] = _Subscriber(caller, exchange_of(context).reachable, send)
        self._joined.set()

    def _present(self) -> list[_Subscriber]:
        """Those who would hear a signal now. The SDK does not say when a session has ended."""
        now = time.monotonic()
        for name, subscriber in list(self._subscribers.items()):
            if subscriber.reachable():
                subscriber.reached_at = now
            elif now - subscriber.reached_at > DEFAULT_SESSION_IDLE_TIMEOUT:
                del self._subscribers[name]
        return [each for each in self._subscribers.values() if each.reached_at == now]

    def _news(self, subscribers: list[_Subscriber]) -> list[tuple[_Subscriber, int]]:
        """How many signals each is owed. One caller may hold several subscriptions."""
        ledger = self._ledger
        if not ledger.is_marked_open():
            return []
        counts: dict[str, int] = {}
        try:
            with ledger.reading():
                moment = (ledger.journal.position(), time.monotonic() // _RECHECK_SECONDS)
            for subscriber in subscribers:
                caller = subscriber.caller
                if subscriber.checked != moment and caller.label not in counts:
                    counts[caller.label] = len(
                        signals.newly_available(ledger, caller, self._ceiling)
                    )
                subscriber.checked = moment
            self._is_failing = False
        except TellwireError as error:
            if not self._is_failing:
                faults.log(ledger.plugin.name, self._callers.host, "watching the inbox", error)
            self._is_failing = True
        return [(each, count) for each in subscribers if (count := counts.get(each.caller.label))]


async def _signal(subscriber: _Subscriber, count: int) -> None:
    gone = (anyio.BrokenResourceError, anyio.ClosedResourceError)
    with anyio.move_on_after(_SEND_SECONDS), suppress(*gone):
        for _ in range(count):
            await subscriber.send()
