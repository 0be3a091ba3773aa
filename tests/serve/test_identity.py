"""A tool call and the hooks around it are one caller, by whatever means the host's table names."""

import json
from pathlib import Path

import pytest
from support.servers import PNG, text_of

from tellwire import notices

PAYLOADS = Path(__file__).parents[1] / "payloads"


@pytest.mark.parametrize("name", ["claude", "codex", "cursor", "copilot", "opencode", "amp"])
def test_a_subagent_tells_its_sibling_and_nobody_else(start, name):
    root = start(name).agent()
    sender, sibling = root.subagent(), root.subagent()
    assert not sender.call("post", template="schema changed", audience=[sibling.key]).failed
    assert root.call("drain").text == sender.call("drain").text == "null"
    assert sibling.call("drain").notices.count("schema changed") == 1
    (row,) = json.loads(sender.call("published").text)
    assert [(r["kind"], r["caller"]) for r in row["receipts"]] == [("attempt", sibling.key)]
    assert root.notices == sender.notices == ""


def test_captured_calls_resolve_to_the_agents_of_captured_hooks(start):
    def captured(file):
        lines = (PAYLOADS / file).read_text(encoding="utf-8").splitlines()
        return {case["case"]: case["message"] for case in map(json.loads, lines)}

    cases = captured("claude-2.1.260.jsonl")
    hook = cases["hook.PreToolUse.subB.mcp"] | {"tool_name": "mcp__plugin_tellwire_notices__post"}
    host = start("claude", version="2.1.260")
    host.hook("PreToolUse", hook)
    result = host.call("post", cases["mcp.tools-call.subagent"]["params"]["_meta"], template="t")
    assert f'"audience":["conversation:{hook["agent_id"]}"]' in text_of(result)

    meta = captured("codex-0.147.0.jsonl")["mcp-calls-nested-v2"][1]["params"]["_meta"]
    result = start("codex", version="0.147.0").call("post", meta, template="t")
    assert f'"audience":["conversation:{meta["threadId"]}"]' in text_of(result)


def test_an_unknown_caller_claims_nothing_and_sees_only_what_its_axes_match(start):
    host = start("claude")
    agent = host.agent()
    notices.post("for everyone")
    notices.post("for one agent", audience=agent.key)
    meta = {"claudecode/toolUseId": "never seen"}
    refused = [host.call("drain", meta), host.call("ack", meta, id="n1")]
    for result in [*refused, host.call("suppress", meta, key="user:cli:t")]:
        assert result["isError"] and "identity is unknown" in text_of(result)
    (listed,) = host.call("list", meta)["content"]
    assert [row["template"] for row in json.loads(listed["text"])["pending"]] == ["for everyone"]
    assert [row["template"] for row in host.inbox()] == ["for everyone"]
    told = agent.use_tool("Bash")
    assert told.count("for everyone") == told.count("for one agent") == 1


def test_two_agents_making_the_same_call_at_once_are_not_guessed_between(start):
    host = start("cursor")
    for conversation in ("one", "two"):
        host.hook("preToolUse", {"conversation_id": conversation, "tool_name": "MCP:drain"})
    assert "identity is unknown" in text_of(host.call("drain"))


def test_a_workspace_is_taken_from_meta_only_when_there_is_just_one(start, tmp_path):
    host = start("codex")

    def post_from(*folders):
        turn = {"thread_id": "t", "workspaces": {str(folder): {} for folder in folders}}
        return host.call("post", {"x-codex-turn-metadata": turn}, template="t", audience=["*"])

    assert not post_from(tmp_path)["isError"]
    assert "not observed" in text_of(post_from(tmp_path, tmp_path.parent))


def test_where_text_may_be_dropped_only_drain_claims(start):
    host = start("codex")
    agent = host.agent()
    meta = {"x-codex-turn-metadata": {"thread_id": agent.id}}
    notices.post("first", audience=agent.key)
    assert "first" not in text_of(host.call("roster", meta))
    assert agent.call("roster").notices.count("first") == 1
    notices.post("second", audience=agent.key)
    assert "second" in text_of(host.call("drain", meta))


def test_a_host_that_shows_no_images_gets_a_picture_as_a_file(start):
    agent = start("copilot").agent()
    notices.post("rendered", {"shot": notices.image(PNG)}, audience=agent.key)
    reply = agent.call("drain")
    assert reply.pictures == []
    assert Path(reply.notices.split('(picture "')[1].split('"')[0]).read_bytes() == PNG


def test_the_roster_marks_the_caller_and_its_names_can_be_addressed(start):
    host = start("claude")
    reviewer, author = host.agent("reviewer"), host.agent("author")
    roster = json.loads(author.call("roster").text)
    assert {agent["name"]: agent["you"] for agent in roster} == {"reviewer": False, "author": True}
    author.call("post", template="ready", audience=["reviewer"])
    assert reviewer.stop()
    assert "from agent author" in reviewer.call("drain").notices
