"""Which version of a host is on PATH, and whether another host's bundle is the one for it."""

import re

from tellwire.install import programs
from tellwire.tables.model import Limit, Table

_VERSION = re.compile(r"\d+(\.\d+)+(-[0-9A-Za-z]+([.-][0-9A-Za-z]+)*)?")


def version_of(program: str) -> str | None:
    found = _VERSION.search(programs.run([program, "--version"]))
    return found[0] if found else None


def referral(table: Table, version: str) -> Limit | None:
    """The limit, if any, that sends this version to another host."""
    return next((each for each in table.limits if each.instead and each.holds_on(version)), None)
