"""Running a generated bundle's hooks as its host would: by the commands that it declares."""

import json
import os
import subprocess
import sys
from pathlib import Path

from support.projects import SOURCE_PINS, make_project

from tellwire.emit.output import render_project
from tellwire.emit.writer import write
from tellwire.project.load import load_project

SYSTEM_PATH = "/usr/bin:/bin"


def write_bundles(folder, settings=""):
    folder.mkdir(parents=True, exist_ok=True)
    pins = {host: SOURCE_PINS[host] for host in ("claude", "codex")}
    make_project(folder, pins=pins, settings=settings)
    write(render_project(load_project(folder)), folder / "generated")
    return folder / "generated"


class BundleHooks:
    def __init__(self, bundle, workspace):
        self.bundle = bundle
        self.workspace = workspace
        self.env = {
            "PATH": f"{Path(sys.executable).parent}:{SYSTEM_PATH}",
            "CLAUDE_PLUGIN_ROOT": str(bundle),
            "CURSOR_PLUGIN_ROOT": str(bundle),
            "PLUGIN_ROOT": str(bundle),
            "TELLWIRE_STATE_DIR": os.environ["TELLWIRE_STATE_DIR"],
        }

    def command(self, event):
        config = json.loads((self.bundle / "hooks/hooks.json").read_bytes())
        first = config["hooks"][event][0]
        return first.get("hooks", [first])[0]["command"]

    def payload(self, session="root", **fields):
        return json.dumps({"session_id": session, "cwd": str(self.workspace), **fields}).encode()

    def run(self, event, payload, **options):
        """The finished process. A hook that fails its host fails the test."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = ["/bin/sh", "-c", self.command(event)]
        return subprocess.run(
            command, input=payload, env=self.env, check=True, timeout=60, **options
        )

    def respond(self, event="PostToolUse", session="root", **fields):
        output = self.run(event, self.payload(session, **fields)).stdout
        return json.loads(output) if output else {}

    def context(self, event="PostToolUse", session="root", **fields):
        response = self.respond(event, session, **fields)
        return response.get("hookSpecificOutput", {}).get("additionalContext")
