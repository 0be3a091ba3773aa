"""`tellwire validate`, `matrix` and `diff`."""

from typing import Annotated

import typer

from tellwire.cli.options import AsJson, Pins, current_project
from tellwire.cli.report import report


def validate() -> None:
    """Check every table, the pins and the settings. Warn where a probe disputes a table."""
    project = current_project()
    report([*project.warnings, *project.advice], "warning")
    counts = f"Tables: {len(project.tables)}. Pinned: {len(project.pinned)}."
    print(f"Valid. {counts} Disputed claims: {len(project.warnings)}.")


def matrix(as_json: AsJson = False, pin: Pins = None) -> None:
    """Print which channel and feature works on which pinned host, and how that is known."""
    from tellwire.emit.matrix import matrix_json, matrix_text

    print((matrix_json if as_json else matrix_text)(current_project(pin)), end="")


def diff(
    old: Annotated[str, typer.Argument(metavar="HOST@OLD", help="A bare HOST means its pin.")],
    new: Annotated[str, typer.Argument(metavar="HOST@NEW", help="The table to compare it with.")],
    as_json: AsJson = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print Markdown for a pull request.")
    ] = False,
) -> None:
    """Show the channels, features, events, caps and ceilings gained or lost between two tables."""
    from tellwire.emit import diff as formats
    from tellwire.tables.diff import compare

    if as_json and markdown:
        raise typer.BadParameter("choose one of --json and --markdown")
    project = current_project()
    was, now = (project.table(*name.split("@", 1)) for name in (old, new))
    show = formats.as_json if as_json else formats.as_markdown if markdown else formats.as_text
    print(show(compare(was, now, project.observation(was), project.observation(now))), end="")
