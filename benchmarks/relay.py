"""The time from a post to the ledger of a relay, and the rate, beside bare JetStream.

    python benchmarks/relay.py

Needs nats-server, which it starts on loopback. Each post connects anew, as `notices.post` does.
Bare JetStream is one open connection that publishes and pulls. Exits 1 on a missed target.
"""

import asyncio
import os
import shutil
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import nats

from tellwire import notices

SINGLY, IN_A_ROW = 200, 2000
TARGET_MS = 50
PROJECT = "example.com/shop"
MESSAGE = b"x" * 200


@contextmanager
def running(*command: str) -> Iterator[None]:
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("a notice never reached the ledger")
        time.sleep(0.0005)


class Relayed:
    def __init__(self, url: str, ledger: Path) -> None:
        self._url, self._ledger, self._posted = url, ledger, 0

    def post(self, count: int) -> float:
        """Seconds until the last of them is in the ledger."""
        start = time.perf_counter()
        for _ in range(count):
            self._posted += 1
            notices.post(f"build {self._posted} failed", relay=self._url, project=PROJECT)
        wait_until(lambda: self._stored() == self._posted)
        return time.perf_counter() - start

    def _stored(self) -> int:
        address = f"file:{self._ledger}?mode=ro"
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as db:
            return int(db.execute("SELECT count(*) FROM notices").fetchone()[0])
        return 0


async def compare(url: str, relayed: Relayed) -> bool:
    async with await nats.connect(url) as client:
        js = client.jetstream()
        await js.add_stream(name="BARE", subjects=["bare"])
        consumer = await js.pull_subscribe("bare", "reader")

        async def bare(count: int) -> float:
            start = time.perf_counter()
            for _ in range(count):
                await js.publish("bare", MESSAGE)
            while count:
                for message in await consumer.fetch(min(count, 100)):
                    await message.ack()
                    count -= 1
            return time.perf_counter() - start

        turns = [(relayed.post(1), await bare(1)) for _ in range(SINGLY)]
        ours, theirs = (statistics.median(times) * 1000 for times in zip(*turns, strict=True))
        our_rate, their_rate = IN_A_ROW / relayed.post(IN_A_ROW), IN_A_ROW / await bare(IN_A_ROW)
    print(
        f"post to ledger: {ours:.1f} ms (target {TARGET_MS}), {ours / theirs:.1f}x bare JetStream"
    )
    print(f"bare JetStream: {theirs:.1f} ms")
    print(f"one poster: {our_rate:,.0f} a second; bare JetStream: {their_rate:,.0f}")
    return bool(ours < TARGET_MS)


def main() -> bool:
    program = shutil.which("nats-server", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        sys.exit("this benchmark needs nats-server on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    url = f"nats://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        os.chdir(folder)
        os.environ["TELLWIRE_STATE_DIR"] = f"{folder}/state"
        stack.enter_context(running(program, "-js", "-a", "127.0.0.1", "-p", port, "-sd", "nats"))
        relay = ("-m", "tellwire", "relay", "--relay", url, "--project", PROJECT)
        stack.enter_context(running(sys.executable, *relay))
        relayed = Relayed(url, Path(folder, "state/tellwire/ledger.sqlite3"))
        relayed.post(1)
        return asyncio.run(compare(url, relayed))


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
