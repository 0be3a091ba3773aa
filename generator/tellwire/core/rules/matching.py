"""Matching: a recipient is the facts that a caller must all have."""

from __future__ import annotations

from tellwire.core.model.callers import Caller
from tellwire.core.model.notices import Recipient

# These stand alone in a recipient: `*` is a project, and a nameless server is its process.
_SOLITARY = ("project", "process")


def matches(recipient: Recipient, caller: Caller) -> bool:
    return recipient.items() <= caller.facts().items()


def admits(audience: list[Recipient], caller: Caller) -> bool:
    return any(matches(recipient, caller) for recipient in audience)


def names_one(recipient: Recipient) -> bool:
    return not recipient.keys().isdisjoint(("conversation", "actor", "process"))


def address(recipient: Recipient) -> str:
    """The string that an open row is indexed under."""
    return "".join(_part(name, value) for name, value in sorted(recipient.items()))


def addresses(caller: Caller) -> list[str]:
    """The address of every recipient that matches, so no other agent's row is ever looked at."""
    found = [""]
    for name, value in sorted(caller.axes().items()):
        found += [prefix + _part(name, value) for prefix in found]
    facts = caller.facts()
    return found[1:] + [_part(name, facts[name]) for name in _SOLITARY if name in facts]


def describe(recipient: Recipient) -> str:
    if "project" in recipient:
        return "*"
    return ",".join(f"{name}={value}" for name, value in recipient.items())


def is_publisher(publisher: dict[str, str], key: str | None, reader: Caller) -> bool:
    # A nameless server's axes may be its host alone, which other clients of that host share.
    if key and key.startswith("process:"):
        return key == reader.key
    if "conversation" in publisher:
        return publisher["conversation"] == reader.conversation
    return bool(publisher) and matches(publisher, reader)


def _part(name: str, value: str) -> str:
    # Quoted, so that a value cannot pose as a further axis.
    return f"{name}={value!a}"
