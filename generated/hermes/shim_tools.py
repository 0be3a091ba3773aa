"""A plugin here cannot add an MCP server, so the server's tools become the plugin's own."""

from __future__ import annotations

import itertools
import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

from . import shim_wiring as wiring
from .shim_bridge import Json, joined, launch

_START_SECONDS = 30
_ENDED = {"error": {"message": f"the {wiring.PLUGIN} server is not running; run tellwire doctor"}}


class ServerFault(Exception):
    """The server refused a request, or has ended."""


class Server:
    """As much of an MCP client as it takes. Agents in several threads may call at once."""

    def __init__(self) -> None:
        self._process = launch("serve")
        self._ids = itertools.count(1)
        self._pending: dict[int, Future[Json]] = {}
        self._writing = threading.Lock()
        self.is_running = True
        threading.Thread(target=self._listen, daemon=True).start()
        me = {"name": wiring.PLUGIN, "version": wiring.VERSION}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": me}
        self.request("initialize", hello, _START_SECONDS)
        self._send({"method": "notifications/initialized"})

    def request(self, method: str, params: Json, seconds: int | None = None) -> Json:
        number = next(self._ids)
        awaited = self._pending[number] = Future()
        self._send({"id": number, "method": method, "params": params})
        reply = awaited.result(seconds) if self.is_running else _ENDED
        if "error" in reply:
            raise ServerFault(reply["error"]["message"])
        return dict(reply["result"])

    def _send(self, message: Json) -> None:
        assert self._process.stdin
        # That the server has ended shows when its reply is awaited.
        with self._writing, suppress(BrokenPipeError, ValueError):
            self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._process.stdin.flush()

    def _listen(self) -> None:
        with suppress(BrokenPipeError), self._process:
            try:
                for line in self._process.stdout or ():
                    message = json.loads(line)
                    if "method" not in message and message["id"] in self._pending:
                        self._pending.pop(message["id"]).set_result(message)
            finally:
                self.is_running = False
                while self._pending:
                    self._pending.popitem()[1].set_result(_ENDED)


def add_tools(host: Any, caller_of: Callable[[str], Json]) -> None:
    if not wiring.SERVER:
        return
    try:
        server = Server()
        tools = server.request("tools/list", {}, _START_SECONDS)["tools"]
    except (OSError, ServerFault):
        return  # The hooks must still load: they tell the user what is missing.

    def call(name: str, arguments: Json, session_id: str = "", **_: object) -> str | Json:
        nonlocal server
        if not server.is_running:
            server = Server()
        params = {"name": name, "arguments": arguments, "_meta": caller_of(session_id)}
        return _as_result(server.request("tools/call", params))

    for tool in tools:
        name = f"{wiring.SERVER}_{tool['name']}"
        description = tool.get("description", "")
        schema = {"name": name, "description": description, "parameters": tool["inputSchema"]}
        host.register_tool(name, f"plugin-{wiring.PLUGIN}", schema, partial(call, tool["name"]))


def _as_result(result: Json) -> str | Json:
    text = joined(*(block.get("text") for block in result["content"]))
    if result.get("isError"):
        return json.dumps({"error": text}, ensure_ascii=False)
    pictures = [
        {"type": "image_url", "image_url": {"url": f"data:{b['mimeType']};base64,{b['data']}"}}
        for b in result["content"]
        if b["type"] == "image"
    ]
    if not pictures:
        return text
    content = [{"type": "text", "text": text}, *pictures]
    return {"_multimodal": True, "content": content, "text_summary": text}
