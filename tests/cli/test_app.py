import subprocess
import sys

import pytest

from tellwire import __version__
from tellwire.cli.app import COMMANDS, run


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_loads_and_has_help(name, capsys):
    assert run([name, "--help"]) == 0
    assert f"Usage: tellwire {name}" in capsys.readouterr().out


def test_a_misspelt_command_is_bad_input(capsys):
    assert run(["generat"]) == 2
    assert "Did you mean 'generate'" in capsys.readouterr().err


def test_version(capsys):
    assert run(["--version"]) == 0
    assert capsys.readouterr().out == f"tellwire {__version__}\n"


@pytest.mark.parametrize("arguments", [["--help"], ["post", "build failed"]])
def test_quick_commands_import_nothing_heavy(arguments, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "tellwire", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"jinja2", "jsonschema", "mcp", "pydantic", "rich"}
