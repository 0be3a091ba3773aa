"""Running a server, on standard input and output or over HTTP."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import NoReturn

import anyio

from tellwire.core.extension import ambient
from tellwire.core.model.errors import TellwireError
from tellwire.serve import remote_routes
from tellwire.serve.http import Listener
from tellwire.serve.protocol import DEFAULT_ADDRESS, DEFAULT_PORT
from tellwire.serve.server import NoticeServer
from tellwire.serve.stdio import Wire, take_standard_streams
from tellwire.serve.tokens import Tokens


def run(
    server: NoticeServer,
    *,
    http: bool,
    bind: str,
    port: int,
    allow_origin: Sequence[str],
    workspace: str | None,
) -> NoReturn:
    if workspace and not os.path.isdir(workspace):
        raise TellwireError(f"the workspace {workspace} is not a folder")
    server.callers.workspace = workspace or (os.getcwd() if http else server.callers.workspace)
    transport: Listener | Wire
    if http:
        transport = Listener(bind, port, Tokens(server.plugin.name), allow_origin)
        remote_routes.add(server)
    elif (bind, port) != (DEFAULT_ADDRESS, DEFAULT_PORT) or allow_origin:
        raise TellwireError("--bind, --port and --allow-origin need --http")
    else:
        transport = take_standard_streams()
    ambient.bundle_ledger = server.shared_ledger
    # Either signal ends it in order, even when a shell started it with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with closing(server), suppress(KeyboardInterrupt):
        anyio.run(transport.serve, server.mcp)
    # Python would wait for ever for a thread that is in a stuck tool, or reading the host's pipe.
    try:
        sys.stdout.flush()
    finally:
        os._exit(0)


def main(server: NoticeServer, argv: Sequence[str]) -> int:
    """A bundle's own command line."""
    parser = argparse.ArgumentParser("server.py", description="Options are as for tellwire serve.")
    parser.add_argument("--http", action="store_true")
    parser.add_argument("--bind", default=DEFAULT_ADDRESS)
    parser.add_argument("--port", type=int, default=DEFAULT_PORT)
    parser.add_argument("--allow-origin", action="append", default=[])
    parser.add_argument("--workspace")
    try:
        run(server, **vars(parser.parse_args(argv)))
    except TellwireError as error:
        print(error, file=sys.stderr)
        return 2
