"""The server as a host runs it: a process on two pipes."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from support.core_server import text_of, wait_for

import tellwire
from tellwire.core.mcp.client import Client
from tellwire.core.mcp.protocol import MAX_REQUEST_BYTES

PACKAGE = Path(tellwire.__file__).parent
BOOT = "import sys; sys.path.append(sys.argv[1]); from tellwire.bundle import start; "
BOOT += "sys.exit(start(sys.argv[2:]))"
SERVER = """
import os
from tellwire.bundle import NoticeServer, Plugin, ToolDefinition, run_server

def main(argv):
    server = NoticeServer(Plugin(extension=os.path.abspath("extension.py")), "portable")
    server.add_inbox("internal")
    schema = {"type": "object", "properties": {}}
    names = ("noisy", "stuck")
    tools = [ToolDefinition(name=n, input_schema=schema, annotations={}) for n in names]
    server.add_author_tools(tools)
    return run_server(server, argv)
"""
TOOLS = """
import subprocess, sys, time
from tellwire import plugin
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


def command(folder, *flags, packages=PACKAGE.parent):
    (folder / "server.py").write_text(SERVER)
    (folder / "extension.py").write_text(TOOLS)
    return [sys.executable, "-I", "-S", *flags, "-c", BOOT, packages, "2", "server.py"]


@contextmanager
def process(folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen(command(folder), cwd=folder, **pipes)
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
        line(4, "ping", deep="X").replace(b'"X"', b"[" * 999_999 + b"]" * 999_999),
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


def test_a_stuck_tool_holds_up_no_other_call_nor_the_exit(tmp_path, state_dir, start):
    with process(tmp_path) as server:
        client = Client(server.stdin, server.stdout)
        client.initialize()
        for name in ("cancelled", "running"):
            client.send({"id": name, "method": "tools/call", "params": {"name": "stuck"}})
        wait_for((state_dir / "tellwire/extension/started").exists)
        start().post("not lost")
        client.send({"method": "notifications/cancelled", "params": {"requestId": "cancelled"}})
        assert "not lost" in text_of(client.request("tools/call", {"name": "drain"}))
        server.stdin.close()
        assert server.wait(60) == 0


def test_a_reply_that_cannot_be_written_loses_nothing(tmp_path, start):
    start().post("not lost")
    with process(tmp_path) as server:
        server.stdin.write(line(0, "initialize", **HELLO))
        server.stdin.flush()
        server.stdout.readline()
        server.stdout.close()
        server.stdin.write(line(1, "tools/call", name="drain"))
        server.stdin.flush()
        assert server.wait(60) == 0
        server.stdin.close()
    (row,) = start().pending()
    assert (row["state"], row["receipts"]) == ("pending", [])


def test_a_signal_ends_the_server_and_its_mutes(tmp_path, start):
    with process(tmp_path) as server:
        client = Client(server.stdin, server.stdout)
        client.initialize()
        client.request("tools/call", {"name": "suppress", "arguments": {"key": "user:cli:t"}})
        assert len(start().everything()["suppressed"]) == 1
        client.send({"id": None, "method": "ping"})
        assert "id must be" in client.receive()["error"]["message"]
        server.terminate()
        assert server.wait(60) == 0
        server.stdin.close()
    assert start().everything()["suppressed"] == []


def test_listing_tools_imports_nothing_that_only_a_call_needs(tmp_path):
    lines = line(0, "initialize", **HELLO) + line(1, "tools/list")
    run = command(tmp_path, "-X", "importtime")
    done = subprocess.run(run, input=lines, cwd=tmp_path, capture_output=True, timeout=60)
    assert b'"name":"noisy"' in done.stdout and b"at import" not in done.stderr
    imported = {text.rpartition("|")[2].strip() for text in done.stderr.decode().splitlines()}
    assert "tellwire.core.mcp.stdio" in imported
    assert not imported & {"site", "typing", "hashlib", "asyncio", "argparse", "inspect"}


def test_a_runtime_without_the_http_server_says_so(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "tellwire", ignore=shutil.ignore_patterns("serve"))
    run = [*command(tmp_path, packages=tmp_path), "--http"]
    done = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and done.stderr.startswith("a packaged plugin serves only")
