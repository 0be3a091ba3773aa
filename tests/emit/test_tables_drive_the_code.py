"""A made-up host works from its table alone, and a change to the table changes what runs.

Everything here goes through the commands that the generated bundle declares.
"""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.projects import EVIDENCE, changed, example_table, make_project

from tellwire import notices

INBOX = "agent-bundle://notices/inbox"
CLASSES = ("public", "internal", "secret")


def up_to(ceiling):
    return {"state": "supported", "ceiling": ceiling, "evidence": [EVIDENCE]}


def post_each_class(audience):
    for sensitivity in CLASSES:
        notices.post(f"canary-{sensitivity}", sensitivity=sensitivity, audience=[audience])


def classes_in(output):
    return [name for name in CLASSES if f"canary-{name}" in json.dumps(output)]


class Acme:
    """The made-up host: it reads the manifest, and runs what it finds there."""

    def __init__(self, folder):
        self.folder = folder
        self.manifest = json.loads((folder / "acme-plugin.json").read_text())
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
        self.environment = os.environ | {"ACME_PLUGIN": str(folder), "PATH": path}

    def fire(self, event, worker=None, **call):
        payload = {"run": {"id": "r1"}, "folders": [os.getcwd()], "call": call or {"name": "sh"}}
        payload |= {"worker": {"id": worker}} if worker else {}
        (entry,) = self.manifest["on"][event]
        done = subprocess.run(
            ["sh", "-c", entry["run"]],
            input=json.dumps(payload).encode(),
            env=self.environment,
            capture_output=True,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "null")

    @contextmanager
    def server(self):
        """Yields the server's capabilities, and a function that makes a request."""
        config = self.manifest["servers"]["notices"]
        arguments = [word.replace("${ACME_PLUGIN}", str(self.folder)) for word in config["args"]]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            [config["command"], *arguments], env=self.environment, **pipes
        ) as run:

            def send(**message):
                print(json.dumps({"jsonrpc": "2.0", **message}), file=run.stdin, flush=True)

            def ask(method, **params):
                send(id=method, method=method, params=params)
                return next(reply for reply in map(json.loads, run.stdout) if "id" in reply)

            client = {"clientInfo": {"name": "acme", "version": "1"}, "capabilities": {}}
            hello = ask("initialize", protocolVersion="2025-06-18", **client)
            send(method="notifications/initialized")
            yield hello["result"]["capabilities"], ask


@pytest.fixture
def acme(tellwire, tmp_path):
    def generate(changes=(), settings=""):
        table = example_table()
        for where, value in dict(changes).items():
            changed(table, where, value)
        make_project(tmp_path, table, settings=settings)
        assert tellwire("generate", "--out", "a folder with spaces").code == 0
        return Acme(tmp_path / "a folder with spaces/acme")

    return generate


def test_a_notice_reaches_one_agent_once_in_the_hosts_own_shape(acme):
    host = acme()
    host.fire("begin")
    notices.post("build failed", audience=["conversation=w1"])
    assert host.fire("afterCall") is None
    assert host.fire("afterCall", "w2") is None
    assert host.fire("beforeCall", "w1") is None
    response = host.fire("afterCall", "w1")
    assert "build failed" in response["say"].pop("text")
    assert response == {"say": {"to": "model"}}
    assert host.fire("afterCall", "w1") is None


@pytest.mark.parametrize(
    ("channel", "settings", "arrive"),
    [
        (up_to("secret"), "", ["public", "internal", "secret"]),
        ({"state": "supported"}, "", ["public", "internal"]),
        (up_to("public"), "", ["public"]),
        (up_to("secret"), 'max-sensitivity = "public"', ["public"]),
        ({"state": "unavailable", "evidence": [EVIDENCE]}, "", []),
        (..., "", []),
    ],
)
def test_a_channels_state_and_ceiling_decide_what_a_hook_carries(acme, channel, settings, arrive):
    host = acme({"channels next-event": channel}, settings)
    post_each_class("conversation=r1")
    assert classes_in(host.fire("afterCall")) == arrive


@pytest.mark.parametrize(("ceiling", "arrive"), [("secret", [*CLASSES]), ("public", ["public"])])
def test_the_inboxs_ceiling_decides_what_the_server_discloses(acme, ceiling, arrive):
    host = acme({"channels mcp-inbox": up_to(ceiling)})
    post_each_class("conversation=w1")
    post_each_class("host=acme")
    with host.server() as (_, ask):
        assert classes_in(ask("resources/read", uri=INBOX)) == arrive
        host.fire("beforeCall", "w1", name="notices.drain", args={})
        assert classes_in(ask("tools/call", name="drain", arguments={})) == arrive


@pytest.mark.parametrize(
    ("changes", "inbox", "subscribe"),
    [
        ({"channels mcp-resource-updated": {"state": "supported"}}, True, True),
        ({}, True, False),
        ({"channels mcp-inbox": ...}, False, False),
    ],
)
def test_the_server_has_only_the_routes_that_are_declared(acme, changes, inbox, subscribe):
    with acme(changes).server() as (capabilities, ask):
        tools = {tool["name"] for tool in ask("tools/list")["result"]["tools"]}
        assert "post" in tools
        assert ("drain" in tools) == inbox
        assert ("result" in ask("resources/read", uri=INBOX)) == inbox
        assert ("result" in ask("resources/subscribe", uri=INBOX)) == subscribe
        assert capabilities.get("resources", {}).get("subscribe", False) == subscribe


def test_the_cap_and_its_unit_bound_the_response(acme):
    sizes = {}
    for unit in ("utf-8", "characters"):
        host = acme({"hooks events afterCall context cap": {"size": 1500, "unit": unit}})
        for number in range(20):
            notices.post(f"{number} {'é' * 100}", audience=[f"conversation={unit}"])
        text = host.fire("afterCall", unit)["say"]["text"]
        sizes[unit] = (len(text), len(text.encode()))
    assert sizes["utf-8"][1] <= 1500
    assert sizes["characters"][0] <= 1500 < sizes["characters"][1]


def test_table_text_stays_text_in_python_and_shell(acme, tmp_path):
    text = "'\"\"\"''' $(touch ran) `touch ran` \\ | ) ;;\n<b>*é {{ 1 }}"
    host = acme(
        {
            "title": text,
            "label": text,
            "hooks foreign-keys": [text],
            "hooks subagent-tool": text,
            "hooks own-tool-prefix": text,
            "hooks identity conversation": [text, "run.id"],
            "hooks events begin context": {"field": text, "with": {"also": text}},
            "mcp identity": {"mechanism": "meta", "conversation": [text]},
        }
    )
    assert host.fire("beforeCall") is None
    notices.post("build failed", audience=["conversation=r1"])
    response = host.fire("begin")
    assert "build failed" in response[text]
    assert response["also"] == text

    notices.post("tests failed", audience=["conversation=w1"])
    with host.server() as (_, ask):
        drained = ask("tools/call", name="drain", arguments={}, _meta={text: "w1"})
    assert "tests failed" in json.dumps(drained)
    assert not list(tmp_path.rglob("ran"))
