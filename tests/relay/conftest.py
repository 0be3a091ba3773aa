import itertools

import pytest
from support.nats import Machine, Nats


@pytest.fixture
def make(tmp_path):
    """`make(Nats, ...)` or `make(Machine, ...)`, in a folder of its own, and ended afterwards."""
    made, numbers = [], itertools.count()

    def make(kind, *arguments, **options):
        made.append(kind(tmp_path / f"{kind.__name__} {next(numbers)}", *arguments, **options))
        return made[-1]

    yield make
    for each in made:
        each.kill()


@pytest.fixture
def server(make):
    return make(Nats)


@pytest.fixture
def laptop(make, server):
    return make(Machine, server.url)


@pytest.fixture
def ci(make, server):
    origin = "https://x-access-token:made-up@GitHub.com/Acme/shop"
    return make(Machine, server.url, origin=origin, branch="fix", env={"TELLWIRE_ACTOR": "ci"})
