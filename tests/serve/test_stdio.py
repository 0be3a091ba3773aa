"""The server as a host runs it: a process on two pipes."""

import json
import subprocess
from contextlib import contextmanager

from support.servers import bundle_command, environment, text_of, wait_for, write_project

from tellwire import notices
from tellwire.core.mcp.protocol import MAX_REQUEST_BYTES
from tellwire.testing._client import Client

TOOLS = """
import subprocess, sys, time
print("at import", flush=True)

@plugin.tool
def noisy() -> str:
    subprocess.run(["echo", "from a child"])
    return "read " + repr(sys.stdin.read())

@plugin.tool
def stuck():
    (plugin.state_dir() / "started").touch()
    time.sleep(600)
"""
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "t", "version": "1"},
}


@contextmanager
def process(folder):
    command = bundle_command(write_project(folder, extension=TOOLS))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen(command, cwd=folder, env=environment(), **pipes)
    try:
        yield server
    finally:
        server.kill()
        server.wait()


def line(number, method, **params):
    message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
    return json.dumps(message).encode() + b"\n"


def test_bad_lines_get_errors_and_stray_output_stays_off_the_wire(tmp_path):
    padding = "x" * MAX_REQUEST_BYTES
    id_last = {
        "method": "ping",
        "params": {"id": 0, "pad": padding},
        "jsonrpc": "2.0",
        "id": "last",
    }
    lines = [
        line(0, "initialize", **HELLO),
        b"\xff not json\n",
        b"\r\n",
        line(1, "ping", pad=padding),
        json.dumps(id_last).encode() + b"\n",
        b'{"jsonrpc": "1.0", "id": 2, "method": "ping"}\n',
        line(3, "tools/call", name=7),
        line(4, "ping", deep="X").replace(b'"X"', b"[" * 9999 + b"]" * 9999),
        line(5, "tools/call", name="post", arguments={"template": "\ud800"}),
        line(6, "tools/call", name="noisy").replace(b"\n", b"\r\n"),
    ]
    with process(tmp_path) as server:
        server.stdin.write(b"".join(lines))
        server.stdin.flush()
        replies = {r["id"]: r for r in (json.loads(server.stdout.readline()) for _ in range(9))}
        assert server.communicate(timeout=60) == (b"", None)
        assert server.returncode == 0
    codes = {name: reply["error"]["code"] for name, reply in replies.items() if "error" in reply}
    assert codes == {
        None: -32700,
        1: -32600,
        "last": -32600,
        2: -32600,
        3: -32602,
        4: -32700,
        5: -32700,
    }
    assert "limit of 8 MiB" in replies[1]["error"]["message"]
    assert text_of(replies[6]["result"]) == "read ''"


def test_a_stuck_tool_holds_up_no_other_call_nor_the_exit(tmp_path, state_dir):
    with process(tmp_path) as server:
        client = Client(server.stdin, server.stdout)
        client.initialize()
        for name in ("cancelled", "running"):
            client.send({"id": name, "method": "tools/call", "params": {"name": "stuck"}})
        wait_for((state_dir / "tellwire/extension/started").exists)
        notices.post("not lost", audience="host=portable")
        client.send({"method": "notifications/cancelled", "params": {"requestId": "cancelled"}})
        assert "not lost" in text_of(client.request("tools/call", {"name": "drain"}))
        server.stdin.close()
        assert server.wait(60) == 0


def test_a_reply_that_cannot_be_written_loses_nothing(tmp_path, start):
    notices.post("not lost", audience="host=portable")
    with process(tmp_path) as server:
        server.stdin.write(line(0, "initialize", **HELLO))
        server.stdin.flush()
        server.stdout.readline()
        server.stdout.close()
        server.stdin.write(line(1, "tools/call", name="drain"))
        server.stdin.flush()
        assert server.wait(60) == 0
        server.stdin.close()
    (row,) = start().command("list", "--all")["pending"]
    assert (row["state"], row["receipts"]) == ("pending", [])


def test_a_signal_ends_the_server_and_its_mutes(tmp_path, tellwire):
    with process(tmp_path) as server:
        client = Client(server.stdin, server.stdout)
        client.initialize()
        client.request("tools/call", {"name": "suppress", "arguments": {"key": "user:cli:t"}})
        assert len(json.loads(tellwire("list", "--all", "--json").out)["suppressed"]) == 1
        client.send({"id": None, "method": "ping"})
        assert "id must be" in client.receive()["error"]["message"]
        server.terminate()
        assert server.wait(60) == 0
        server.stdin.close()
    assert json.loads(tellwire("list", "--all", "--json").out)["suppressed"] == []
