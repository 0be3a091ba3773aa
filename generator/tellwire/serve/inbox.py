"""The `mcp-inbox` channel: the block on a tool's result, and the inbox resource."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import partial

import anyio
from mcp import types
from mcp.shared.exceptions import MCPError

from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import LedgerError, TellwireError
from tellwire.core.model.units import MIB
from tellwire.core.operations import delivery, views
from tellwire.core.operations.inbox import Channel
from tellwire.core.rules.block import Cap
from tellwire.core.store import faults
from tellwire.core.store.ledger import Ledger
from tellwire.serve.exchange import Exchange
from tellwire.serve.results import Result

URI = "agent-bundle://notices/inbox"
RESOURCE = types.Resource(
    uri=URI,
    name="inbox",
    description="Your unread notices. Reading this marks none of them read.",
    mime_type="application/json",
)

# Hosts cut long tool results short, each at a length of its own; this is below them all.
_LOCAL_CAP = Cap(10_000, "utf-8")
# A client on another machine cannot read an overflow file, so any one notice must fit.
_REMOTE_CAP = Cap(2 * MIB, "utf-8")


@dataclass(frozen=True)
class Inbox:
    """`hooks_follow` means that a hook after the call can carry what the result may not."""

    ceiling: str
    pictures: bool
    hooks_follow: bool
    may_drop_text: bool

    def leaves_to_hooks(self, result: Result, exchange: Exchange) -> bool:
        is_at_risk = (
            self.may_drop_text
            or result.structured is not None
            or result.text_length > _LOCAL_CAP.size
        )
        return is_at_risk and self.hooks_follow and not exchange.over_http

    async def attach(
        self, result: Result, ledger: Ledger, caller: Caller, exchange: Exchange
    ) -> bool:
        """Put the caller's block on a result, if it has one. The transport settles the claim."""
        inline = self.pictures or exchange.over_http
        cap = _REMOTE_CAP if exchange.over_http else _LOCAL_CAP
        channel = Channel("mcp-inbox", self.ceiling)
        claimed = await anyio.to_thread.run_sync(
            partial(delivery.claim, ledger, caller, channel, cap, inline_pictures=inline)
        )
        if claimed is None:
            return False
        settle = partial(_settle, ledger, caller, claimed)
        try:
            await anyio.lowlevel.checkpoint_if_cancelled()
            result.add_block(claimed, with_pictures=inline)
        except BaseException:
            settle(False)
            raise
        if ledger.plugin.state != "none":
            exchange.settle = settle
        return True

    def read(self, ledger: Ledger, caller: Caller, uri: str) -> types.ReadResourceResult:
        if uri != URI:
            raise MCPError(types.INVALID_PARAMS, f"the only resource is {URI}", {"uri": uri})
        try:
            notices = views.resource(ledger, caller, self.ceiling)
        except TellwireError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from error
        text = json.dumps({"notices": notices})
        contents = types.TextResourceContents(uri=URI, text=text, mime_type=RESOURCE.mime_type)
        return types.ReadResourceResult(contents=[contents])


def _settle(ledger: Ledger, caller: Caller, claimed: delivery.Delivery, written: bool) -> None:
    try:
        (claimed.record if written else claimed.release)()
    except LedgerError as error:
        faults.log(ledger.plugin.name, caller.host, "settling a tool's result", error)
