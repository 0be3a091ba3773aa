"""Which workspace a folder belongs to, and which agent's shell a script is in."""

from __future__ import annotations

import os

from tellwire.core.model.agents import RosterEntry
from tellwire.core.model.places import Place, locate
from tellwire.core.operations import liveness
from tellwire.core.store import processes
from tellwire.core.store.ledger import Ledger


def places_of(ledger: Ledger, directory: str) -> list[Place]:
    """Inside a transaction: the folder's home, then any other place that its posts reach.

    A folder with no agents of its own, under a live agent's workspace, reaches that agent too. It
    belongs to that workspace, unless it is a repository among plain folders: those stay apart.
    """
    own = locate(directory)
    near = [
        (Place(agent.caller.workspace, agent.caller.project), agent)
        for agent in ledger.agents.not_ended()
        if agent.caller.workspace and agent.caller.project
    ]
    enclosing = [
        place for place, agent in near if place.encloses(own) and liveness.is_live(ledger, agent)
    ]
    if not enclosing or any(
        place.project == own.project and liveness.is_live(ledger, agent) for place, agent in near
    ):
        return [own]
    outer = max(enclosing, key=lambda place: len(place.workspace))
    return [own, outer] if own.is_in_git and not outer.is_in_git else [outer, own]


def home_of(ledger: Ledger, directory: str) -> str:
    with ledger.reading():
        return places_of(ledger, directory)[0].workspace


def shell_owner(ledger: Ledger) -> RosterEntry | None:
    """Inside a transaction: the agent whose shell this process is in, if its host shows that."""
    marked = [
        (agent, os.environ[variable])
        for agent in ledger.agents.not_ended()
        if (variable := agent.details.shell_variable) and variable in os.environ
    ]
    if not marked:
        return None
    named = next((agent for agent, value in marked if value == agent.conversation), None)
    # A nested host inherits the outer one's variables, so the nearest process has the last word.
    for process in processes.lineage():
        inside = [agent for agent, _ in marked if agent.details.process == process]
        if inside and named not in inside:
            return next((agent for agent in inside if agent.details.owns_process), None)
        if inside:
            break
    return named
