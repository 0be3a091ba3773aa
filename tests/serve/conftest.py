from contextlib import ExitStack

import pytest
from support.command_line import tellwire  # noqa: F401
from support.servers import ThreadHost, write_project


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Start a host in a project that is also the workspace, and the test's own folder."""
    monkeypatch.chdir(tmp_path)
    with ExitStack() as running:

        def start(name="portable", settings="", extension=None, version=None):
            write_project(tmp_path, settings, extension)
            return running.enter_context(ThreadHost(name, tmp_path, version))

        yield start
