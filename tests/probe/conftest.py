import pytest

from tellwire.probe.sandbox import terminal
from tellwire.probe.sandbox.box import Sandbox


@pytest.fixture
def quick_typist(monkeypatch):
    """The toy host reads whole lines, so keys need no pause between them."""
    monkeypatch.setattr(terminal, "_KEY_PAUSE", 0)
    monkeypatch.setattr(terminal, "_STILLNESS", 0)


@pytest.fixture
def box():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def project_folder(tmp_path, monkeypatch):
    """An empty working directory, with a host cache of its own."""
    monkeypatch.setenv("TELLWIRE_CACHE_DIR", str(tmp_path / "cache"))
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder
