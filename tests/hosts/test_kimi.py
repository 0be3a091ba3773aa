"""Kimi Code, which has a flat list of hooks and installs a plugin only from its own UI."""

import json

import pytest
from support.captured_hooks import CapturedHooks
from support.host_checks import check_install, check_package

from tellwire import notices
from tellwire.probe.fake_model.script import Say

NAME = "kimi-2.1.0"
SECOND_CHOICE = "\x1b[B\r"


@pytest.fixture
def hooks(bundle, workspace):
    folder = bundle(*NAME.split("-"))
    entries = json.loads((folder / "kimi.plugin.json").read_bytes())["hooks"]
    commands = {entry["event"]: entry["command"] for entry in entries}
    return CapturedHooks(NAME, commands, KIMI_PLUGIN_ROOT=folder)


def test_a_prompt_gets_a_message_or_no_output_at_all(hooks):
    # Whatever else a hook prints, even {}, goes to the model.
    assert hooks.fire("UserPromptSubmit") == ""
    notices.post("build failed", audience=["*"])
    assert hooks.fire("PostToolUse") == ""
    response = json.loads(hooks.fire("UserPromptSubmit"))
    assert list(response) == ["message"] and "build failed" in response["message"]
    assert hooks.fire("UserPromptSubmit") == ""


def test_a_subagents_stop_is_not_continued_for_the_roots_notice(hooks):
    hooks.fire("SessionStart")
    hooks.fire("PreToolUse", tool_name="Agent")
    notices.post("build failed", audience=[f"conversation={hooks.payload('Stop')['session_id']}"])
    assert hooks.fire("Stop") == ""
    hooks.fire("PostToolUse", tool_name="Agent")
    assert json.loads(hooks.fire("Stop"))["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_name_passes_to_a_new_session_that_starts_before_the_old_one_ends(hooks, monkeypatch):
    monkeypatch.setenv("TELLWIRE_AGENT", "erin")
    start = hooks.payload("SessionStart")
    hooks.output(start)
    notices.post("build failed", audience=["erin"])
    hooks.output({**start, "session_id": "next"})
    hooks.output({**start, "hook_event_name": "SessionEnd", "reason": "exit"})
    prompt = {**hooks.payload("UserPromptSubmit"), "session_id": "next"}
    assert "build failed" in hooks.output(prompt)


def test_a_missing_runtime_is_told_once_in_a_session(hooks, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert "tellwire install kimi" in json.loads(hooks.fire("UserPromptSubmit"))["message"]
    assert hooks.fire("UserPromptSubmit") == ""


def type_in_the_ui(host, home, line, dialog, plugins):
    """Type a command and confirm it. It is done when the host lists these plugins."""
    listing = home / ".kimi-code/plugins/installed.json"

    def is_done():
        listed = json.loads(listing.read_bytes())["plugins"] if listing.exists() else None
        return listed is not None and [entry["id"] for entry in listed] == plugins

    ui = host.open({"root": [Say()]})
    ui.wait(host.transcript.turns, "end a turn")
    ui.submit(line, lambda: ui.shows(dialog))
    ui.press(SECOND_CHOICE)
    ui.wait(is_done, "change its list of plugins")
    ui.process.terminate()


def add(host, home, plugin):
    line = f"/plugins install {home}/.kimi-code/plugins/managed/{plugin}"
    type_in_the_ui(host, home, line, "Trust and install", [plugin])


@pytest.mark.real_host
def test_install():
    def user_steps(machine, host):
        assert "/plugins install" in machine.problems()["steps"]
        add(host, machine.box.home, "tellwire")

    def undo_steps(machine, host):
        type_in_the_ui(host, machine.box.home, "/plugins remove tellwire", "Remove plugin", [])

    checks = check_install("kimi", user_steps=user_steps, undo_steps=undo_steps)
    assert checks["steps"]["status"] == "ok"


@pytest.mark.real_host
def test_package(python39):
    check_package("kimi", python39, user_steps=lambda who: add(who.host, who.box.home, "alpha"))
