"""What an agent does, in terms that fit every host."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

ROOT = "root"


@dataclass(frozen=True)
class Shell:
    """Run a command. `meanwhile` is called after its pre-tool hook and before it ends."""

    command: str = "true"
    meanwhile: Callable[[], object] | None = None


@dataclass(frozen=True)
class Edit:
    """Create a file with the host's editing tool. A relative `path` is from the run's folder."""

    path: str
    text: str


@dataclass(frozen=True)
class Fail:
    """Make a tool call that fails."""


@dataclass(frozen=True)
class HostTool:
    """Call a tool of the bundle's MCP server, or of another `plugin`'s that bears its name."""

    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    plugin: str | None = None


@dataclass(frozen=True)
class Read:
    """Read a resource of the bundle's MCP server."""

    uri: str


class Spawn:
    """Start these subagents at once. The parent goes on when all have ended a turn."""

    def __init__(self, *agents: str) -> None:
        self.agents = agents


@dataclass(frozen=True)
class Say:
    """End the turn. Later steps are played if the host starts another."""

    text: str = "done"


Action: TypeAlias = Shell | Edit | Fail | HostTool | Read | Spawn | Say

# A function is called while the host waits for the model. An action that it returns is played.
Step: TypeAlias = Action | Callable[[], object]

# Steps by agent name. An agent with none left ends its turn.
Script: TypeAlias = Mapping[str, Sequence[Step]]
