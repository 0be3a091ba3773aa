"""Plugins that compete for one MCP server name, in a host that keeps only one of each name."""

from collections.abc import Iterable, Iterator

from tellwire.install.checks import Check, problem
from tellwire.install.found_bundles import FoundBundle
from tellwire.project.bundle import Bundle
from tellwire.tables.model import Table


def shares_server_names(table: Table) -> bool:
    """Whether the host names a plugin's tools by their server alone."""
    prefix = table.hooks and table.hooks.own_tool_prefix
    return bool(table.mcp and prefix and "{plugin" not in prefix)


def rivals(bundle: Bundle, installed: Iterable[FoundBundle]) -> Iterator[Check]:
    if not (bundle.has_server and shares_server_names(bundle.table)):
        return
    plugin, server = bundle.settings.name, bundle.settings.server
    for other in installed:
        if (
            other.plugin != plugin
            and other.bundle.has_server
            and other.bundle.settings.server == server
        ):
            yield problem(
                "rivals",
                f"{plugin} and {other.plugin} (in {other.folder}) both name their MCP server "
                f"{server}, so {bundle.table.title} offers the tools of only one",
                "give one of them another `server` setting and install it again, or remove one",
            )
