"""One connection to JetStream. It is never mended: whoever loses it makes another."""

import asyncio
import os
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import cast

from nats import errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import JetStreamContext, api
from nats.js import errors as js_errors

from tellwire.core.model.errors import TellwireError
from tellwire.core.model.units import DAY, MIB, SECOND
from tellwire.relay.server import Server
from tellwire.relay.subjects import PREFIX, STREAM

KEPT_S = 7 * DAY // SECOND
_KEPT_BYTES = 256 * MIB
_PATIENCE_S = 2
_NOT_CLUSTERED = 10074


class Down(TellwireError):
    """Trying again may help."""


class BadLogin(Down):
    """The server does not accept the credentials, or we do not accept its certificate."""


class Forbidden(Down):
    """The user's permissions leave out a subject."""


class _Client(Client):
    """The library stops reading at a header or a subject that it cannot parse.

    The server stores both as any client sent them, so one such message would block all behind it.
    """

    async def _process_headers(self, headers: bytes) -> dict[str, str] | None:
        try:
            return await super()._process_headers(headers)
        except (IndexError, UnicodeDecodeError):
            return None

    def _build_message(
        self, sid: int, subject: bytes, reply: bytes, data: bytes, headers: dict[str, str] | None
    ) -> Msg:
        readable = subject.decode(errors="replace").encode()
        return cast(Msg, super()._build_message(sid, readable, reply, data, headers))


@asynccontextmanager
async def connected(server: Server, name: str) -> AsyncIterator[Client]:
    """Any fault of the connection ends the block at once, as a `Down` that names the cause."""
    client, faults = _Client(), list[BaseException]()
    block = asyncio.timeout(None)
    is_inside = False

    async def note(error: Exception) -> None:
        # The server reports a refusal apart from the request, which would only time out.
        if not is_inside or _is_refusal(error):
            faults.append(error)
            await interrupt()

    async def interrupt() -> None:
        if is_inside and not block.expired():
            block.reschedule(0)

    try:
        await client.connect(
            list(server.urls),
            name=name,
            error_cb=note,
            closed_cb=interrupt,
            allow_reconnect=False,
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            connect_timeout=_PATIENCE_S,
            # So that permissions can keep one actor from reading what is sent to another.
            inbox_prefix=f"_INBOX.{server.actor}",
            **server.options,
        )
        faults.clear()
        async with block:
            is_inside = True
            try:
                yield client
            finally:
                is_inside = False
    except (errors.Error, OSError) as error:
        cause = faults[0] if faults else client.last_error if client.is_closed else None
        raise _explained(cause or error, server) from None
    finally:
        with suppress(Exception):
            await asyncio.wait_for(client.close(), _PATIENCE_S)


def jetstream(client: Client) -> JetStreamContext:
    return client.jetstream(timeout=_PATIENCE_S)


async def ensure_stream(js: JetStreamContext) -> api.StreamInfo:
    """A stream that exists is left as its owner set it up."""
    with suppress(js_errors.NotFoundError):
        return await js.stream_info(STREAM)
    config = api.StreamConfig(
        name=STREAM,
        subjects=[f"{PREFIX}.>"],
        max_age=KEPT_S,
        max_bytes=_KEPT_BYTES,
        discard=api.DiscardPolicy.OLD,
        storage=api.StorageType.FILE,
    )
    try:
        return await js.add_stream(config, num_replicas=3)
    except js_errors.APIError as error:
        if error.err_code != _NOT_CLUSTERED:
            raise
    return await js.add_stream(config)


def _is_refusal(error: BaseException) -> bool:
    return "permissions violation" in str(error).lower()


def _explained(error: BaseException, server: Server) -> Down:
    text = str(error).removeprefix("nats: ").strip("'")
    if _is_refusal(error):
        return Forbidden(f"{server} refuses this of the actor {server.actor}: {text}")
    if "authorization violation" in text.lower() or "authentication" in text.lower():
        return BadLogin(
            f"{server} did not accept the login; "
            "set NATS_CREDS, NATS_NKEY, NATS_TOKEN, or NATS_USER and NATS_PASSWORD"
        )
    if isinstance(error, ssl.SSLCertVerificationError):
        return BadLogin(
            f"{server} has a certificate that is not trusted ({error.verify_message}); set NATS_CA"
        )
    if isinstance(error, js_errors.APIError) and error.description:
        return Down(f"JetStream at {server} says: {error.description}")
    if isinstance(error, js_errors.ServiceUnavailableError):
        return Down(f"{server} has no JetStream; start it with nats-server -js")
    if isinstance(error, TimeoutError):
        return Down(f"{server} did not answer in time")
    if isinstance(error, ConnectionError) and error.errno:
        text = os.strerror(error.errno)
    return Down(f"cannot reach {server}: {text or type(error).__name__}")
