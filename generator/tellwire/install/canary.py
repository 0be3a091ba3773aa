"""Trying an installed bundle on a throwaway ledger, so that nobody's notices or roster change."""

import json
import re
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tellwire.core.mcp.protocol import CHECK
from tellwire.core.rules.json_paths import payload_of, value
from tellwire.core.store import faults, paths
from tellwire.core.store.paths import state_folder
from tellwire.install import programs
from tellwire.install.checks import Check, note, ok, problem
from tellwire.project.bundle import Bundle
from tellwire.tables.model import EventSpec

_CALLER = "tellwire-doctor"


def try_bundle(bundle: Bundle, folder: Path, reinstall: str) -> list[Check]:
    with tempfile.TemporaryDirectory(prefix="tellwire-doctor-") as scratch:
        trial = _Trial(bundle, folder, Path(scratch), reinstall)
        checks = [trial.canary()] if "next-event" in bundle.ceilings else []
        return [*checks, trial.server()] if bundle.table.mcp else checks


class _Trial:
    def __init__(self, bundle: Bundle, folder: Path, scratch: Path, reinstall: str) -> None:
        self._bundle = bundle
        self._folder = folder
        self._scratch = scratch
        self._reinstall = reinstall
        self._plugin = bundle.settings.name
        root_variables = re.findall(r"\$\{(\w+)\}", bundle.table.layout.root or "")
        self._env = {"TELLWIRE_STATE_DIR": str(scratch)} | dict.fromkeys(
            root_variables, str(folder)
        )
        state = scratch / self._plugin
        state.mkdir()
        self._log = state / faults.LOG
        with suppress(OSError):  # The runtime has a check of its own.
            shutil.copy(Path(state_folder(self._plugin), paths.RUNTIME_FILE), state)

    def canary(self) -> Check:
        event = self._event()
        if event is None or event.context is None:
            return note("canary", "not sent: it would run the plugin's own event handlers")
        command = self._hook_command(event)
        if command is None:
            return problem("canary", f"the bundle has no {event.name} hook", self._reinstall)
        word = f"canary {secrets.randbelow(10**9)}"
        try:
            self._tellwire("post", word, "--sensitivity=public", f"--to=conversation={_CALLER}")
            output = self._run(command, json.dumps(self._payload(event)))
            if any(word in str(value(line, event.context.field)) for line in _json_lines(output)):
                return ok("canary", f"came back from the installed {event.name} hook")
            if not self._log.exists() and self._was_withheld():
                return note("canary", "the hook ran, and the plugin's authorizer held it back")
        except programs.ProgramFailed as failure:
            return problem("canary", str(failure), self._reinstall)
        return problem(
            "canary",
            str(programs.ProgramFailed(command, "lost the canary", output)),
            self._reinstall,
        )

    def server(self) -> Check:
        command = ["sh", str(self._folder / "launch.sh"), "serve"]
        remedy = f"mend that cause, then {self._reinstall}"
        self._log.unlink(missing_ok=True)
        try:
            with programs.talking_to(command, env=self._env, cwd=self._scratch) as client:
                client.initialize()
                listed = client.request("tools/list")
                client.request(CHECK)
        except programs.ProgramFailed as failure:
            return problem("server", str(failure), remedy)
        if self._log.exists():
            cause = self._log.read_text(encoding="utf-8").rpartition("\t")[2].strip()
            return problem("server", f"starts, with a fault: {cause}", remedy)
        return ok("server", f"starts, and lists {len(listed['tools'])} tools")

    def _event(self) -> EventSpec | None:
        """One that carries context. An author's handler could do anything, so it is not run."""
        events = [
            e for e in self._bundle.events if e.context and e.kind not in self._bundle.handled
        ]
        return min(events, key=lambda event: event.kind != "after-tool", default=None)

    def _hook_command(self, event: EventSpec) -> list[str] | None:
        """The command as it stands in the installed files, or as the shim would run it."""
        table = self._bundle.table
        if table.hooks and table.hooks.mechanism == "js-shim":
            return ["sh", str(self._folder / "launch.sh"), "hook", event.name]
        for name in table.layout.files:
            with suppress(OSError, ValueError):
                for text in _strings(json.loads((self._folder / name).read_bytes())):
                    if f" hook {event.name} " in text:
                        return ["sh", "-c", text]
        return None

    def _payload(self, event: EventSpec) -> dict[str, Any]:
        facts = dict.fromkeys(("conversation", "session", "root"), _CALLER)
        facts["workspace"] = str(self._scratch)
        return payload_of(event.identity, facts)

    def _was_withheld(self) -> bool:
        return '"withheld"' in self._tellwire("published", "--json")

    def _tellwire(self, *arguments: str) -> str:
        command = [sys.executable, "-P", "-m", "tellwire", *arguments, "--plugin", self._plugin]
        return self._run(command)

    def _run(self, command: list[str], feed: str = "") -> str:
        return programs.run(command, feed=feed, env=self._env, cwd=self._scratch)


def _json_lines(output: str) -> Iterator[object]:
    for line in output.splitlines():
        with suppress(ValueError):
            yield json.loads(line)


def _strings(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _strings(item)
