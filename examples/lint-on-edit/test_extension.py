from pathlib import Path

import pytest

from tellwire.testing import Host, hosts

PROJECT = Path(__file__).parent


@pytest.mark.parametrize("name", hosts(PROJECT, feature="handler-context"))
def test_the_model_is_told_of_a_broken_edit_and_of_nothing_else(name):
    with Host(name, project=PROJECT) as host:
        agent = host.agent()
        told = agent.edit_file("my app/main.py", "x = 1\ndef (\n").context
        assert f"{host.workspace}/my app/main.py:2: invalid syntax" in told
        assert agent.read_file("my app/main.py").context == ""
        assert agent.edit_file("my app/main.py", "x = 1\n").context == ""
        assert "data.json:1: Expecting value" in agent.edit_file("data.json", "[1, ?]").context
        assert agent.edit_file("deleted.py").context == ""
        assert host.faults == []
