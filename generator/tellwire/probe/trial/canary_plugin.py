"""The extension module of a probe's bundle. It runs inside the host's hooks and MCP server."""

import json
from typing import get_args

from tellwire import notices, plugin


@plugin.on(*get_args(plugin.EventKind))
def sing(event: plugin.Event) -> None:
    """Note who had the event, and post the canary that the probe left for it, once."""
    entry = {"conversation": event.caller.conversation, "input": event.tool_input}
    with (plugin.state_dir() / "callers").open("a", encoding="utf-8") as log:
        log.write(json.dumps(entry) + "\n")
    waiting = plugin.state_dir() / f"canary-{event.name}"
    try:
        canary = waiting.read_text(encoding="utf-8")
        waiting.unlink()
    except FileNotFoundError:
        return
    notices.post(canary, sensitivity="public", actionable=False)


@plugin.tool(read_only=True)
def sign(canary: str) -> str:
    """Post a canary, so that the ledger shows who the server took the caller for."""
    notices.post(canary, sensitivity="public", audience=["host=nobody"], actionable=False)
    return "signed"
