"""Streamable HTTP: tokens, actors, limits, and `post --server`."""

import json
import os
import socket
import stat
import sys
from contextlib import closing

import pytest
from support.servers import (
    INBOX,
    PNG,
    call,
    listening,
    request,
    start_request,
    text_of,
    wait_for,
    write_project,
)

from tellwire import notices
from tellwire.core.mcp.protocol import MAX_REQUEST_BYTES
from tellwire.serve.tokens import Tokens

SERVE = [sys.executable, "-m", "tellwire", "serve"]
WAITS = """
import time

@plugin.tool
def wait():
    (plugin.state_dir() / "started").touch()
    while not (plugin.state_dir() / "go").exists():
        time.sleep(0.01)

def authorize(phase, caller, notice):
    if phase == "deliver" and notice.template == "not lost":
        (plugin.state_dir() / "claiming").touch()
    return True
"""


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder, state = tmp_path_factory.mktemp("served"), tmp_path_factory.mktemp("state")
    write_project(folder, extension=WAITS)
    command = [
        *SERVE,
        "codex",
        "--pin",
        "codex=0.147.0",
        "--allow-origin",
        "https://dashboard.example",
    ]
    with listening(command, folder, state) as url:
        yield url, folder, state


@pytest.fixture
def url(shared, monkeypatch):
    """One server for all of these tests, so each test uses actors of its own."""
    monkeypatch.setenv("TELLWIRE_STATE_DIR", str(shared[2]))
    return shared[0]


def issue(actor):
    return Tokens("tellwire").issue(actor)


def status(url, token=None, **more):
    return request(url, "tools/list", {}, token, **more)[0]


def test_a_missing_wrong_or_revoked_token_gets_401(url, tellwire):
    first, second = (tellwire("token", "issue", "ci").out.strip() for _ in range(2))
    assert [status(url, token) for token in (first, None, first[:-1], "é")] == [200, 401, 401, 401]
    grants = [g for g in json.loads(tellwire("token", "list", "--json").out) if g["actor"] == "ci"]
    assert tellwire("token", "revoke", grants[0]["id"]).code == 0
    assert sorted([status(url, first), status(url, second)]) == [200, 401]
    tellwire("token", "revoke", "ci")
    assert [status(url, token) for token in (first, second, None)] == [401] * 3


def test_tokens_are_kept_only_as_hashes_in_private_files(tellwire, state_dir):
    token = tellwire("token", "issue", "ci").out.strip()
    (file,) = [path for path in state_dir.rglob("*") if path.is_file()]
    assert token[4:] not in f"{file}{file.read_text()}{tellwire('token', 'list').out}"
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (file, *file.parents[:2])]
    assert modes == [0o600, 0o700, 0o700]
    assert tellwire("token", "issue", "a,host=b").code == tellwire("token", "revoke", "x").code == 2


def test_two_actors_never_see_each_others_notices(url):
    ann, bob = issue("ann"), issue("bob")
    notices.post("for ann", audience="actor:ann")
    notices.post("for an agent", audience="conversation:thread")
    posing = {"_meta": {"x-codex-turn-metadata": {"thread_id": "thread"}}}
    call(url, ann, "post", template="from ann", audience=["actor:absent"])
    seen = [request(url, "resources/read", {"uri": INBOX, **posing}, bob)]
    for tool in ("list", "drain", "published"):
        seen.append(request(url, "tools/call", {"name": tool, **posing}, bob))
    assert [code for code, _ in seen] == [200] * 4
    assert "ann" not in str(seen) and "for an agent" not in str(seen)
    assert text_of(call(url, bob, "withdraw", template="from ann")) == '{"withdrawn":0}'
    (row,) = json.loads(text_of(call(url, ann, "published")))
    assert (row["publisher"]["actor"], row["state"]) == ("ann", "pending")


def test_a_session_belongs_to_the_actor_that_opened_it(url):
    owner, other = issue("owner"), issue("other")
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    headers = {"MCP-Protocol-Version": "2025-11-25"}
    with closing(start_request(url, "initialize", hello, owner, headers)) as connection:
        headers["Mcp-Session-Id"] = connection.getresponse().headers["Mcp-Session-Id"]
    ping = {"headers": headers, "body": '{"jsonrpc": "2.0", "id": 2, "method": "ping"}'}
    assert (status(url, owner, **ping), status(url, other, **ping)) == (200, 404)


