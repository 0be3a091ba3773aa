"""What the commands on a ledger share: whom they act as, and how they print."""

import json
from typing import Annotated

import typer

from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import NoticeError
from tellwire.core.model.places import here
from tellwire.core.operations import (
    whereabouts,
)
from tellwire.core.operations.audience import acting_as
from tellwire.core.store.ledger import Ledger
from tellwire.project import session

As = Annotated[
    str | None,
    typer.Option(
        "--as",
        metavar="AXES",
        help="Act as this caller: host=H,conversation=ID, or an agent's name.",
    ),
]


def open_as(plugin: str | None, axes: str | None) -> tuple[Ledger, Caller]:
    ledger = session.open_ledger(plugin)
    if axes is None:
        return ledger, Caller(host="cli", directory=whereabouts.home_of(ledger, here()))
    return ledger, acting_as(ledger, axes, here())


def open_as_reader(plugin: str | None, axes: str | None) -> tuple[Ledger, Caller]:
    ledger, reader = open_as(plugin, axes)
    if reader.key is None:
        raise NoticeError(
            "this command acts for one caller, whose identity is unknown; "
            "give --as conversation=ID, or --as with a name from `tellwire roster`"
        )
    return ledger, reader


def show(result: object, as_json: bool, text: str) -> None:
    if as_json or text:
        print(json.dumps(result, indent=2) if as_json else text, flush=True)
