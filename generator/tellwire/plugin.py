"""What an author's extension module uses to add tools, event handlers and an authorizer.

from tellwire import notices, plugin

@plugin.on("tool-failed")
def report(event: plugin.Event) -> None:
    notices.post("a tool failed", {"tool": event.tool}, audience=["reviewer"])

def authorize(phase: plugin.Phase, caller: plugin.Caller, notice: plugin.Notice) -> bool:
    return phase != "publish" or notice.sensitivity != "secret"
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, overload

from tellwire.core.extension import ambient
from tellwire.core.extension.api import EVENTS_MARK, TOOL_MARK, Event, Notice
from tellwire.core.model.callers import Caller
from tellwire.core.store.paths import state_folder

__all__ = ["Caller", "Event", "EventKind", "Notice", "Phase", "on", "state_dir", "tool"]

Phase = Literal["publish", "deliver", "read", "acknowledge", "published"]
EventKind = Literal[
    "session-start",
    "session-end",
    "prompt",
    "before-tool",
    "after-tool",
    "tool-failed",
    "subagent-start",
    "subagent-stop",
    "stop",
]

_Function = TypeVar("_Function", bound=Callable[..., Any])


@overload
def tool(function: _Function, /) -> _Function: ...
@overload
def tool(
    *,
    name: str | None = None,
    read_only: bool = False,
    destructive: bool | None = None,
    idempotent: bool | None = None,
    open_world: bool | None = None,
) -> Callable[[_Function], _Function]: ...
def tool(
    function: _Function | None = None,
    /,
    *,
    name: str | None = None,
    read_only: bool = False,
    destructive: bool | None = None,
    idempotent: bool | None = None,
    open_world: bool | None = None,
) -> _Function | Callable[[_Function], _Function]:
    """Offer a function as an MCP tool: its annotations are the schema, its docstring the help.

    The flags are MCP's hints to the host. One left as None is not stated.
    """
    options = {
        "name": name,
        "read_only": read_only,
        "destructive": destructive,
        "idempotent": idempotent,
        "open_world": open_world,
    }

    def mark(function: _Function) -> _Function:
        setattr(function, TOOL_MARK, options)
        return function

    return mark(function) if function else mark


def on(*kinds: EventKind) -> Callable[[_Function], _Function]:
    """Call a function with each `Event` of these kinds, as the agent whose event it is."""
    valid = get_args(EventKind)
    if not kinds or any(kind not in valid for kind in kinds):
        raise ValueError(f"plugin.on takes one or more of: {', '.join(valid)}")

    def mark(function: _Function) -> _Function:
        setattr(function, EVENTS_MARK, {*getattr(function, EVENTS_MARK, ()), *kinds})
        return function

    return mark


def state_dir() -> Path:
    """A private folder for the extension's own state, beside the ledger and shared by all hosts."""
    ledger, _ = ambient.current.get() or (ambient.bundle_ledger, None)
    if ledger:
        name = ledger.plugin.name
    else:
        from tellwire.project.session import choose_plugin

        name = choose_plugin(None).name
    folder = Path(state_folder(name))
    folder.mkdir(0o700, parents=True, exist_ok=True)
    (folder / "extension").mkdir(0o700, exist_ok=True)
    return folder / "extension"
