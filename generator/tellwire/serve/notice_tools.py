"""The nine tools that every server has. Their docstrings are what the model reads."""

from __future__ import annotations

import json
from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from tellwire.core.extension import ambient
from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import NoticeError
from tellwire.core.operations import acknowledging, posting, roster, views
from tellwire.core.rules.block import clip
from tellwire.core.rules.drafts import Draft
from tellwire.core.store.ledger import Ledger
from tellwire.serve.tool import Tool

Key = Annotated[str, Field(description="A notice's id, such as n12, or its key from list.")]
Entries = list[str]

# What drain says when the block, which the server adds, is empty.
NOTHING = "null"
_LISTED_LENGTH = 1000


class NoticeTools:
    """They answer in text, since some hosts drop the block from beside structured content."""

    def __init__(self, ceiling: str) -> None:
        self._ceiling = ceiling

    def post(
        self,
        template: Annotated[str, Field(description="A fixed sentence, with nothing that varies.")],
        params: Annotated[
            dict[str, Any] | None, Field(description="The values that vary, by name.")
        ] = None,
        audience: Annotated[
            Entries | SkipJsonSchema[str] | None,
            Field(
                description="Names from roster, '*' for everyone in this project, or axes such as "
                "'conversation=ID' and 'host=NAME,workspace=.'. Default: yourself."
            ),
        ] = None,
        severity: Literal["info", "warn", "error"] = "info",
        sensitivity: Annotated[
            Literal["public", "internal", "secret"],
            Field(
                description="internal has credentials removed; public is kept as written; "
                "secret is too, but travels only by channels that admit it."
            ),
        ] = "internal",
        actionable: Annotated[
            bool | None,
            Field(
                description="Whether recipients should act on it. Default: true, except for '*'."
            ),
        ] = None,
    ) -> str:
        """Tell other agents something. Posts with one template collapse until they are read."""
        ledger, caller = _running()
        draft = Draft(
            template,
            params,
            origin="agent",
            source=roster.name_of(ledger, caller),
            severity=severity,
            sensitivity=sensitivity,
            actionable=actionable,
        )
        return _json(posting.post(ledger, caller, draft, audience))

    def withdraw(self, template: str) -> str:
        """Take back what you posted with this template, because it is no longer true."""
        ledger, caller = _running()
        source = roster.name_of(ledger, caller)
        emissions = posting.withdraw(
            ledger, template, source=source, origin="agent", directory=caller.workspace
        )
        return _json({"withdrawn": emissions})

    def drain(self) -> str:
        """Read your unread notices, and mark them read. Returns null when there are none."""
        _identified()
        return NOTHING

    def list(self) -> str:
        """Show the notices addressed to you, read or not, and your muted keys. Marks none read."""
        found = views.list_for(*_running(), self._ceiling)
        return _json(found | {"pending": [_brief(row) for row in found["pending"]]})

    def suppress(self, key: Key) -> str:
        """Mute a key for yourself until your session ends. It keeps counting in list."""
        return _json(acknowledging.suppress(*_identified(), key, self._ceiling))

    def unsuppress(self, key: Key) -> str:
        """Stop muting a key."""
        return _json(acknowledging.unsuppress(*_identified(), key, self._ceiling))

    def ack(self, id: Annotated[str, Field(description="A notice's id, such as n12.")]) -> str:
        """Tell a notice's poster that you have dealt with it."""
        return _json(acknowledging.acknowledge(*_identified(), id, self._ceiling))

    def published(self) -> str:
        """Show what you posted, with each notice's state and receipts."""
        return _json([_brief(row) for row in views.published(*_running(), self._ceiling)])

    def roster(self) -> str:
        """List this project's agents, with the names that post takes."""
        ledger, caller = _running()
        agents = roster.listing(ledger, caller.project) if caller.project else []
        return _json([agent | {"you": agent["key"] == caller.key} for agent in agents])

    def for_posting(self) -> tuple[Tool, ...]:
        return (
            Tool(self.post, destructive=False, idempotent=False, open_world=False),
            Tool(self.withdraw, destructive=True, idempotent=True, open_world=False),
            Tool(self.published, read_only=True, open_world=False),
            Tool(self.roster, read_only=True, open_world=False),
        )

    def for_reading(self) -> tuple[Tool, ...]:
        return (
            Tool(self.drain, destructive=False, idempotent=False, open_world=False),
            Tool(self.list, read_only=True, open_world=False),
            Tool(self.suppress, destructive=False, idempotent=True, open_world=False),
            Tool(self.unsuppress, destructive=False, idempotent=True, open_world=False),
            Tool(self.ack, destructive=False, idempotent=True, open_world=False),
        )


def definitions() -> list[Tool]:
    tools = NoticeTools("internal")
    return [*tools.for_posting(), *tools.for_reading()]


def _running() -> tuple[Ledger, Caller]:
    running = ambient.current.get()
    assert running
    return running


def _identified() -> tuple[Ledger, Caller]:
    ledger, caller = _running()
    if caller.key is None:
        # If a broken ledger is why, this raises the better message.
        with ledger.reading():
            raise NoticeError(
                "your identity is unknown: this call could not be matched to one agent that the "
                "plugin's hooks saw. Notices still arrive by hook; `tellwire doctor` checks those"
            )
    return ledger, caller


def _brief(row: views.View) -> views.View:
    """A listing is for finding notices. A whole log in it would flood the model's context."""

    def shortened(value: object) -> object:
        text = value if isinstance(value, str) else _json(value)
        return value if len(text) <= _LISTED_LENGTH else clip(text, _LISTED_LENGTH)

    params = {name: [*map(shortened, values)] for name, values in row["params"].items()}
    return row | {"params": params}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
