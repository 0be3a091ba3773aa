"""What an author has checked in does not depend on Tellwire's version."""

import subprocess
import sys
from pathlib import Path

from support.projects import snapshot

README = Path(__file__).parents[2] / "README.md"
AS_A_LATER_VERSION = """
import tellwire, tellwire.core
tellwire.__version__ = tellwire.core.VERSION = "9.8.7"
from tellwire.__main__ import main
main()
"""


def test_a_later_version_starts_and_generates_the_same_project(tellwire, tmp_path, monkeypatch):
    commands = [("init", "--name", "mine", "--workflows", "vendor/t.whl"), ("generate",)]
    for name in ("now", "later"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "README.md").write_bytes(README.read_bytes())
    monkeypatch.chdir(tmp_path / "now")
    assert [tellwire(*command).code for command in commands] == [0, 0]

    def later(folder, *arguments):
        command = [sys.executable, "-c", AS_A_LATER_VERSION, *arguments]
        return subprocess.check_output(command, cwd=tmp_path / folder, text=True)

    assert "9.8.7" in later("now", "--version")
    assert "up to date" in later("now", "generate", "--check")
    for command in commands:
        later("later", *command)
    assert snapshot(tmp_path / "later") == snapshot(tmp_path / "now")
