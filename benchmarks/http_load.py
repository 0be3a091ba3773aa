"""The generated MCP server under load over HTTP, and at rest on stdio. Exits 1 on a miss.

python benchmarks/http_load.py
"""

import http.client
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tellwire import notices
from tellwire.core.mcp.client import Client
from tellwire.core.mcp.inbox import URI
from tellwire.serve.tokens import Tokens

CLIENTS = 50
POSTS_EACH = 100
IDLE_SECONDS = 20
SIGNALS = 20
VERSION = "2026-07-28"
SERVE = ["sh", "generated/portable/launch.sh", "serve"]


class Actor:
    """One client, with a token and a connection of its own."""

    def __init__(self, number: int, address: str) -> None:
        self.number = number
        self.heard: list[str] = []
        self._token = Tokens("tellwire").issue(f"client-{number}")
        self.connection = http.client.HTTPConnection(address, timeout=120)

    def request(self, method: str, **params: Any) -> Any:
        meta = {
            "io.modelcontextprotocol/protocolVersion": VERSION,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": VERSION,
            "Mcp-Method": method,
            "Mcp-Name": params.get("name", ""),
        }
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": meta}}
        self.connection.request("POST", "/mcp", json.dumps(body).encode(), headers)
        return json.load(self.connection.getresponse())["result"]

    def call(self, tool: str, **arguments: Any) -> int:
        """Call a tool, and say how many notices came with its result."""
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert not result["isError"], result
        found = re.findall(r'"(notice \d+ from \d+)"', result["content"][-1]["text"])
        self.heard += found
        return len(found)

    def do_nothing(self) -> None:
        for _ in range(POSTS_EACH):
            self.request("resources/list")

    def post_all(self) -> None:
        for index in range(POSTS_EACH):
            audience = [f"actor:client-{recipient(self.number, index)}"]
            self.call("post", template=f"notice {index} from {self.number}", audience=audience)

    def drain(self) -> None:
        while self.call("drain"):
            pass


def recipient(sender: int, index: int) -> int:
    return (sender + 1 + index % (CLIENTS - 1)) % CLIENTS


def together(actors: list[Actor], work: Callable[[Actor], None]) -> float:
    """Seconds until every actor has done the work."""

    def connected(actor: Actor) -> None:
        work(actor)
        # The server closes a connection that waits for the slower actors.
        actor.connection.close()

    start = time.perf_counter()
    with ThreadPoolExecutor(len(actors)) as pool:
        list(pool.map(connected, actors))
    return time.perf_counter() - start


def load() -> bool:
    command = [*SERVE, "--http", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            address = server.stderr.readline().split("/")[2]
            actors = [Actor(number, address) for number in range(CLIENTS)]
            bare = together(actors, Actor.do_nothing)
            taken = together(actors, Actor.post_all) + together(actors, Actor.drain)
        finally:
            server.terminate()
    owed = Counter(
        (recipient(sender, index), f"notice {index} from {sender}")
        for sender in range(CLIENTS)
        for index in range(POSTS_EACH)
    )
    heard = Counter((actor.number, notice) for actor in actors for notice in actor.heard)
    print(f"{CLIENTS} clients posted and drained {owed.total()} notices in {taken:.1f} s")
    print(f"  {owed.total() / taken:.0f} a second; {taken / bare:.1f}x as many empty requests")
    print(f"  lost {(owed - heard).total()}, doubled or astray {(heard - owed).total()} (target 0)")
    return heard == owed


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def at_rest() -> bool:
    with subprocess.Popen(SERVE, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        client = Client(server.stdin, server.stdout)
        client.initialize()
        client.request("resources/subscribe", {"uri": URI})
        delays = []
        for number in range(SIGNALS):
            notices.post(f"signal {number}", audience="host=portable")
            posted = time.perf_counter()
            client.receive()
            delays.append(time.perf_counter() - posted)
        before = cpu_seconds(server.pid)
        time.sleep(IDLE_SECONDS)
        share = (cpu_seconds(server.pid) - before) / IDLE_SECONDS
        server.stdin.close()
        closed = time.perf_counter()
        server.wait()
        exit_delay = time.perf_counter() - closed
    print(f"A stdio server with a subscriber and {SIGNALS} unread notices")
    print(
        f"  signals in {statistics.median(delays):.2f} s, at worst {max(delays):.2f} s (target 1)"
    )
    print(f"  idles at {share:.2%} of a core (target 1%)")
    print(f"  exits {exit_delay:.2f} s after its host closes the pipe")
    return max(delays) < 1 and share < 0.01


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["TELLWIRE_STATE_DIR"] = f"{folder}/state"
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(["tellwire", "generate"], check=True, stdout=subprocess.DEVNULL)
        return 0 if all([load(), at_rest()]) else 1


if __name__ == "__main__":
    sys.exit(main())
