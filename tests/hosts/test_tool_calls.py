"""The Event that a handler gets for tool calls that real hosts made."""

import json
import subprocess

import pytest
from support import captures

RECORDER = """
import json
def record(e):
    with open("events", "a") as log:
        print(json.dumps([e.kind, e.action, e.command, list(e.paths), e.cwd, e.output]), file=log)
plugin.on("after-tool")(record)
plugin.on("tool-failed")(record)
"""
ROOT, FILE = "/example/ws", "/example/ws/sub/a b.txt"


@pytest.mark.parametrize(
    ("name", "command", "folder"),
    [
        ("copilot-1.0.102", "cd sub; echo hello", ROOT),
        ("gemini-0.72.0", "echo hello", f"{ROOT}/sub"),
        ("qwen-0.24.4", "echo hello", f"{ROOT}/sub"),
        ("forwarded/opencode-1.19.5", "echo hello", f"{ROOT}/sub"),
    ],
)
def test_a_command_a_write_a_read_and_an_edit_read_alike(bundle, workspace, name, command, folder):
    launcher = bundle(*name.split("/")[-1].split("-", 1), RECORDER) / "launch.sh"
    for event, payload in captures.hook_payloads(name):
        text = json.dumps(payload)
        if any(word in text for word in ("echo hello", "a b.txt", f"{ROOT}/missing")):
            subprocess.run(["sh", launcher, "hook", event], input=text.encode(), check=True)
    events = [json.loads(line) for line in (workspace / "events").read_text().splitlines()]
    start = next(n for n, event in enumerate(events) if event[2] == command)
    shell, write, read, edit, *others = events[start:]
    assert shell[:5] == ["after-tool", "shell", command, [], folder]
    assert "hello\n" in shell[5]
    assert write[:5] == edit[:5] == ["after-tool", "edit", "", [FILE], ROOT]
    assert read[:5] == ["after-tool", "read", "", [FILE], ROOT]
    assert "one" in read[5]
    if "opencode" not in name:
        search, failure = others[:2]
        assert search[:4] == ["after-tool", "search", "", [f"{ROOT}/sub"]]
        assert failure[:4] == ["tool-failed", "read", "", [f"{ROOT}/missing"]]
        assert "not found" in failure[5] or "does not exist" in failure[5]
