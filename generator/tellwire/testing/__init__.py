"""Test a plugin against any pinned host's payloads, without the host.

    from tellwire.testing import Host, hosts

    @pytest.mark.parametrize("name", hosts())
    def test_a_failure_comes_with_the_result(name):
        with Host(name) as host:
            reply = host.agent().call("run_tests")
        assert "tests failed" in reply.notices

The project's bundle is generated into a temporary folder, and its hooks and server run as the host
would run them, with a ledger and a workspace of their own.
"""

from tellwire.testing._agent import Agent, Reply
from tellwire.testing._host import Host, hosts
from tellwire.testing._steps import Step

__all__ = ["Agent", "Host", "Reply", "Step", "hosts"]
