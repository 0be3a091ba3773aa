import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.packages import python39  # noqa: F401
from support.shim_host import StandIn

from tellwire.emit.output import render_bundle
from tellwire.emit.writer import write
from tellwire.project.load import load_project


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """The current folder, with this environment's `tellwire` first on PATH."""
    folder = (tmp_path / "work").resolve()
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    return folder


@pytest.fixture
def bundle(tmp_path):
    """Generates a built-in table's bundle, under a path with a space."""

    def generate(host, version, handlers=None, settings=""):
        if handlers:
            (tmp_path / "x.py").write_text(f"from tellwire import plugin\n{handlers}")
            (tmp_path / "pyproject.toml").write_text(
                f'[tool.tellwire]\nextension = "x.py"\n{settings}'
            )
        folder = tmp_path / "my bundles" / host
        write(render_bundle(load_project(tmp_path, {host: version}).bundle(host)), folder)
        return folder

    return generate


@pytest.fixture
def start(workspace):
    started = []

    def launch(*arguments):
        started.append(StandIn(*arguments))
        return started[-1]

    yield launch
    for host in started:
        host.close()


@pytest.fixture
def hook(workspace):
    """Runs an event's command as the bundle's hook config has it. Returns each line of JSON."""

    def run(folder, event, payload):
        entry = json.loads((folder / "hooks/hooks.json").read_bytes())["hooks"][event][0]
        entry = entry.get("hooks", [entry])[0]
        roots = ("extensionPath", "PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT")
        done = subprocess.run(
            entry.get("command") or entry["bash"],
            shell=True,
            input=json.dumps(payload).replace("/example/ws", str(workspace)),
            env=os.environ | dict.fromkeys(roots, str(folder)),
            capture_output=True,
            text=True,
            check=True,
        )
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run
