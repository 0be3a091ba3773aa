from pathlib import Path

import pytest
from tellwire.testing import Host, hosts

PROJECT = Path(__file__).parent.parent


@pytest.mark.parametrize("name", hosts(PROJECT))
def test_a_reminder_comes_with_the_result(name):
    with Host(name, project=PROJECT) as host:
        reply = host.agent().call("remind", text="update the changelog")
        assert reply.text == "Noted."
        assert "update the changelog" in reply.notices
        assert host.faults == []
