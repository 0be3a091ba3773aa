"""The core's MCP server in a thread, with a client. Needs neither the compiler nor a library."""

import json
import os
import threading
import time
from contextlib import contextmanager

from tellwire.core.mcp.client import Client
from tellwire.core.mcp.stdio import StdioLoop

INBOX = "agent-bundle://notices/inbox"
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
)
BUILT_IN = {
    "post",
    "withdraw",
    "drain",
    "list",
    "suppress",
    "unsuppress",
    "ack",
    "published",
    "roster",
    "name",
}
STATELESS = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


@contextmanager
def connected(server):
    (requests, to_server), (from_server, replies) = _pipe(), _pipe()
    thread = threading.Thread(target=StdioLoop(server, requests, replies).serve, daemon=True)
    thread.start()
    try:
        yield Client(to_server, from_server)
    finally:
        for step in (to_server.close, thread.join, replies.close, requests.close, server.close):
            step()


def _pipe():
    read_end, write_end = os.pipe()
    return open(read_end, "rb"), open(write_end, "wb")


class Requests:
    """Shorthands for a class that has a `_client`."""

    def request(self, method, **params):
        return self._client.request(method, params)

    def call(self, tool, meta=None, /, **arguments):
        """A bare call, with no hook before it."""
        return self.request("tools/call", name=tool, arguments=arguments, _meta=meta or {})

    def inbox(self):
        (contents,) = self.request("resources/read", uri=INBOX)["contents"]
        return json.loads(contents["text"])["notices"]


def text_of(result):
    return "\n".join(part["text"] for part in result["content"] if part["type"] == "text")


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found
