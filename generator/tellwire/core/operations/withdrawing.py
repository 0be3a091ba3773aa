"""Taking a notice back."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from tellwire.core.model.places import locate
from tellwire.core.operations import fast_path, retention, whereabouts
from tellwire.core.operations.posting import hash_key
from tellwire.core.rules import drafts
from tellwire.core.store.ledger import Ledger

# What an extension's notices had as their source in version 0.1. Scripts may still name it.
_FORMER_SOURCE = "tellwire_extension"


class Withdrawal:
    """How many emissions were taken back, and the other work trees in which some still stand."""

    def __init__(self) -> None:
        self.emissions = 0
        self.elsewhere: list[str] = []

    def as_json(self) -> dict[str, object]:
        left = {"stillOpenIn": self.elsewhere} if self.elsewhere else {}
        return {"withdrawn": self.emissions, **left}


def withdraw(
    ledger: Ledger,
    template: str,
    *,
    sources: Sequence[str],
    origin: str = "user",
    directory: str | None,
    all_work_trees: bool = False,
) -> Withdrawal:
    """Withdraw what these sources posted from this work tree. One tree's news is not another's."""
    if origin == "user" and not {ledger.plugin.name, _FORMER_SOURCE}.isdisjoint(sources):
        sources = [*sources, ledger.plugin.name, _FORMER_SOURCE]
    keys = {key for source in sources for key in drafts.stored_keys(origin, source, template)}
    done, elsewhere = Withdrawal(), set()
    retention.catch_up(ledger)
    with ledger.writing():
        home = whereabouts.places_of(ledger, directory)[0] if directory else None
        workspace, project = (ascii(home.workspace), ascii(home.project)) if home else ("", "")
        own = ascii(locate(directory).workspace) if directory else ""
        for key in keys:
            hashed_key = hash_key(ledger, key)
            for number, its_workspace, its_project, posted_in in ledger.notices.open_under(
                hashed_key
            ):
                is_here = its_workspace == workspace or posted_in == own
                if is_here or (all_work_trees and its_project == project):
                    row = ledger.notices.get(number)
                    assert row
                    retention.settle(ledger, row, "withdrawn")
                    done.emissions += row.count
                elif its_project == project:
                    elsewhere.add(its_workspace)
            hearers = ledger.readers.forget_heard(hashed_key)
            # A repeat that is open elsewhere is no longer held back.
            if ledger.notices.open_under(hashed_key):
                for caller in hearers:
                    fast_path.disturb(ledger, caller)
        retention.upkeep(ledger)
    done.elsewhere = sorted(map(ast.literal_eval, elsewhere))
    return done


def withdraw_all_from(ledger: Ledger, actor: str) -> int:
    """Withdraw every open row that an actor posted over HTTP, and count them."""
    with ledger.writing():
        rows = ledger.notices.open_from(actor)
        for row in rows:
            retention.settle(ledger, row, "withdrawn")
        retention.upkeep(ledger)
    return len(rows)
