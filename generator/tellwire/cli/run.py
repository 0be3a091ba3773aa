"""`tellwire run`."""

import re
from typing import Annotated

import typer

from tellwire.cli.options import Actor, PluginName, Relay, RelayProject, refuse_without_relay
from tellwire.run import destinations, wrapping


def run(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="What to run.")],
    name: Annotated[
        str | None,
        typer.Option(
            "--name",
            metavar="NAME",
            help="What notices call it. Runs with one name replace and clear each other. "
            "Default: the command line.",
        ),
    ] = None,
    to: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ENTRY",
            help="As for post. Default: the agent whose shell this is, else this work tree. "
            "With a relay: this branch.",
        ),
    ] = None,
    match: Annotated[
        str | None, typer.Option(metavar="REGEX", help="Also post matching lines while it runs.")
    ] = None,
    relay: Relay = None,
    project: RelayProject = None,
    actor: Actor = None,
    plugin: PluginName = None,
) -> None:
    """Run a command. Tell agents if it fails, and again once it passes."""
    try:
        pattern = None if match is None else re.compile(match)
    except re.error as error:
        raise typer.BadParameter(str(error), param_hint="--match") from None
    refuse_without_relay(relay, project=project, actor=actor)
    destination = (
        destinations.OtherMachines(to or [], relay, project, actor)
        if relay
        else destinations.ThisMachine(to or [], plugin)
    )
    raise typer.Exit(wrapping.run(command, name, pattern, destination))
