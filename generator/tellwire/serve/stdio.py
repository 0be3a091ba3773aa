"""MCP on standard input and output.

The SDK's own transport reads lines of any length, passes over broken JSON in silence, and does not
say when a reply has been written, which is when a notice may be recorded as attempted.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import types
from mcp.server.lowlevel import Server
from mcp.shared.message import ServerMessageMetadata, SessionMessage
from pydantic import ValidationError

from tellwire.serve.exchange import Exchange
from tellwire.serve.protocol import MAX_REQUEST_BYTES, TOO_LARGE

LAST_REPLIES_SECONDS = 1.0

_EDGE = 200
_ID = rb'"id"\s*:\s*(\d{1,18}|"[\w:.-]{1,80}")'
# An id before any nested object, or as the last member: either is the request's own.
_LEADING_ID = re.compile(rb"\s*\{[^{]*?" + _ID + rb"\s*[,}]")
_TRAILING_ID = re.compile(_ID + rb"[^{}]*\}\s*$")


def take_standard_streams() -> Wire:
    """Afterwards, an author's code can neither read the host's pipes nor write to them."""
    # Never closed: a thread may still be blocked on one when the server stops.
    wire = Wire(
        os.fdopen(os.dup(0), "rb", closefd=False), os.fdopen(os.dup(1), "wb", closefd=False)
    )
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return wire


class Wire:
    def __init__(self, from_host: BinaryIO, to_host: BinaryIO) -> None:
        self._input = from_host
        self._output = to_host
        self._unanswered: dict[types.RequestId | None, Exchange] = {}
        # Threads of their own, so that a busy ledger cannot hold up the pipes.
        threads = anyio.CapacityLimiter(2)
        self._blocking = partial(anyio.to_thread.run_sync, abandon_on_cancel=True, limiter=threads)

    async def serve(self, server: Server[Any]) -> None:
        """Run until the host closes either pipe."""
        send_request, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
        send_reply, replies = anyio.create_memory_object_stream[SessionMessage]()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._read, send_request, send_reply)
            tasks.start_soon(
                server.run, requests, send_reply, server.create_initialization_options()
            )
            await self._write(replies)
            tasks.cancel_scope.cancel()

    async def _read(
        self,
        requests: MemoryObjectSendStream[SessionMessage | Exception],
        replies: MemoryObjectSendStream[SessionMessage],
    ) -> None:
        with requests:
            while line := await self._blocking(self._next_line):
                if line.isspace():
                    continue
                message = _parse(line)
                if isinstance(message, _Refusal):
                    await replies.send(SessionMessage(message))
                else:
                    await requests.send(SessionMessage(message, self._track(message)))
            with anyio.move_on_after(LAST_REPLIES_SECONDS):
                while self._unanswered:
                    await anyio.sleep(0.01)

    def _next_line(self) -> bytes:
        """A line. Of one that is too long, only the start and the end are kept."""
        line = rest = self._input.readline(MAX_REQUEST_BYTES + 1)
        end = b""
        while rest and not rest.endswith(b"\n"):
            rest = self._input.readline(MAX_REQUEST_BYTES)
            end = (end + rest)[-_EDGE:]
        return line + end

    def _track(self, message: types.JSONRPCMessage) -> ServerMessageMetadata | None:
        if not isinstance(message, types.JSONRPCRequest):
            return None
        exchange = self._unanswered[message.id] = Exchange()

        async def cancelled() -> None:
            self._unanswered.pop(message.id, None)

        return ServerMessageMetadata(request_context=exchange, on_request_unanswered=cancelled)

    async def _write(self, replies: MemoryObjectReceiveStream[SessionMessage]) -> None:
        with replies, suppress(OSError):
            async for reply in replies:
                await self._blocking(self._write_line, reply.message)

    def _write_line(self, message: types.JSONRPCMessage) -> None:
        exchange = None
        if isinstance(message, types.JSONRPCResponse | types.JSONRPCError):
            exchange = self._unanswered.pop(message.id, None)
        line = message.model_dump_json(by_alias=True, exclude_unset=True)
        written = False
        try:
            self._output.write(line.encode() + b"\n")
            self._output.flush()
            written = isinstance(message, types.JSONRPCResponse)
        finally:
            if exchange and exchange.settle:
                exchange.settle(written)


class _Refusal(types.JSONRPCError):
    """The reply to a line that never reaches the server."""


def _parse(line: bytes) -> types.JSONRPCMessage:
    if len(line) > MAX_REQUEST_BYTES:
        return _refusal(line, types.INVALID_REQUEST, TOO_LARGE)
    try:
        message = types.jsonrpc_message_adapter.validate_json(line, by_name=False)
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            return _refusal(line, types.PARSE_ERROR, first["msg"])
        return _refusal(line, types.INVALID_REQUEST, "not a JSON-RPC 2.0 message")
    # A request with an unusable id passes for a notification, and would never be answered.
    if isinstance(message, types.JSONRPCNotification) and "notifications/" not in message.method:
        return _refusal(
            line, types.INVALID_REQUEST, "a request's id must be a string or an integer"
        )
    return message


def _refusal(line: bytes, code: int, cause: str) -> _Refusal:
    return _Refusal(
        jsonrpc="2.0", id=_request_id(line), error=types.ErrorData(code=code, message=cause)
    )


def _request_id(line: bytes) -> types.RequestId | None:
    """The id of a refused request, where it can be read, so that its sender stops waiting."""
    found = _LEADING_ID.match(line[:_EDGE]) or _TRAILING_ID.search(line[-_EDGE:])
    if not found:
        return None
    return int(found[1]) if found[1].isdigit() else found[1][1:-1].decode()