def test_signals_go_to_each_stream_of_the_addressee_until_its_token_is_revoked(url, tellwire):
    def listen(token):
        wanted = {"notifications": {"resourceSubscriptions": [INBOX]}}
        stream = start_request(url, "subscriptions/listen", wanted, token).getresponse()
        messages = (json.loads(line[5:]) for line in stream if line.startswith(b"data:"))
        assert next(messages)["method"].endswith("acknowledged")
        return messages

    token = issue("heard")
    streams = [listen(token), listen(token), listen(issue("bystander")), listen(issue("gone"))]
    Tokens("tellwire").revoke("gone")
    # Once this is signalled, no poll that began before the revocation is still going.
    notices.post("earlier", audience="actor:heard")
    assert [next(stream)["params"]["uri"] for stream in streams[:2]] == [INBOX, INBOX]
    posted = notices.post("news", audience=["actor:gone", "actor:heard"])
    assert [next(stream)["params"]["uri"] for stream in streams[:2]] == [INBOX, INBOX]
    rows = json.loads(tellwire("list", "--all", "--json").out)["pending"]
    (row,) = [row for row in rows if row["id"] == posted]
    assert [(r["kind"], r["caller"]) for r in row["receipts"]] == [("availability", "actor:heard")]


def test_a_client_that_hangs_up_gets_its_notices_next_time(url, shared):
    token, marks = issue("impatient"), shared[2] / "tellwire/extension"
    notices.post("not lost", audience="actor:impatient")
    with closing(start_request(url, "tools/call", {"name": "wait"}, token)):
        wait_for((marks / "started").exists)
    assert status(url, token) == 200
    (marks / "go").touch()
    wait_for((marks / "claiming").exists)
    wait_for(lambda: "not lost" in text_of(call(url, token, "drain")), 25)


def test_bad_requests_get_errors_and_the_server_goes_on(url):
    token = issue("clumsy")
    too_long = {"Content-Length": str(MAX_REQUEST_BYTES + 1)}
    assert [
        status(url, token, body=b"\xff{"),
        status(url, token, body="[" * 9999 + "]" * 9999),
        status(url, token, body="[]"),
        status(url, token, body="{", headers={"MCP-Protocol-Version": "2025-06-18"}),
        status(url, token, body="", headers=too_long),
        status(url, token, headers={"Origin": "https://elsewhere.example"}),
        status(url.replace("/mcp", "/other"), token),
        status(url, token, headers={"Origin": "https://dashboard.example"}),
    ] == [400, 400, 400, 400, 413, 403, 404, 200]


def test_a_script_on_another_machine_posts_and_withdraws(url, shared, tellwire, monkeypatch):
    reader = ("--as", f"conversation=agent,workspace={shared[1]}")
    remote = ("--server", url.removesuffix("/mcp"), "--json")
    monkeypatch.setenv("TELLWIRE_TOKEN", issue("runner") + "\n")
    with open("shot.png", "wb") as file:
        file.write(PNG)
    details = ("-p", "job=lint ✗", "--image", "shot=shot.png", "--ttl", "1m", "--severity", "error")
    posted = json.loads(tellwire("post", "build failed", *details, *remote).out)
    assert (posted["audience"], posted["actionable"]) == (["*"], False)
    (row,) = json.loads(tellwire("list", *reader, "--json").out)["pending"]
    assert (row["key"], row["params"]["job"]) == ("user:runner/cli:build failed", ["lint ✗"])
    assert row["expiresAtMs"] - row["lastAtMs"] == 60_000
    assert os.path.getsize(row["params"]["shot"][0]["picture"]) == len(PNG)
    assert "no agent named" in tellwire("post", "t", "--to", "nobody", *remote).err
    assert json.loads(tellwire("withdraw", "build failed", *remote).out) == {"withdrawn": 1}

    monkeypatch.delenv("TELLWIRE_TOKEN")
    refused = tellwire("post", "t", *remote)
    assert refused.code == 2 and "a bearer token is required; set TELLWIRE_TOKEN" in refused.err


def test_a_server_that_is_not_there_is_named(tellwire):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        ran = tellwire("post", "t", "--server", f"http://127.0.0.1:{unheard.getsockname()[1]}")
    assert ran.code == 2 and "Connection refused" in ran.err
    assert "takes a URL" in tellwire("post", "t", "--server", "build-machine").err


def test_loopback_is_open_until_a_token_is_issued_and_never_again(tmp_path):
    with listening(SERVE, tmp_path) as url:
        assert url.startswith("http://127.0.0.1:")
        assert status(url) == 200
        assert status(url, headers={"Host": "rebound.example"}) == 421
        # The server must also stop cleanly with a stream open.
        stream = start_request(url, "subscriptions/listen", {"notifications": {}}).getresponse()
        assert stream.status == 200
        issue("only")
        Tokens("tellwire").revoke("only")
        assert status(url) == 401


def test_it_will_not_listen_beyond_loopback_without_tokens(tellwire, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it listened"))
    ran = tellwire("serve", "--http", "--bind", "0.0.0.0")
    assert ran.code == 2 and "beyond loopback, without tokens" in ran.err


def test_a_port_in_use_is_named(tellwire):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = tellwire("serve", "--http", "--port", str(taken.getsockname()[1]))
    assert ran.code == 2 and "Address already in use" in ran.err


def test_http_options_are_not_ignored_on_stdio(tellwire):
    assert "need --http" in tellwire("serve", "--port", "9000").err
