import sysconfig
import time
from pathlib import Path

import pytest


@pytest.fixture
def wrapper(workspace, monkeypatch):
    """The words that start `tellwire run`, in a work tree of the test's own."""
    monkeypatch.chdir(workspace)
    return [str(Path(sysconfig.get_path("scripts"), "tellwire")), "run"]


@pytest.fixture
def desk(make_desk):
    """On the clock that the command uses."""
    desk = make_desk()
    desk.ledger.now = lambda: int(time.time() * 1000)
    return desk
