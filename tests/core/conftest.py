import pytest
from support.bundle_hooks import BundleHooks, write_bundles
from support.command_line import tellwire  # noqa: F401
from support.desk import Desk


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / ".git").mkdir()
    return tmp_path


@pytest.fixture
def make_desk(workspace):
    made = []

    def make(extension=None, **plugin):
        if extension:
            (workspace / "extension.py").write_text(extension)
            plugin["extension"] = str(workspace / "extension.py")
        made.append(Desk(workspace, **plugin))
        return made[-1]

    yield make
    for desk in made:
        desk.ledger.close()


@pytest.fixture
def desk(make_desk):
    return make_desk()


@pytest.fixture(scope="session")
def bundles(tmp_path_factory):
    return write_bundles(tmp_path_factory.mktemp("bundles") / "a folder with spaces")


@pytest.fixture
def hooks(bundles, workspace, monkeypatch):
    monkeypatch.chdir(workspace)
    return BundleHooks(bundles / "claude", workspace)
