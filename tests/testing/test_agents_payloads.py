"""What `tellwire.testing` sends has the keys and types of what the real host sent."""

from contextlib import suppress

import pytest
from support import captures

from tellwire.notices import TellwireError
from tellwire.testing import Host


class Recorder(Host):
    def hook(self, event, payload, agent_name=None):
        self.sent.append((event, payload))
        return {}


def shape(payload):
    return {(key, type(item)) for key, item in payload.items()}


def is_a_subagents(payload):
    return "agent_id" in payload or "agentId" in payload


@pytest.mark.parametrize("name", captures.WITH_COMMAND_HOOKS)
def test_each_payload_is_part_of_a_captured_one(name, tmp_path):
    with Recorder(*name.split("-", 1), project=tmp_path) as host:
        host.sent = []
        root = host.agent()
        root.prompt()
        root.use_tool("Bash", {"command": "true"})
        if name.split("-")[0] != "gemini":  # No failed call of its tools was captured.
            root.use_tool("Bash", {"command": "false"}, fails=True)
        root.stop()
        roots = len(host.sent)
        # Not every host gives a subagent an id beside its session's.
        if any(is_a_subagents(real) for _, real in captures.hook_payloads(name)):
            with suppress(TellwireError):
                child = root.subagent()
                child.use_tool("Bash", {"command": "true"})
                child.stop()
        of_child = range(roots, len(host.sent))
        root.end()
    assert roots >= 5
    for index, (event, payload) in enumerate(host.sent):
        alike = [
            shape(real)
            for real_event, real in captures.hook_payloads(name)
            if real_event == event and is_a_subagents(real) == (index in of_child)
        ]
        assert is_a_subagents(payload) == (index in of_child), (event, payload)
        if event not in captures.missing(name):
            assert any(shape(payload) <= real for real in alike), (event, payload)
