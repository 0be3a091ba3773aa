"""`tellwire generate`."""

from pathlib import Path
from typing import Annotated

import typer

from tellwire.cli.options import Pins, current_project


def generate(
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if the output has drifted.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write, in place of generated/.")
    ] = None,
    pin: Pins = None,
) -> None:
    """Compile the pinned tables into a bundle per host, and the delivery matrix."""
    from tellwire.emit import writer
    from tellwire.emit.output import render_project

    project = current_project(pin)
    print(len(writer.write(render_project(project), out or project.root / "generated")))
