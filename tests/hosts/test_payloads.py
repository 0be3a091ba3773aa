"""Captured payloads through the generated hook commands, where a host differs from the rest."""

import runpy

import pytest
from support.captures import captured

from tellwire import notices

CURSOR_PAYLOAD = {
    "conversation_id": "chat-1",
    "session_id": "chat-1",
    "hook_event_name": "postToolUse",
    "cursor_version": "2026.08.28",
    "workspace_roots": ["/example/ws"],
    "cwd": "/example/ws",
    "tool_name": "Shell",
    "tool_input": {"command": "true"},
}


def first(name, event, **values):
    return next(
        payload
        for case, payload in captured(name)
        if case == event and values.items() <= payload.items()
    )


def test_cursor_runs_claudes_hooks_too_and_gets_the_notice_once_in_its_own_shape(bundle, hook):
    claude, cursor = bundle("claude", "2.1.260"), bundle("cursor", "2026-08-28")
    notices.post("build failed", audience=["*"])
    assert hook(claude, "PostToolUse", CURSOR_PAYLOAD) == [{}]
    (response,) = hook(cursor, "postToolUse", CURSOR_PAYLOAD)
    assert list(response) == ["additional_context"]
    assert response["additional_context"].count("build failed") == 1
    assert hook(claude, "PostToolUse", CURSOR_PAYLOAD) == [{}]
    assert hook(cursor, "postToolUse", CURSOR_PAYLOAD) == []

    # Only Cursor's own key kept the Claude bundle quiet.
    unmarked = {**CURSOR_PAYLOAD, "session_id": "another"}
    del unmarked["cursor_version"]
    assert "build failed" in str(hook(claude, "PostToolUse", unmarked))


def test_gemini_delivers_nothing_until_its_last_subagent_has_ended(bundle, hook):
    folder = bundle("gemini", "0.72.0")
    begins = first("gemini-0.72.0", "BeforeTool", tool_name="invoke_agent")
    ends = first("gemini-0.72.0", "AfterTool", tool_name="invoke_agent")
    inner = first("gemini-0.72.0", "AfterTool", tool_name="complete_task")
    for _ in range(2):
        hook(folder, "BeforeTool", begins)
    notices.post("build failed", audience=["*"])
    for payload in (inner, ends, inner):
        assert hook(folder, "AfterTool", payload) == []
    assert "build failed" in str(hook(folder, "AfterTool", ends))


def test_gemini_delivers_again_after_a_subagent_that_was_cancelled(bundle, hook):
    folder = bundle("gemini", "0.72.0")
    hook(folder, "BeforeTool", first("gemini-0.72.0", "BeforeTool", tool_name="invoke_agent"))
    notices.post("build failed", audience=["*"])
    assert "build failed" in str(hook(folder, "BeforeAgent", first("gemini-0.72.0", "BeforeAgent")))


def test_gemini_drops_context_after_a_failed_tool_so_the_notice_waits(bundle, hook):
    folder = bundle("gemini", "0.72.0")
    payload = first("gemini-0.72.0", "AfterTool")
    notices.post("build failed", audience=["*"])
    failed = {**payload, "tool_response": {"error": {"message": "File not found."}}}
    assert hook(folder, "AfterTool", failed) == []
    assert "build failed" in str(hook(folder, "AfterTool", payload))


def test_gemini_drops_context_when_a_session_is_cleared_so_the_notice_waits(bundle, hook):
    folder = bundle("gemini", "0.72.0")
    notices.post("build failed", audience=["*"])
    cleared = {**first("gemini-0.72.0", "SessionStart"), "source": "clear"}
    assert hook(folder, "SessionStart", cleared) == []
    assert "build failed" in str(hook(folder, "BeforeAgent", first("gemini-0.72.0", "BeforeAgent")))


def test_a_copilot_subagent_has_its_parents_root_and_session(bundle, hook):
    folder = bundle("copilot", "1.0.102")
    start = first("copilot-1.0.102", "subagentStart")
    root = start["parentAgentId"]
    notices.post("whole tree", audience=[f"root={root},session={root}"])
    notices.post("root alone", audience=[f"conversation={root}"])
    child = str(
        hook(
            folder,
            "postToolUse",
            first("copilot-1.0.102", "postToolUse", sessionId=start["agentId"]),
        )
    )
    assert "whole tree" in child and "root alone" not in child


def test_copilot_gets_its_toast_on_a_line_before_the_response(bundle, hook):
    notices.post("build failed", severity="error", audience=["*"])
    payload = first("copilot-1.0.102", "postToolUse")
    toast, response = hook(bundle("copilot", "1.0.102"), "postToolUse", payload)
    assert toast["type"] == "progress" and "build failed" in toast["message"]
    assert list(response) == ["additionalContext"]


def test_qwen_gets_no_notice_in_its_system_prompt(bundle, hook):
    folder = bundle("qwen", "0.24.4")
    notices.post("build failed", audience=["*"])
    assert hook(folder, "SessionStart", first("qwen-0.24.4", "SessionStart")) == []
    prompt = first("qwen-0.24.4", "UserPromptSubmit")
    assert "build failed" in str(hook(folder, "UserPromptSubmit", prompt))


def test_a_qwen_prompt_without_its_submitted_text_is_still_a_persons(bundle):
    host = runpy.run_path(str(bundle("qwen", "0.24.4") / "adapter.py"))["HOST"]
    prompt = first("qwen-0.24.4", "UserPromptSubmit")
    del prompt["submitted_prompt"]
    assert host.observe("UserPromptSubmit", prompt).prompt == "MAINTASK"


@pytest.mark.parametrize("has_runtime", [True, False])
@pytest.mark.parametrize("tool", ["Shell", "MCP:drain"])
def test_cursor_gets_json_that_grants_nothing_before_a_tool(
    bundle, hook, monkeypatch, has_runtime, tool
):
    claude, cursor = bundle("claude", "2.1.358"), bundle("cursor", "2026-08-28")
    if not has_runtime:
        monkeypatch.setenv("PATH", "/usr/bin:/bin")
    notices.post("build failed", audience=["*"])
    payload = {**CURSOR_PAYLOAD, "hook_event_name": "preToolUse", "tool_name": tool}
    assert hook(cursor, "preToolUse", payload) == hook(claude, "PreToolUse", payload) == [{}]


def test_cursor_gets_a_post_from_its_second_root(bundle, hook, tmp_path, monkeypatch):
    folder, second = bundle("cursor", "2026-08-28"), tmp_path / "second"
    second.mkdir()
    payload = {**CURSOR_PAYLOAD, "workspace_roots": ["/example/ws", str(second)]}
    hook(folder, "sessionStart", payload)
    monkeypatch.chdir(second)
    notices.post("build failed", audience=["*"])
    assert "build failed" in str(hook(folder, "postToolUse", payload))


def test_cursor_continues_a_cancelled_turn_only_after_the_person_speaks(bundle, hook):
    folder = bundle("cursor", "2026-08-28")
    hook(folder, "sessionStart", CURSOR_PAYLOAD)
    notices.post("build failed", audience=["conversation=chat-1"])
    assert hook(folder, "stop", {**CURSOR_PAYLOAD, "status": "aborted"}) == []
    hook(folder, "beforeSubmitPrompt", {**CURSOR_PAYLOAD, "prompt": "Go on."})
    (response,) = hook(folder, "stop", {**CURSOR_PAYLOAD, "status": "completed"})
    assert list(response) == ["followup_message"]
