"""Signals to a stdio client. Both styles are tried over both transports in test_clients.py."""

import json

from support.servers import INBOX, wait_for

from tellwire import notices
from tellwire.core.operations import signals


def receipts(host, template):
    (row,) = [r for r in host.command("list", "--all")["pending"] if r["template"] == template]
    return [(receipt["kind"], receipt["channel"]) for receipt in row["receipts"]]


def signals_until_ping(host):
    host._client.send({"id": "last", "method": "ping"})
    return list(iter(lambda: host._client.receive().get("method"), None))


def test_one_signal_for_each_notice_that_the_inbox_may_show(start):
    host = start()
    host.request("resources/subscribe", uri=INBOX)
    notices.post("for another", audience="conversation=other")
    notices.post("hidden", audience="host=portable", sensitivity="secret")
    for template in ("first", "second"):
        host.command("post", template, "--to", "host=portable")
        assert host._client.receive() == {
            "jsonrpc": "2.0",
            "method": "notifications/resources/updated",
            "params": {"uri": INBOX},
        }
    assert receipts(host, "first") == [("availability", "mcp-resource-updated")]
    assert receipts(host, "[REDACTED]") == [("withheld", "mcp-resource-updated")]
    assert receipts(host, "for another") == []
    assert signals_until_ping(host) == []


def test_each_server_of_a_host_with_hooks_tells_its_own_client(start):
    hosts = [start("claude", version="2.1.260") for _ in range(3)]
    hosts[2].request("resources/subscribe", uri=INBOX)
    hosts[2].request("resources/unsubscribe", uri=INBOX)
    for host in hosts[:2]:
        host.request("resources/subscribe", uri=INBOX)
    notices.post("for everyone")
    for host in hosts[:2]:
        assert INBOX in json.dumps(host._client.receive())
    assert len(receipts(hosts[0], "for everyone")) == 2
    assert signals_until_ping(hosts[2]) == []


def test_a_ledger_that_fails_for_a_while_is_logged_once_and_watched_again(
    start, state_dir, monkeypatch
):
    failures = [notices.LedgerError("locked")] * 3

    def flaky(*arguments, real=signals.newly_available):
        if failures:
            raise failures.pop()
        return real(*arguments)

    monkeypatch.setattr(signals, "newly_available", flaky)
    host = start()
    host.request("resources/subscribe", uri=INBOX)
    notices.post("at last", audience="host=portable")
    wait_for(lambda: not failures)
    assert INBOX in json.dumps(host._client.receive())
    assert host.faults == ["watching the inbox: locked"]
