import os

import pytest


@pytest.fixture(autouse=True)
def state_dir(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's own ledger."""
    for name in ("TELLWIRE_PLUGIN", "TELLWIRE_AGENT", "TELLWIRE_TOKEN", "GITHUB_ACTIONS"):
        monkeypatch.delenv(name, raising=False)
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("TELLWIRE_STATE_DIR", os.fspath(folder))
    return folder
