"""From a host's own tool and arguments to an action that reads alike on every host."""

from __future__ import annotations

import json
import os

from tellwire.core.rules.json_paths import value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from tellwire.core.model.kinds import Action

_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class ToolKind:
    """What one of a host's tools does, and the paths in its input that say to what."""

    def __init__(
        self,
        action: Action,
        *,
        command: Sequence[str] = (),
        paths: Sequence[str] = (),
        patch: Sequence[str] = (),
        cwd: Sequence[str] = (),
        output: Sequence[str] = (),
    ) -> None:
        self.action = action
        self.command = command
        self.paths = paths
        self.patch = patch
        self.cwd = cwd
        # These are paths in its result.
        self.output = output

    @staticmethod
    def among(tools: Mapping[str, ToolKind], tool: str) -> ToolKind | None:
        """A name that ends in * stands for all that start so. The longest wins."""
        if tool in tools:
            return tools[tool]
        starts = [name for name in tools if name.endswith("*") and tool.startswith(name[:-1])]
        return tools[max(starts, key=len)] if starts else None


class ToolUse:
    """One call of a tool. `folder` is where the agent is."""

    def __init__(self, kind: ToolKind, tool_input: object, folder: str) -> None:
        self._kind = kind
        self._input = _parsed(tool_input)
        self.action = kind.action
        self.cwd = _absolute(_text(value(self._input, *kind.cwd)), folder)
        self.command = _text(value(self._input, *kind.command))

    def paths(self) -> list[str]:
        """Each file that the call names, a patch's old and new ones too."""
        named: list[object] = []
        for place in self._kind.paths:
            found = value(self._input, place)
            named += found if isinstance(found, list) else [found]
        if self._kind.patch:
            is_bare = isinstance(self._input, str)
            patch = _text(self._input if is_bare else value(self._input, *self._kind.patch))
            for line in patch.split("\n"):
                # The hosts' own parser takes an indented head too.
                head = line.strip()
                named += [
                    head[len(start) :].strip() for start in _PATCH_HEADS if head.startswith(start)
                ]
        return [*{_absolute(path, self.cwd): 0 for path in named if isinstance(path, str) and path}]

    def output(self, result: object) -> str:
        """The parts of a result that the table names. An error is bare text, and counts whole."""
        if not (self._kind.output and isinstance(whole := _parsed(result), dict)):
            return _said(result)
        return "\n".join(filter(None, (_said(value(whole, place)) for place in self._kind.output)))

    def with_command(self, command: str) -> object:
        """The tool's whole input with another command, or None if it has none."""
        place = next((p for p in self._kind.command if value(self._input, p) is not None), None)
        if place is None:
            return None
        changed = holder = json.loads(json.dumps(self._input))
        *steps, last = [int(step) if step.isdigit() else step for step in place.split(".")]
        for step in steps:
            holder = holder[step]
        holder[last] = command
        return changed


def _parsed(tool_input: Any) -> object:
    """Some hosts give a tool's arguments or result as JSON text."""
    if isinstance(tool_input, str) and tool_input.startswith("{"):
        try:
            return json.loads(tool_input)
        except ValueError:
            pass
    return tool_input


def _absolute(path: str, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path))) if path else folder


def _text(found: object) -> str:
    if isinstance(found, list) and all(isinstance(word, str) for word in found):
        import shlex

        return shlex.join(found)
    return found if isinstance(found, str) else ""


def _said(result: object) -> str:
    """A result as text: itself, its lines, its text blocks, or else its JSON."""
    if result is None or isinstance(result, str):
        return result or ""
    if isinstance(result, list) and all(isinstance(line, str) for line in result):
        return "\n".join(result)
    blocks = value(result, "content") or result
    if isinstance(blocks, list) and (texts := [value(block, "text") for block in blocks]):
        if any(isinstance(text, str) for text in texts):
            return "\n".join(text for text in texts if isinstance(text, str))
    return json.dumps(result, ensure_ascii=False)
