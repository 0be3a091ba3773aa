"""The commands that read notices and the roster."""

from typing import Annotated

import typer

from tellwire.cli import notice_text
from tellwire.cli.acting import As, open_as, open_as_reader, show
from tellwire.cli.options import AsJson, PluginName
from tellwire.core.operations import (
    acknowledging,
    delivery,
    muting,
    naming,
    views,
)
from tellwire.core.operations import roster as agents
from tellwire.core.operations.inbox import Channel

Key = Annotated[str, typer.Argument(help="A key, as list shows it, or a notice's id.")]


def drain(caller: As = None, plugin: PluginName = None, as_json: AsJson = False) -> None:
    """Print a caller's unread notices as it would receive them, and mark them read for it."""
    ledger, reader = open_as_reader(plugin, caller)
    claimed = delivery.claim(ledger, reader, Channel("mcp-inbox", ledger.plugin.shown_ceiling))
    if claimed is None:
        show(None, as_json, "")
        return
    pictures = [{"mimeType": kind, "path": path} for kind, path in claimed.pictures]
    try:
        show({"block": claimed.text, "noticeImages": pictures}, as_json, claimed.text)
    except OSError:
        claimed.release()
        raise
    claimed.record()


def list_(
    everything: Annotated[
        bool, typer.Option("--all", help="The operator's view: every notice, with its receipts.")
    ] = False,
    caller: As = None,
    plugin: PluginName = None,
    as_json: AsJson = False,
) -> None:
    """List the open notices addressed to a caller, and the keys it muted. Marks nothing read."""
    ledger, reader = open_as(plugin, caller)
    ceiling = ledger.plugin.shown_ceiling
    found = (
        views.list_all(ledger, ceiling) if everything else views.list_for(ledger, reader, ceiling)
    )
    show(found, as_json, notice_text.listing(found, ledger.now()))


def suppress(
    key: Key, caller: As = None, plugin: PluginName = None, as_json: AsJson = False
) -> None:
    """Mute a key for one caller until its session ends. The key keeps counting."""
    ledger, reader = open_as_reader(plugin, caller)
    done = muting.suppress(ledger, reader, key, ledger.plugin.shown_ceiling)
    show(done, as_json, notice_text.done(done))


def unsuppress(
    key: Key, caller: As = None, plugin: PluginName = None, as_json: AsJson = False
) -> None:
    """Stop muting a key for one caller."""
    ledger, reader = open_as_reader(plugin, caller)
    done = muting.unsuppress(ledger, reader, key, ledger.plugin.shown_ceiling)
    show(done, as_json, notice_text.done(done))


def ack(
    notice: Annotated[str, typer.Argument(metavar="ID", help="A notice's id, such as n12.")],
    caller: As = None,
    plugin: PluginName = None,
    as_json: AsJson = False,
) -> None:
    """Acknowledge a notice as one of its recipients."""
    ledger, reader = open_as_reader(plugin, caller)
    done = acknowledging.acknowledge(ledger, reader, notice, ledger.plugin.shown_ceiling)
    show(done, as_json, notice_text.done(done))


def published(caller: As = None, plugin: PluginName = None, as_json: AsJson = False) -> None:
    """Show what the command line posted from this workspace, in every state, with receipts."""
    ledger, reader = open_as(plugin, caller)
    found = views.published(ledger, reader, ledger.plugin.shown_ceiling)
    show({"published": found}, as_json, notice_text.rows(found, ledger.now()) or "No notices.")


def roster(
    everything: Annotated[bool, typer.Option("--all", help="Those of every project.")] = False,
    caller: As = None,
    plugin: PluginName = None,
    as_json: AsJson = False,
) -> None:
    """List the agents that hooks have seen in this project."""
    ledger, reader = open_as(plugin, caller)
    project = None if everything else reader.project
    found = agents.listing(ledger, project)
    show({"agents": found}, as_json, notice_text.roster(found, ledger.now()))


def name(
    agent: Annotated[str, typer.Argument(help="Its name now, or its key, as roster shows them.")],
    new_name: Annotated[str, typer.Argument(metavar="NAME", help="What it is to be called.")],
    plugin: PluginName = None,
    as_json: AsJson = False,
) -> None:
    """Rename a running agent. Notices to the new name then reach it."""
    ledger, named = open_as(plugin, agent)
    done = naming.rename(ledger, named, new_name)
    show(done, as_json, notice_text.renamed(done))
