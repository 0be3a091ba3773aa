"""`tellwire.testing` drives a plugin on every pinned host."""

from contextlib import ExitStack

import pytest
from support.real_hosts import built_in_project
from support.servers import write_project

from tellwire.notices import TellwireError
from tellwire.testing import Host

HANDLERS = """
@plugin.on("after-tool", "tool-failed")
def echo(event):
    if event.tool == "Crash":
        raise RuntimeError("the handler broke")
    facts = {"tool": event.tool, "input": event.tool_input, "in": event.caller.workspace}
    notices.post(event.kind, facts)
"""
WITH_HOOKS = [table.host for table in built_in_project().pinned if table.hooks]


@pytest.fixture
def start(tmp_path):
    with ExitStack() as running:

        def start(name, extension=None):
            write_project(tmp_path, "", extension)
            return running.enter_context(Host(name, project=tmp_path))

        yield start


@pytest.mark.parametrize("name", WITH_HOOKS)
def test_a_handler_sees_the_same_event_on_every_host(start, name):
    host = start(name, extension=HANDLERS)
    agent = host.agent()
    # On some hosts only a prompt carries notices.
    told = agent.use_tool("Edit", {"path": "a.py"}) or agent.prompt()
    assert f'"after-tool" tool="Edit" input={{"path":"a.py"}} in="{host.workspace}"' in told
    assert agent.notices == told and host.faults == []


def test_failures_faults_and_the_end_of_a_session_can_be_seen(start):
    host = start("claude", extension=HANDLERS)
    agent = host.agent()
    assert '"tool-failed"' in agent.use_tool("Bash", fails=True)
    assert agent.use_tool("Crash") == ""
    assert host.faults == ["handler echo: RuntimeError: the handler broke"]
    assert not agent.stop()
    host.command("post", "from a script")
    assert "from a script" in agent.prompt()
    agent.end()
    assert not host.command("roster")["agents"][0]["live"]


def test_what_a_host_cannot_do_is_refused(start):
    with pytest.raises(TellwireError, match="does not tell a subagent"):
        start("gemini").agent().subagent()
    with pytest.raises(TellwireError, match="no hook for Stop"):
        start("portable").hook("Stop", {})
