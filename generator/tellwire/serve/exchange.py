"""What a transport knows about one request, and how it reports that the reply was written."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mcp.server.context import ServerRequestContext

SCOPE_KEY = "tellwire.exchange"

Context = ServerRequestContext[Any, Any]


@dataclass
class Exchange:
    over_http: bool = False
    actor: str | None = None
    # The HTTP session. Standard input is one connection, and needs no name.
    connection: str = ""
    # Whether a notification sent now, outside any reply, would reach this client.
    reachable: Callable[[], bool] = lambda: True
    # Set by a handler whose reply carries notices. Blocks; is told whether the reply went out.
    settle: Callable[[bool], None] | None = None


def exchange_of(context: Context) -> Exchange:
    request: Any = context.request
    exchange: Exchange = request if isinstance(request, Exchange) else request.scope[SCOPE_KEY]
    return exchange
