import pytest

from tellwire.probe.sandbox.box import Sandbox


@pytest.fixture
def box():
    with Sandbox() as sandbox:
        yield sandbox
