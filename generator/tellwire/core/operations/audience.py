"""From what a poster types (`*`, axes, a caller key, a name) to recipients."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence

from tellwire.core.model.callers import AXES, Caller, locate
from tellwire.core.model.errors import NoticeError
from tellwire.core.model.notices import Recipient
from tellwire.core.rules import matching
from tellwire.core.rules.block import word
from tellwire.core.store.ledger import Ledger

MOST_ENTRIES = 100
_LONGEST_ENTRY = 4096
# A path may hold commas and spaces, so each counts only before what reads as another axis.
_BETWEEN_AXES = re.compile(rf",\s*(?=[\w-]+\s*=)|[,\s]\s*(?=(?:{'|'.join(AXES)})[=:])")


def resolve(
    ledger: Ledger, entries: Sequence[str] | str | None, poster: Caller, directory: str | None
) -> dict[str, Recipient]:
    """Inside a transaction: the recipients, by how to name them back to the poster.

    `directory` is the poster's own: `*`, names and `workspace=.` are relative to it.
    """
    if entries is None:
        if poster.key:
            axis, _, value = poster.key.partition(":")
            return {poster.key: {axis: value}}
        entries = "*"
    entries = [entries] if isinstance(entries, str) else list(entries)
    if not 0 < len(entries) <= MOST_ENTRIES:
        raise NoticeError(
            f"the audience is {'too long' if entries else 'empty'}; "
            f"give 1 to {MOST_ENTRIES} entries, or * for everyone in this project"
        )
    found: dict[str, Recipient] = {}
    for entry in entries:
        label, recipient = _resolve_entry(ledger, entry, directory)
        if recipient not in found.values():
            found[label] = recipient
    return found


def _parse_axes(text: str, directory: str | None) -> Recipient:
    """`host=h,workspace=.` or a caller key such as `conversation:ID`."""
    axes: Recipient = {}
    for pair in _BETWEEN_AXES.split(text):
        match = re.fullmatch(r"\s*([\w-]+)\s*[=:]\s*(.*?)\s*", pair)
        axis, value = (match[1], match[2]) if match else (pair, "")
        if axis not in AXES:
            raise NoticeError(f"unknown axis {_shown(axis)}; use {', '.join(AXES)}")
        if not value or axis in axes:
            raise NoticeError(f"give the axis {axis} one value, as {axis}=VALUE")
        axes[axis] = value
    if "workspace" in axes:
        path = os.path.expanduser(axes["workspace"])
        if not os.path.isabs(path):
            path = os.path.join(_needed(directory, "a relative workspace"), path)
        if not os.path.isdir(path):
            raise NoticeError(f"the workspace {_shown(path)} is not a folder")
        axes["workspace"] = locate(path)[0]
    return axes


def acting_as(ledger: Ledger, who: Mapping[str, str] | str, directory: str) -> Caller:
    """The caller that `--as` names. The roster, or else `directory`, fills in the rest."""
    text = who if isinstance(who, str) else ",".join(f"{a}={v}" for a, v in who.items())
    with ledger.reading():
        stated = _resolve_entry(ledger, text, directory)[1]
        if "project" in stated:
            raise NoticeError("* is not one caller; give a name, a caller key or axes")
        agent = ledger.agents.get(stated.get("conversation"))
    axes = {**(agent.caller.axes() if agent else {}), **stated}
    return Caller(directory=axes.pop("workspace", directory), **axes)


def _resolve_entry(ledger: Ledger, entry: str, directory: str | None) -> tuple[str, Recipient]:
    entry = entry.strip() if isinstance(entry, str) else ""
    if not 0 < len(entry) <= _LONGEST_ENTRY or not entry.isprintable():
        raise NoticeError(
            "an audience entry or caller is *, a name, a caller key or axes, "
            f"in one line of 1 to {_LONGEST_ENTRY} characters"
        )
    if entry == "*":
        return entry, {"project": locate(_needed(directory, "*"))[1]}
    if entry.startswith("agent:") or not re.search("[=:]", entry):
        name = entry.removeprefix("agent:")
        return name, {"conversation": _find(ledger, name, locate(_needed(directory, "a name"))[1])}
    axes = _parse_axes(entry, directory)
    return matching.describe(axes), axes


def _find(ledger: Ledger, name: str, project: str) -> str:
    bearers = [agent.caller for agent in ledger.agents.named(name)]
    for caller in bearers:
        if caller.project == project and caller.conversation:
            return caller.conversation
    if bearers:
        raise NoticeError(
            f"the agent {_shown(name)} is in another project, {bearers[0].workspace}; "
            f"to reach it there, address {bearers[0].key}"
        )
    known = [agent.name for agent in ledger.agents.everyone() if agent.caller.project == project]
    raise NoticeError(
        f"no agent named {_shown(name)} is on this project's roster; "
        f"known: {', '.join(known[:30]) or 'none yet'}"
    )


def _needed(directory: str | None, what: str) -> str:
    if directory is None:
        raise NoticeError(
            f"{what} needs the poster's workspace, which was not observed; "
            "address workspace=/its/full/path or conversation:ID"
        )
    return directory


def _shown(text: str) -> str:
    from tellwire.core.rules.redaction import redact

    return word(redact(text)[:200])
