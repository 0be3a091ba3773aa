"""Handlers' decisions, and a new session's place, through the shims."""

import re

import pytest
from support.shim_host import AMP, OPENCODE, prompt

from tellwire import notices

pytestmark = pytest.mark.node

HANDLERS = """
@plugin.on("before-tool", actions=["shell"], fail="deny")
def guard(event):
    return {
        "rm": plugin.deny("No."),
        "push": plugin.ask("Really?"),
        "slow": plugin.rewrite(command="quick"),
    }.get(event.command)

@plugin.on("after-tool", actions=["shell"])
def echo(event):
    return plugin.context(f"It said {event.output}")

@plugin.on("session-start")
def greet(event):
    return plugin.context("House rules.")

@plugin.on("prompt")
def screen(event):
    return plugin.deny("Not that.") if "password" in event.prompt else None
"""


def opencode_call(host, command, tool="bash"):
    return host.fire("tool.execute.before", "root", {"tool": tool}, {"args": {"command": command}})


def amp_call(host, command, tool="shell_command"):
    return host.fire("tool.call", "root", {"tool": tool, "input": {"command": command}})


def test_opencode_applies_each_decision(start, bundle):
    host = start(bundle(*OPENCODE, HANDLERS), "run")
    assert prompt(host, "root", text="my password") == {"threw": "Error: Not that."}
    assert host.next("toast") == "Not that."
    assert [part["text"] for part in prompt(host, "root")] == ["Go on.", "House rules."]
    assert len(prompt(host, "root")) == 1
    assert opencode_call(host, "rm") == {"threw": "Error: No."}
    assert "Really?" in opencode_call(host, "push")["threw"]
    assert opencode_call(host, "slow") == {"args": {"command": "quick"}}
    assert opencode_call(host, "ls") == {"args": {"command": "ls"}}
    result = host.fire("tool.execute.after", "root", {"tool": "bash"}, {"output": "hi"})
    assert result == {"output": "hi\n\nIt said hi"}


def test_amp_applies_each_decision(start, bundle):
    folder = bundle(*AMP, HANDLERS)
    host = start(folder)
    host.fire("session.start", "root")
    assert host.fire("agent.start", "root", {"message": "my password"}) == {}
    assert (host.next("log"), host.next("toast")) == ("cancelled", "Not that.")
    assert host.fire("agent.start", "root", {"message": "Go"})["message"] == {
        "content": "House rules."
    }
    assert amp_call(host, "rm") == {"action": "reject-and-continue", "message": "No."}
    assert amp_call(host, "push")["message"] == "The user has not approved this: Really?"
    assert amp_call(start(folder, "approve"), "push") == {"action": "allow"}
    assert amp_call(host, "slow")["message"].startswith("Run this command instead: quick\n")
    done = {"tool": "Bash", "input": {}, "status": "done", "output": {"output": "hi"}}
    assert host.fire("tool.result", "root", done)["output"] == {"output": "hi\n\nIt said hi"}


@pytest.mark.parametrize(("table", "call"), [(OPENCODE, opencode_call), (AMP, amp_call)])
@pytest.mark.parametrize("launcher", ["exec sleep 60", "exit 1", "echo nonsense"])
def test_a_guard_denies_its_own_tools_when_no_answer_comes(start, bundle, table, call, launcher):
    folder = bundle(*table, HANDLERS, 'state = "none"')
    (folder / "launch.sh").write_text(f'[ "$1" = hook ] || exit; echo "$2" >> ran; {launcher}')
    wiring = folder / "wiring.js"
    wiring.write_text(re.sub(r": 120\b", ": 0.2", wiring.read_text()))
    host = start(folder)
    assert "could not check this" in str(call(host, "ls"))
    with open("ran") as ran:
        assert "tool." in ran.read()
        assert "could not check this" not in str(call(host, "ls", tool="read"))
        assert not ran.read(), "a call that no handler wants starts nothing"


@pytest.mark.parametrize(
    ("mode", "first_is_idle", "is_created", "heir"),
    [
        ("terminal", True, True, "second"),
        ("terminal", False, True, "first"),
        ("terminal", True, False, "first"),
        ("serve", True, True, "first"),
    ],
)
def test_only_a_terminals_new_session_takes_an_idle_ones_name(
    start, bundle, monkeypatch, mode, first_is_idle, is_created, heir
):
    folder = bundle(*OPENCODE)
    with monkeypatch.context() as patch:
        patch.setenv("TELLWIRE_AGENT", "builder")
        host = start(folder, mode)
    prompt(host, "first")
    if first_is_idle:
        host.fire("session.idle", "first")
    if is_created:
        host.fire("session.created", "second", {"info": {"id": "second"}})
    prompt(host, "second")
    notices.post("build failed", audience=["builder"], actionable=False)
    told = [name for name in ("second", "first") if "build failed" in str(prompt(host, name))]
    assert told == [heir]
