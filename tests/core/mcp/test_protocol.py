"""Versions, error codes, capabilities and roots."""

import pytest
from support.core_server import BUILT_IN, INBOX, STATELESS, text_of
from support.desk import make_repository

from tellwire.core.mcp import roots
from tellwire.core.mcp.client import Refused

VERSION = "io.modelcontextprotocol/protocolVersion"


def code(host, method, **params):
    with pytest.raises(Refused) as refusal:
        host.request(method, **params)
    return refusal.value.code


def test_a_known_handshake_version_is_agreed_and_any_other_gets_the_latest(start):
    known = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
    client = start(greet=False)._client
    agreed = [client.initialize(asked)["protocolVersion"] for asked in [*known, "2099-01-01"]]
    assert agreed == [*known, "2025-11-25"]


def test_a_client_may_discover_and_then_fall_back_to_the_handshake(start):
    host = start(greet=False)
    found = host.request("server/discover", _meta=STATELESS)
    assert (found["supportedVersions"], found["resultType"]) == (["2026-07-28"], "complete")
    assert code(host, "tools/list") == -32602
    assert code(host, "server/discover") == -32601
    assert host._client.initialize()["capabilities"].keys() == {"tools", "resources", "logging"}
    listed = host.request("tools/list")
    assert listed.keys() == {"tools"} and {tool["name"] for tool in listed["tools"]} == BUILT_IN


def test_each_wrong_request_has_its_own_code(start):
    host = start()
    assert code(host, "tools/call", name="nonesuch") == -32602
    assert code(host, "tools/call", name="drain", arguments=[]) == -32602
    assert code(host, "tools/call", name="drain", _meta="x") == -32602
    assert code(host, "resources/read", uri="other://x") == -32002
    assert code(host, "resources/read", uri="other://x", _meta=STATELESS) == -32602
    assert code(host, "prompts/get", name="x") == -32601
    assert code(host, "resources/subscribe", uri=INBOX, _meta=STATELESS) == -32601
    assert code(host, "subscriptions/listen") == -32601
    assert code(host, "tools/list", _meta={VERSION: "2026-07-28"}) == -32602
    assert code(host, "tools/list", _meta={**STATELESS, VERSION: "2099-01-01"}) == -32022


def test_no_notification_and_no_stray_response_is_answered(start):
    client = start()._client
    for method in ("initialized", "$/cancelRequest", "tools/list", "notifications/cancelled"):
        client.send({"method": method, "params": {"requestId": []}})
    client.send({"id": 7, "result": {}})
    client.send({"id": "last", "method": "ping"})
    assert client.receive()["id"] == "last"


def answer_roots(client, *folders):
    question = client.receive()
    assert question["method"] == "roots/list"
    listed = [{"uri": "https://example.com/"}, *({"uri": each.as_uri()} for each in folders)]
    client.send({"id": question["id"], "result": {"roots": listed}})


def test_with_no_workspace_the_clients_first_root_is_taken_and_followed(start, tmp_path):
    elsewhere = tmp_path / "café two"
    make_repository(elsewhere)
    host = start(greet=False)
    host._client.initialize(roots={"listChanged": True})
    answer_roots(host._client, elsewhere, tmp_path)
    host.request("resources/subscribe", uri=INBOX)
    host.post("for there", to=f"workspace={elsewhere}")
    host.post("for everyone here", to="*")
    assert host._client.receive()["params"] == {"uri": INBOX}
    assert [row["template"] for row in host.inbox()] == ["for there"]
    host._client.send({"method": "notifications/roots/list_changed"})
    answer_roots(host._client, tmp_path)
    assert host._client.receive()["params"] == {"uri": INBOX}
    assert "for everyone here" in text_of(host.call("drain"))


def test_roots_are_not_asked_for_needlessly_nor_awaited_for_ever(start, tmp_path, monkeypatch):
    monkeypatch.setattr(roots, "_PATIENCE_SECONDS", 0.01)
    placed, silent = start(greet=False, workspace=str(tmp_path)), start(greet=False)
    for host in (placed, silent):
        host._client.initialize(roots={})
    placed.begin("first", "drain")
    assert placed._client.receive()["id"] == "first"
    assert text_of(silent.call("drain")) == "null"


def test_with_no_handshake_roots_are_asked_for_in_a_result_once(start, tmp_path):
    host = start(greet=False)
    host.post("for everyone here", to="*")
    meta = {**STATELESS, "io.modelcontextprotocol/clientCapabilities": {"roots": {}}}
    assert host.call("drain", meta)["inputRequests"] == {"roots": {"method": "roots/list"}}
    answers = {"roots": {"roots": [{"uri": tmp_path.as_uri()}]}}
    again = host.request("tools/call", name="drain", _meta=meta, inputResponses=answers)
    assert "for everyone here" in text_of(again)
    assert text_of(host.call("drain", meta)) == "null"
