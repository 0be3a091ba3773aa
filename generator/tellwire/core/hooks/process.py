"""A hook as a process: a payload in, at most one response out, and never a failure."""

from __future__ import annotations

import json
import os
import sys

from tellwire.core.hooks.adapter import Adapter, HookInput
from tellwire.core.hooks.events import allowance, answer
from tellwire.core.model.errors import TellwireError
from tellwire.core.model.units import MIB
from tellwire.core.store.files import remove, write_private
from tellwire.core.store.ledger import Ledger
from tellwire.core.store.paths import FIRED_FILE, TOLD_FILE, state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tellwire.core.hooks.events import Json, Send

_MOST_INPUT = 64 * MIB
_PATIENCE_S = 1.2


def main(host: Adapter, argv: list[str]) -> int:
    """`hook EVENT` or `wait EVENT`. The status is 0, unless a waiter wakes its agent by exiting."""
    # Whatever an author's code prints must not land in the response.
    response = os.dup(1)
    os.dup2(2, 1)
    sent: list[dict[str, object]] = []

    def send(lines: list[dict[str, object]]) -> None:
        sent.extend(lines)
        _send(response, lines)

    otherwise = None
    try:
        mode, name = argv
        otherwise = host.events[name].otherwise if mode == "hook" else None
        payload = _read_payload()
        seen = host.observe(name, payload)
        if mode == "wait":
            from tellwire.core.hooks import waiter

            os.close(response)
            return waiter.wait(host, seen.caller) if seen else 0
        if seen is None:
            # The other host may take silence for a refusal.
            otherwise = {}
        else:
            # A busy ledger must not leave a woken agent at a permission prompt.
            otherwise = allowance(host, name, seen) or otherwise
            _answer(host, name, seen, payload, send)
    except Exception as error:
        from tellwire.core.store import faults

        faults.log(host.plugin.name, host.name, " ".join(argv), error)
    if otherwise is not None and not sent:
        send([otherwise])
    return 0


def _answer(host: Adapter, name: str, seen: HookInput, payload: Json, send: Send) -> None:
    with Ledger(host.plugin, patience_s=_PATIENCE_S) as ledger:
        if host.plugin.extension:
            from tellwire.core.extension import ambient

            ambient.bundle_ledger = ledger
        answer(ledger, host, name, seen, payload, send)
    if host.plugin.durable and host.events[name].kind in ("session-start", "prompt"):
        _note_working(host)


def _read_payload() -> dict[str, object]:
    data = sys.stdin.buffer.read(_MOST_INPUT + 1)
    if len(data) > _MOST_INPUT:
        raise TellwireError("the payload is over 64 MiB")
    try:
        payload = json.loads(data.decode(errors="replace").lstrip("\ufeff"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise TellwireError(f"the payload ({len(data)} bytes) is not a JSON object")
    return payload


def _send(descriptor: int, lines: list[dict[str, object]]) -> None:
    with open(descriptor, "wb") as stream:
        stream.write("".join(f"{json.dumps(line)}\n" for line in lines).encode())


def _note_working(host: Adapter) -> None:
    folder = state_folder(host.plugin.name)
    fired = os.path.join(folder, FIRED_FILE.format(host=host.name))
    if not os.path.exists(fired):
        write_private(fired, b"")
    remove(os.path.join(folder, TOLD_FILE))
