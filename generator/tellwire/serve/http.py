"""MCP over Streamable HTTP: where it listens, and who is let in."""

from __future__ import annotations

import ipaddress
import logging
import socket
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import anyio
import uvicorn
from mcp import types
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tellwire.core.mcp.exchange import Exchange
from tellwire.core.mcp.protocol import MAX_REQUEST_BYTES
from tellwire.core.mcp.server import NoticeServer
from tellwire.core.model.errors import TellwireError
from tellwire.serve import remote_routes
from tellwire.serve.protocol import PATH
from tellwire.serve.sdk_server import SCOPE_KEY, SdkServer
from tellwire.serve.tokens import Tokens

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


def listen(
    server: NoticeServer, address: str, port: int, origins: Sequence[str]
) -> Callable[[], None]:
    """Bind the socket. What this gives serves on it until a signal comes."""
    listener = Listener(address, port, Tokens(server.plugin.name), origins)
    return partial(anyio.run, listener.serve, server)


class Listener:
    """A bound socket, and the rules that follow from where it is bound."""

    def __init__(self, address: str, port: int, tokens: Tokens, origins: Sequence[str]) -> None:
        self._tokens = tokens
        self._origins = [origin.rstrip("/") for origin in origins]
        try:
            family, _, _, _, place = socket.getaddrinfo(address, port, type=socket.SOCK_STREAM)[0]
            self._loopback = ipaddress.ip_address(place[0]).is_loopback
            if not self._loopback and not tokens.grants():
                raise TellwireError(
                    f"refusing to listen on {address}, beyond loopback, without tokens; "
                    "issue one with `tellwire token issue NAME`"
                )
            self._socket = socket.create_server(place, family=family)
        except (OSError, UnicodeError) as error:
            raise TellwireError(f"cannot listen on {address} port {port}: {error}") from error
        # asyncio leaves this off for a socket that it did not make; each reply would wait 40 ms.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._name = f"[{place[0]}]" if family == socket.AF_INET6 else str(place[0])

    async def serve(self, server: NoticeServer) -> None:
        server.open()
        sdk = SdkServer(server)
        remote_routes.add(sdk, server)
        sessions = StreamableHTTPSessionManager(
            sdk,
            json_response=True,
            security_settings=self._security(),
            max_request_body_size=MAX_REQUEST_BYTES,
        )
        gate = Gate(sessions.handle_request, self._tokens, may_be_open=self._loopback)
        config = uvicorn.Config(
            gate, lifespan="off", ws="none", log_level="warning", timeout_graceful_shutdown=1
        )
        web = uvicorn.Server(config)
        # Stopping cuts off any open stream, which uvicorn would report with a traceback.
        logging.getLogger("uvicorn.error").addFilter(lambda _: not web.should_exit)
        url = f"http://{self._name}:{self._socket.getsockname()[1]}{PATH}"
        access = "a token is required" if self._tokens.required else "open to this machine's users"
        async with sessions.run():
            print(f"Listening on {url} ({access})", file=sys.stderr, flush=True)
            await web.serve([self._socket])

    def _security(self) -> TransportSecuritySettings:
        names = [*_LOOPBACK_NAMES, self._name]
        hosts = [*names, *(f"{name}:*" for name in names)]
        return TransportSecuritySettings(
            # A rebound name brings no token, so with tokens a proxy may pass on any Host.
            validate_host=not self._tokens.required,
            allowed_hosts=hosts,
            allowed_origins=[*(f"http://{host}" for host in hosts), *self._origins],
        )


class Gate:
    """Checks the token, names the actor, and settles a reply's notices once it is written."""

    def __init__(self, app: ASGIApp, tokens: Tokens, *, may_be_open: bool) -> None:
        self._app = app
        self._tokens = tokens
        self._may_be_open = may_be_open
        self._open_streams: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        scheme, _, credential = request.headers.get("authorization", "").partition(" ")
        token = credential.strip() if scheme.lower() == "bearer" else ""
        actor = self._tokens.actor(token)
        refusal = self._refusal(request, token, actor)
        if refusal:
            await refusal(scope, receive, send)
            return
        if actor:
            # The SDK keeps a session to the user who opened it.
            scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=actor, scopes=[]))
        session = request.headers.get("mcp-session-id", "")

        def reachable() -> bool:
            listening = not session or session in self._open_streams
            return listening and self._admits(self._tokens.actor(token))

        exchange = Exchange(over_http=True, actor=actor, connection=session, reachable=reachable)
        scope[SCOPE_KEY] = exchange
        if request.method == "GET":
            await self._stream(session, scope, receive, send)
        else:
            await self._answer(exchange, request, send)

    def _admits(self, actor: str | None) -> bool:
        return actor is not None or (self._may_be_open and not self._tokens.required)

    def _refusal(self, request: Request, token: str, actor: str | None) -> Response | None:
        if (token and not actor) or not self._admits(actor):
            cause = "the token is wrong or revoked" if token else "a bearer token is required"
            challenge = 'Bearer error="invalid_token"' if token else 'Bearer realm="tellwire"'
            return _error(401, cause, {"WWW-Authenticate": challenge})
        if request.scope["path"].rstrip("/") != PATH:
            return _error(404, f"the server is at {PATH}")
        return None

    async def _stream(self, session: str, scope: Scope, receive: Receive, send: Send) -> None:
        """A session hears of updates only while it holds a GET stream open."""
        opened: Counter[str] = Counter()

        async def watch(message: Message) -> None:
            if message.get("status") == 200:
                opened[session] = 1
                self._open_streams += opened
            await send(message)

        try:
            await self._app(scope, receive, watch)
        finally:
            self._open_streams -= opened

    async def _answer(self, exchange: Exchange, request: Request, send: Send) -> None:
        written = False

        async def watch(message: Message) -> None:
            nonlocal written
            await send(message)
            # Between the head and the body is the last moment at which a hang-up shows.
            if exchange.carries_notices and message.get("status") == 200:
                written = not await request.is_disconnected()

        try:
            await self._app(request.scope, request.receive, watch)
        finally:
            finish = partial(exchange.finish, written=written and not exchange.is_cancelled)
            if exchange.carries_notices:
                with anyio.CancelScope(shield=True):
                    await anyio.to_thread.run_sync(finish)
            else:
                finish()


def _error(status: int, cause: str, headers: dict[str, str] | None = None) -> Response:
    error = {"code": types.INVALID_REQUEST, "message": cause}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status, headers)
