"""Running a server, on standard input and output or over HTTP."""

from __future__ import annotations

import argparse
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import closing, suppress

import anyio

from tellwire.core.errors import TellwireError
from tellwire.serve import remote_routes
from tellwire.serve.http import Listener
from tellwire.serve.protocol import DEFAULT_ADDRESS, DEFAULT_PORT
from tellwire.serve.server import NoticeServer
from tellwire.serve.stdio import Wire, take_standard_streams
from tellwire.serve.tokens import Tokens

_EXIT_SECONDS = 1.0


def run(
    server: NoticeServer,
    *,
    http: bool,
    bind: str,
    port: int,
    allow_origin: Sequence[str],
    workspace: str | None,
) -> None:
    if workspace and not os.path.isdir(workspace):
        raise TellwireError(f"the workspace {workspace} is not a folder")
    server.callers.workspace = workspace or (os.getcwd() if http else server.callers.workspace)
    transport: Listener | Wire
    if http:
        transport = Listener(bind, port, Tokens(server.plugin.name), allow_origin)
        remote_routes.add(server)
    else:
        transport = take_standard_streams()
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with closing(server), suppress(KeyboardInterrupt):
        anyio.run(transport.serve, server.mcp)
    # Python would wait for ever for a thread that is in a stuck tool, or reading the host's pipe.
    deadline = threading.Timer(_EXIT_SECONDS, os._exit, [0])
    deadline.daemon = True
    deadline.start()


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
    return 0
