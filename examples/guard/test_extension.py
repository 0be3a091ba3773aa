import runpy
from pathlib import Path

import pytest

from tellwire.testing import Host, hosts

PROJECT = Path(__file__).parent
is_forced_removal = runpy.run_path(str(PROJECT / "removal.py"))["is_forced_removal"]


@pytest.mark.parametrize("name", hosts(PROJECT, feature="deny"))
def test_a_forced_removal_is_denied_and_nothing_else_is(name):
    with Host(name, project=PROJECT) as host:
        agent = host.agent()
        step = agent.run_command("rm -rf build")
        assert step.decision == "denied" and ".trash/" in step.reason
        assert agent.run_command("rm build/log").decision is None
        assert agent.edit_file("rm -rf.txt", "rm -rf").decision is None
        assert host.faults == []


@pytest.mark.parametrize(
    "command",
    [
        "rm -fr x",
        "rm -R -f x",
        "rm x --recursive --force",
        "cd y && sudo /bin/rm -vrf x",
        "sh -c 'rm -rf x'",
        "echo $(\\rm -r \\\n -f x)",
        "ls | xargs rm -rf",
    ],
)
def test_each_spelling_is_found(command):
    assert is_forced_removal(command)


@pytest.mark.parametrize(
    "command", ["", "rm -r x", "rm --force x", "rm -- -rf", "rm -f x; ls -r", "confirm -rf", "rm -"]
)
def test_other_commands_pass(command):
    assert not is_forced_removal(command)
