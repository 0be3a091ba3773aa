"""Captured payloads through the generated hook commands, where a host differs from the rest."""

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
    assert hook(claude, "PostToolUse", CURSOR_PAYLOAD) == []
    (response,) = hook(cursor, "postToolUse", CURSOR_PAYLOAD)
    assert list(response) == ["additional_context"]
    assert response["additional_context"].count("build failed") == 1
    assert hook(claude, "PostToolUse", CURSOR_PAYLOAD) == []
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
