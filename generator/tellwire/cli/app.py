"""The list of commands. Only the module of the command being run is imported."""

from collections.abc import Collection, Sequence
from importlib import import_module
from typing import Annotated

import typer

from tellwire import __version__
from tellwire.cli.report import report_error
from tellwire.core.model.errors import TellwireError

# name: (module and attribute under tellwire.cli, its line in `tellwire --help`)
COMMANDS = {
    "post": ("post:post", "Post a notice to agents."),
    "withdraw": ("post:withdraw", "Withdraw the notices posted with a template."),
    "run": ("run:run", "Run a command, and tell agents if it fails."),
    "drain": ("notices:drain", "Read a caller's unread notices."),
    "list": ("notices:list_", "List pending and muted notices without reading them."),
    "suppress": ("notices:suppress", "Mute a key for a caller."),
    "unsuppress": ("notices:unsuppress", "Stop muting a key."),
    "ack": ("notices:ack", "Acknowledge a notice."),
    "published": ("notices:published", "Show what was posted from here, with receipts."),
    "roster": ("notices:roster", "List the agents that hooks have seen."),
    "watch": ("watch:watch", "Show agents and notices live, or print each change as JSON."),
    "relay": ("relay:relay", "Bring notices from other machines to this one."),
    "name": ("notices:name", "Rename a running agent."),
    "install": ("install:install", "Put a bundle in a host."),
    "uninstall": ("install:uninstall", "Take a bundle out of a host."),
    "doctor": ("install:doctor", "Find out why nothing arrives."),
    "init": ("init:init", "Start a plugin project."),
    "generate": ("generate:generate", "Write the bundles and pages, or check them for drift."),
    "package": ("package:package", "Write a folder to publish, which needs no Tellwire."),
    "validate": ("tables:validate", "Check every table and the settings."),
    "matrix": ("tables:matrix", "Print which channel works on which host."),
    "show": ("tables:show", "Print a table, with what it extends filled in."),
    "diff": ("tables:diff", "Show what is gained and lost between two tables."),
    "probe": ("probe:probe", "Run real hosts and record what arrives."),
    "bump": ("probe:bump", "Move a host's pin to a new version."),
    "bisect": ("bisect:bisect", "Find the release of a host at which a claim changed."),
    "prune": ("probe:prune", "Delete downloaded hosts that are not pinned."),
    "serve": ("serve:serve", "Run the MCP server."),
    "token": ("serve:token", "Issue and revoke the HTTP server's tokens."),
    "docs": ("docs:docs", "Build or serve the documentation site."),
}


def build_app(loaded: Collection[str] = COMMANDS) -> typer.Typer:
    """The typer app. Commands that are not `loaded` appear by name and summary only."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_tellwire)
    for name, (target, summary) in COMMANDS.items():
        if name in loaded:
            module, _, attribute = target.partition(":")
            command = getattr(import_module(f"tellwire.cli.{module}"), attribute)
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, short_help=summary)
            else:
                # The options after the first word of `run`'s command are that command's own.
                settings = {"allow_interspersed_args": name != "run"}
                app.command(name, short_help=summary, context_settings=settings)(command)
        elif not loaded:
            app.command(name, short_help=summary)(lambda: None)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit code."""
    named = next((word for word in arguments if not word.startswith("-")), None)
    try:
        build_app([named] if named in COMMANDS else [])(list(arguments), prog_name="tellwire")
    except SystemExit as done:
        return int(done.code or 0)
    except (TellwireError, OSError) as error:
        report_error(error)
        return 2
    return 0


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tellwire {__version__}")
        raise typer.Exit


def _tellwire(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Get notices to the right AI coding agent, on any host."""
