import pytest
from support.installing import new_machine


@pytest.fixture
def machine():
    with new_machine() as made:
        yield made
