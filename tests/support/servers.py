"""Generated MCP servers for tests: in a thread, where that saves time, or as a process."""

import http.client
import json
import os
import re
import runpy
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from functools import cached_property
from urllib.parse import urlsplit

from tellwire.core.mcp.stdio import Connection
from tellwire.emit.output import render_bundle
from tellwire.emit.writer import write
from tellwire.project.load import load_project
from tellwire.testing import Host
from tellwire.testing._client import Client

INBOX = "agent-bundle://notices/inbox"
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
)
NINE = {"post", "withdraw", "drain", "list", "suppress", "unsuppress", "ack", "published", "roster"}


def write_project(folder, settings="", extension=None):
    folder.mkdir(exist_ok=True)
    if extension:
        header = "from tellwire import notices, plugin\n"
        (folder / "extension.py").write_text(header + extension, encoding="utf-8")
        settings += '\nextension = "extension.py"'
    (folder / "pyproject.toml").write_text(f"[tool.tellwire]\n{settings}\n", encoding="utf-8")
    return folder


class ThreadHost(Host):
    """Runs the generated server.py in a thread, and on the test's own ledger."""

    def __init__(self, name, project, version=None):
        state = os.environ["TELLWIRE_STATE_DIR"]
        super().__init__(name, version, project=project, workspace=project, state_dir=state)

    @cached_property
    def _client(self):
        server = runpy.run_path(str(self._launcher.with_name("server.py")))["build"]()
        if server.callers.workspace:
            server.callers.workspace = str(self.workspace)
        (requests, to_server), (from_server, replies) = _pipe(), _pipe()
        thread = threading.Thread(target=Connection(server, requests, replies).serve, daemon=True)
        thread.start()
        for step in (server.close, requests.close, replies.close, thread.join, to_server.close):
            self._cleanup.callback(step)
        client = Client(to_server, from_server)
        self.hello = client.initialize()
        return client

    def request(self, method, **params):
        return self._client.request(method, params)

    def call(self, tool, meta=None, /, **arguments):
        """A bare call, with no hook before it."""
        return self.request("tools/call", name=tool, arguments=arguments, _meta=meta or {})

    def inbox(self):
        (contents,) = self.request("resources/read", uri=INBOX)["contents"]
        return json.loads(contents["text"])["notices"]


def _pipe():
    read_end, write_end = os.pipe()
    return open(read_end, "rb"), open(write_end, "wb")


def text_of(result):
    return "\n".join(part["text"] for part in result["content"] if part["type"] == "text")


def bundle_command(project, host="portable"):
    """The command that a host runs to start the project's server."""
    bundle = project / f"{host} bundle"
    if not bundle.exists():
        write(render_bundle(load_project(project).bundle(host)), bundle)
    return ["sh", str(bundle / "launch.sh"), "serve"]


def environment(state=None):
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"
    state = state or os.environ["TELLWIRE_STATE_DIR"]
    return {"PATH": path, "TELLWIRE_STATE_DIR": str(state)}


@contextmanager
def listening(command, workspace, state=None):
    """Run an HTTP server on a free loopback port, and give its URL."""
    log = workspace / "server.log"
    with log.open("w") as errors:
        server = subprocess.Popen(
            [*command, "--http", "--port", "0"],
            cwd=workspace,
            env=environment(state),
            stderr=errors,
        )
    try:
        wait_for(lambda: "Listening" in log.read_text() or server.poll() is not None)
        assert server.poll() is None, log.read_text()
        yield re.search(r"http://\S+", log.read_text())[0]
        server.terminate()
        assert server.wait(30) == 0
        assert "Traceback" not in log.read_text(), log.read_text()
    finally:
        server.kill()
        server.wait()


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def start_request(url, method, params, token=None, headers=None, body=None):
    """Send one request of the 2026-07-28 protocol, and give the connection."""
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        **params.get("_meta", {}),
    }
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {**params, "_meta": meta}}
    usual = {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": "2026-07-28",
        "Mcp-Method": method,
        "Mcp-Name": params.get("name") or params.get("uri", ""),
        **({"Authorization": f"Bearer {token}"} if token else {}),
    }
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    body = json.dumps(message) if body is None else body
    connection.request("POST", parts.path, body, usual | (headers or {}))
    return connection


def request(url, method, params, token=None, **more):
    """(status, body) of one request."""
    with closing(start_request(url, method, params, token, **more)) as connection:
        response = connection.getresponse()
        return response.status, response.read().decode()


def call(url, token, tool, **arguments):
    status, body = request(url, "tools/call", {"name": tool, "arguments": arguments}, token)
    assert status == 200, body
    return json.loads(body)["result"]
