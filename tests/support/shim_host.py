"""A stand-in for a host that loads a generated shim."""

import json
import queue
import subprocess
import threading
from pathlib import Path

AMP = ("amp", "0.0.1790142911-g7618fb")
OPENCODE = ("opencode", "1.19.5")
PATIENCE = 60


class StandIn:
    def __init__(self, folder, *arguments):
        argv = [
            "node",
            Path(__file__).parents[1] / "hosts/stand_in.mjs",
            folder / "index.js",
            *arguments,
        ]
        self.process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.seen = {kind: queue.Queue() for kind in ("reply", "toast", "wake", "log")}
        self.reader = threading.Thread(target=self._read)
        self.reader.start()

    def _read(self):
        for line in self.process.stdout:
            kind, value = json.loads(line)
            self.seen[kind].put(value)

    def fire(self, *call):
        self.process.stdin.write(json.dumps(call).encode() + b"\n")
        self.process.stdin.flush()
        return self.next("reply")

    def next(self, kind):
        return self.seen[kind].get(timeout=PATIENCE)

    def close(self):
        """Node exits by itself only if the shim has ended everything that it started."""
        self.process.stdin.close()
        try:
            assert self.process.wait(PATIENCE) == 0
        finally:
            self.process.kill()
            self.reader.join()
            self.process.stdout.close()


def prompt(host, session, agent="build", text="Go on."):
    message = {"id": "m", "agent": agent, "model": {"modelID": "small"}}
    said = {"message": message, "parts": [{"id": "p", "type": "text", "text": text}]}
    reply = host.fire("chat.message", session, {"variant": "low"}, said)
    return reply.get("parts", reply)
