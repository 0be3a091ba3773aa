"""A pinned host's captured payloads, through the hook commands that its bundle declares."""

import json
import os
import subprocess
from pathlib import Path

from support.captures import captured


class CapturedHooks:
    """`name` is the table's, `commands` is by event, and `env` is what the host would add."""

    def __init__(self, name, commands, **env):
        self._sent = captured(name)
        self._commands = commands
        self._env = {key: str(value) for key, value in env.items()}

    def payload(self, event, **values):
        """The first of this event that has these values. None stands for a missing field."""
        return next(
            payload
            for case, payload in self._sent
            if case == event and all(payload.get(key) == value for key, value in values.items())
        )

    def output(self, payload):
        """What the hook prints, with the current folder for the captured one."""
        return subprocess.run(
            ["sh", "-c", self._commands[payload["hook_event_name"]]],
            input=json.dumps(payload).replace('"/work', f'"{Path.cwd()}'),
            env=os.environ | self._env,
            capture_output=True,
            text=True,
            check=True,
        ).stdout

    def fire(self, event, **values):
        return self.output(self.payload(event, **values))


def grouped_commands(file):
    """From a hook config in Claude Code's format."""
    config = json.loads(file.read_bytes())["hooks"]
    return {event: groups[0]["hooks"][0]["command"] for event, groups in config.items()}
