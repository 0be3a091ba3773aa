"""A scripted agent: each thing that it does fires the events that its host would."""

from __future__ import annotations

import base64
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from tellwire.core.mcp.client import Client
from tellwire.core.model.errors import TellwireError
from tellwire.core.rules import block, json_paths
from tellwire.project.bundle import Bundle


class _Stage(Protocol):
    """What an agent needs of its `Host`."""

    name: str
    workspace: Path
    _bundle: Bundle

    @property
    def _client(self) -> Client: ...

    def hook(
        self, event: str, payload: Mapping[str, object], agent_name: str | None = None
    ) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Reply:
    """What the model gets for a call. `notices` may have come on the result, or by a hook."""

    text: str
    structured: Mapping[str, Any] | None
    pictures: list[bytes]
    failed: bool
    notices: str


class Agent:
    """Made by `Host.agent` and `Agent.subagent`. `notices` is every block that it has had.

    An event that the host lacks, or that the bundle does not wire, is passed over.
    """

    def __init__(self, host: _Stage, parent: Agent | None, name: str | None) -> None:
        self.id = str(uuid.uuid4())
        self.notices = ""
        self._host = host
        self._bundle = host._bundle
        self._parent = parent
        self._root: Agent = parent._root if parent else self
        self._name = name
        self._fire("subagent-start" if parent else "session-start")

    @property
    def key(self) -> str:
        """The audience entry that names this agent alone."""
        return f"conversation:{self.id}"

    def subagent(self) -> Agent:
        hooks = self._bundle.table.hooks
        if hooks is None or hooks.subagent_tools:
            raise TellwireError(f"{self._host.name} does not tell a subagent from its parent")
        return Agent(self._host, self, None)

    def prompt(self, text: str = "Go on.") -> str:
        """The person types something. Returns the notices that come with it."""
        return self._fire("prompt", {"prompt": text})

    def use_tool(
        self, tool: str, tool_input: Mapping[str, object] | None = None, *, fails: bool = False
    ) -> str:
        """Use one of the host's own tools. Returns the notices that come before and after it."""
        call = {"tool": tool, "tool-input": tool_input or {}, "call-id": str(uuid.uuid4())}
        return self._fire("before-tool", call) + self._close(call, fails)

    def call(self, tool: str, /, **arguments: object) -> Reply:
        """Call a tool of the plugin's MCP server."""
        name = f"{self._bundle.own_tool_prefix or ''}{tool}"
        call = {"tool": name, "tool-input": arguments, "call-id": str(uuid.uuid4())}
        before = self._fire("before-tool", call)
        mcp = self._bundle.table.mcp
        meta = json_paths.payload_of(mcp.identity if mcp else {}, self._axes() | call)
        result = self._host._client.request(
            "tools/call", {"name": tool, "arguments": arguments, "_meta": meta}
        )
        texts = [part["text"] for part in result["content"] if part["type"] == "text"]
        images = [part["data"] for part in result["content"] if part["type"] == "image"]
        riding = self._hear(texts.pop() if texts[-1:] and _is_block(texts[-1]) else None)
        return Reply(
            text="\n".join(texts),
            structured=result.get("structuredContent"),
            pictures=[base64.b64decode(image) for image in images],
            failed=result["isError"],
            notices=before + riding + self._close(call, result["isError"]),
        )

    def stop(self) -> bool:
        """End the turn. True if the plugin makes the agent go on."""
        kind = "subagent-stop" if self._parent else "stop"
        return self._fire(kind, output="continuation") != ""

    def end(self) -> None:
        """End the session."""
        self._root._fire("session-end")

    def _close(self, call: Mapping[str, object], failed: bool) -> str:
        hooks = self._bundle.table.hooks
        if failed and hooks and "failed" in hooks.fields:
            return self._fire("after-tool", {**call, "failed": "failed"})
        return self._fire("tool-failed" if failed else "after-tool", call)

    def _axes(self) -> dict[str, object]:
        return {
            "session": self._root.id,
            "root": self._root.id,
            "parent": self._parent and self._parent.id,
            "conversation": self.id,
            "workspace": str(self._host.workspace),
        }

    def _fire(
        self, kind: str, fields: Mapping[str, object] | None = None, output: str = "context"
    ) -> str:
        hooks = self._bundle.table.hooks
        event = next((event for event in self._bundle.events if event.kind == kind), None)
        if hooks is None or event is None:
            return ""
        facts = {**self._axes(), **(fields or {})}
        paths = {**event.identity, **hooks.fields}
        if self._parent is None and "conversation" in paths:
            # The paths before the last are those that only a subagent's payload has.
            paths["conversation"] = paths["conversation"][-1:]
        payload = json_paths.payload_of(paths, facts)
        response = self._host.hook(event.name, payload, self._root._name)
        place = getattr(event, output)
        text = json_paths.value(response, place.field) if place else None
        return self._hear(text) if _is_block(text) else str(text or "")

    def _hear(self, text: object) -> str:
        heard = f"{text}\n" if text else ""
        self.notices += heard
        return heard


def _is_block(text: object) -> bool:
    return isinstance(text, str) and text.startswith(block.HEADER)
