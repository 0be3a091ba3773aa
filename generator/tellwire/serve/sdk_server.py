"""The SDK's server, which speaks Streamable HTTP, passing each request on to the core's."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import anyio
from anyio.abc import TaskGroup
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from tellwire.core.mcp.exchange import Exchange
from tellwire.core.mcp.protocol import CHECK, STATELESS_VERSION, RequestError
from tellwire.core.mcp.server import NoticeServer

SCOPE_KEY = "tellwire.exchange"
_SEND_SECONDS = 10

Context = ServerRequestContext[Any, Any]


def exchange_of(context: Context) -> Exchange:
    request: Any = context.request
    exchange: Exchange = request.scope[SCOPE_KEY]
    return exchange


class SdkServer(Server[None]):
    _sending: TaskGroup

    def __init__(self, core: NoticeServer) -> None:
        super().__init__(
            core.info["name"],
            version=core.info["version"],
            instructions=core.instructions,
            lifespan=self._running,
            get_tool_input_schema=self._input_schema,
        )
        self._core = core
        # The core bounds the authors' tools. A bound here would let slow ones hold up the rest.
        self._threads = anyio.CapacityLimiter(math.inf)
        for method in core.routes.keys() - {CHECK}:
            self.add_request_handler(method, types.RequestParams, partial(self._pass_on, method))

    def get_capabilities(self, *args: Any, **options: Any) -> types.ServerCapabilities:
        stateless = options.get("protocol_version") == STATELESS_VERSION
        return types.ServerCapabilities.model_validate(self._core.capabilities(stateless=stateless))

    @asynccontextmanager
    async def _running(self, _: Server[None]) -> AsyncIterator[None]:
        async with anyio.create_task_group() as self._sending:
            try:
                yield
            finally:
                self._sending.cancel_scope.cancel()

    def _input_schema(self, name: str) -> dict[str, Any] | None:
        tool = self._core.tools.get(name)
        return tool.input_schema if tool else None

    async def _pass_on(self, method: str, context: Context, _: object) -> dict[str, Any]:
        exchange = exchange_of(context)
        exchange.request_id, exchange.version = context.request_id, context.protocol_version
        exchange.notify = partial(self._notify, asyncio.get_running_loop(), context)
        handle = partial(self._core.handle, method, dict(context.params or {}), exchange)
        try:
            result = await anyio.to_thread.run_sync(
                handle, abandon_on_cancel=True, limiter=self._threads
            )
            while result is None:
                await anyio.sleep_forever()
        except RequestError as error:
            raise MCPError(error.code, str(error), error.data) from error
        except anyio.get_cancelled_exc_class():
            exchange.cancel()
            raise
        return result

    def _notify(
        self, loop: asyncio.AbstractEventLoop, context: Context, method: str, params: dict[str, Any]
    ) -> None:
        """Called in the core's threads. The loop is closed once the server has stopped."""
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(self._sending.start_soon, _send, context, method, params)


async def _send(context: Context, method: str, params: dict[str, Any]) -> None:
    message = types.server_notification_adapter.validate_python(
        {"method": method, "params": params}
    )
    # With no session, the request that is being held open is the only way to the client.
    stream = context.request_id if context.protocol_version == STATELESS_VERSION else None
    gone = (anyio.BrokenResourceError, anyio.ClosedResourceError)
    with anyio.move_on_after(_SEND_SECONDS), suppress(*gone):
        await context.session.send_notification(message, related_request_id=stream)
