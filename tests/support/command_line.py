"""The `tellwire` fixture: run a command in this process, in the test's own folder."""

from typing import NamedTuple

import pytest

from tellwire.cli.app import run


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def tellwire(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: Ran(run(arguments), *capsys.readouterr())
