"""Whether the tools' names, with what each host puts before them, fit what models accept."""

from collections.abc import Iterator

from tellwire.project.bundle import Bundle
from tellwire.project.settings import problem_at
from tellwire.tables.problems import Problem

# Models' APIs refuse a longer name, and a host that shortens it hides it from our hooks.
LONGEST_TOOL_NAME = 64


def overlong(bundle: Bundle) -> Iterator[Problem]:
    """At most one problem, for the longest name."""
    name = (bundle.own_tool_prefix or "") + max(bundle.tool_names, key=len, default="")
    if len(name) > LONGEST_TOOL_NAME and bundle.has_server and bundle.settings.root:
        yield problem_at(
            bundle.settings.root,
            "server",
            f"{bundle.table.title} would call a tool {name}, which is {len(name)} characters, and "
            f"models accept {LONGEST_TOOL_NAME}; shorten the server's name, or the tool's",
        )
