"""A small, blocking MCP client on a pair of pipes."""

from __future__ import annotations

import itertools
import json
import queue
import threading
from collections.abc import Mapping
from typing import IO, Any

import tellwire
from tellwire.core.model.errors import TellwireError

TIME_LIMIT = 120


class Client:
    def __init__(self, to_server: IO[bytes], from_server: IO[bytes]) -> None:
        self._to_server = to_server
        self._messages: queue.Queue[dict[str, Any] | None] = queue.Queue()
        self._ids = itertools.count(1)
        threading.Thread(target=self._listen, args=[from_server], daemon=True).start()

    def initialize(self) -> dict[str, Any]:
        me = {"name": "tellwire.testing", "version": tellwire.__version__}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": me}
        result = self.request("initialize", hello)
        self.send({"method": "notifications/initialized"})
        return result

    def request(self, method: str, params: Mapping[str, object]) -> dict[str, Any]:
        number = next(self._ids)
        self.send({"id": number, "method": method, "params": params})
        while (reply := self.receive()).get("id") != number:
            pass
        if "error" in reply:
            raise TellwireError(f"{method}: {reply['error']['message']}")
        return dict(reply["result"])

    def send(self, message: Mapping[str, object]) -> None:
        self._to_server.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._to_server.flush()

    def receive(self) -> dict[str, Any]:
        try:
            message = self._messages.get(timeout=TIME_LIMIT)
        except queue.Empty:
            raise TellwireError(f"the MCP server did not answer in {TIME_LIMIT} s") from None
        if message is None:
            raise TellwireError("the MCP server ended; its standard error says why")
        return message

    def _listen(self, from_server: IO[bytes]) -> None:
        with from_server:
            for line in from_server:
                self._messages.put(json.loads(line))
        self._messages.put(None)
