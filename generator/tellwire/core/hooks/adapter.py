"""The words in which a generated adapter describes its host."""

from __future__ import annotations

from tellwire.core.model.callers import Caller
from tellwire.core.model.plugin import Plugin
from tellwire.core.rules.block import DEFAULT_CAP, Cap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from tellwire.core.model.kinds import ChannelName, EventKind, Sensitivity

    # From an event's name and some text, the part of a response that carries the text.
    Shape = Callable[[str, str], dict[str, object]]


class HookEvent:
    """One of the host's hook events, with the shape of each thing that its response can carry."""

    def __init__(
        self,
        kind: EventKind,
        *,
        context: Shape | None = None,
        cap: Cap = DEFAULT_CAP,
        continuation: Shape | None = None,
        toast: Shape | None = None,
        toast_on_own_line: bool = False,
    ) -> None:
        self.kind = kind
        self.context = context
        self.cap = cap
        self.continuation = continuation
        self.toast = toast
        self.toast_on_own_line = toast_on_own_line


class HookInput:
    """What one payload says.

    `is_root` is set where the host names every subagent's parent and this payload names none.
    `prompt` is empty for a prompt event that no person caused, and None if the host does not say.
    """

    def __init__(
        self,
        caller: Caller,
        *,
        parent: str | None = None,
        is_root: bool = False,
        tool: str | None = None,
        tool_input: object = None,
        call_id: str | None = None,
        prompt: str | None = None,
        continued: bool = False,
        failed: bool = False,
    ) -> None:
        self.caller = caller
        self.parent = parent
        self.is_root = is_root
        self.tool = tool
        self.tool_input = tool_input
        self.call_id = call_id
        self.prompt = prompt
        self.continued = continued
        self.failed = failed


class WakeMethod:
    """How a waiter starts an idle agent's turn: by `command`, by `socket`, or else by exiting 2."""

    def __init__(
        self, *, command: tuple[str, ...] = (), socket: Mapping[str, object] | None = None
    ) -> None:
        self.command = command
        self.socket = socket


class Adapter:
    """`ceilings` holds the wired channels. `observe` gives None for another host's payload.

    `joins_calls` says that the MCP server learns its caller from the hook before each call.
    `handled` holds the kinds of event for which the author has a handler.
    """

    def __init__(
        self,
        name: str,
        plugin: Plugin,
        *,
        ceilings: Mapping[ChannelName, Sensitivity],
        events: Mapping[str, HookEvent],
        observe: Callable[[str, dict[str, object]], HookInput | None],
        own_tool_prefix: str | None = None,
        joins_calls: bool = False,
        subagent_tool: str | None = None,
        handled: tuple[EventKind, ...] = (),
        wake: WakeMethod | None = None,
    ) -> None:
        self.name = name
        self.plugin = plugin
        self.ceilings = ceilings
        self.events = events
        self.observe = observe
        self.own_tool_prefix = own_tool_prefix
        self.joins_calls = joins_calls
        self.subagent_tool = subagent_tool
        self.handled = handled
        self.wake = wake
