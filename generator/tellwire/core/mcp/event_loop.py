"""The one event loop on which all `async def` tools run, so that they can share what they open."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Awaitable
from contextlib import suppress

from tellwire.core.mcp.exchange import Exchange

_loop = asyncio.new_event_loop()


def wait_for(awaitable: Awaitable[object], exchange: Exchange) -> object:
    """Its result, or what it raised. Cancelling the request cancels it."""

    async def finish() -> object:
        return await awaitable

    future = asyncio.run_coroutine_threadsafe(finish(), _loop)
    exchange.on_cancel(future.cancel)
    return future.result()


def _run() -> None:
    while True:
        # A tool that calls sys.exit stops the loop, and its own caller is told once it runs again.
        with suppress(SystemExit, KeyboardInterrupt):
            _loop.run_forever()


threading.Thread(target=_run, daemon=True).start()
