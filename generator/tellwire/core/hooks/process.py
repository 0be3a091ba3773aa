"""A hook as a process: a payload in, at most one response out, and never a failure."""

from __future__ import annotations

import json
import os
import sys

from tellwire.core.hooks.adapter import Adapter, HookInput
from tellwire.core.hooks.events import answer
from tellwire.core.hooks.response import Response
from tellwire.core.model.errors import TellwireError
from tellwire.core.model.units import MIB
from tellwire.core.store.files import remove, write_private
from tellwire.core.store.ledger import Ledger
from tellwire.core.store.paths import FIRED_FILE, TOLD_FILE, state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tellwire.core.hooks.response import Json

# The exit status that tells launch.sh to deny, where a handler has fail="deny".
UNDECIDED = 4
_MOST_INPUT = 64 * MIB
_PATIENCE_S = 1.2


def main(host: Adapter, argv: list[str]) -> int:
    """`hook EVENT` or `wait EVENT`. The status is 0, unless it wakes an agent or a guard failed."""
    # Whatever an author's code prints must not land in the response.
    output = os.dup(1)
    os.dup2(2, 1)
    response = Response(lambda lines: _send(output, lines))
    response.is_undecided = True
    otherwise = None
    try:
        mode, name = argv
        otherwise = host.events[name].otherwise if mode == "hook" else None
        payload = _read_payload()
        seen = host.observe(name, payload)
        response.is_undecided = False
        if mode == "wait":
            from tellwire.core.hooks import waiter

            os.close(output)
            return waiter.wait(host, seen.caller) if seen else 0
        if seen is None:
            # The other host may take silence for a refusal.
            otherwise = {}
        else:
            _answer(host, name, seen, payload, response)
    except Exception as error:
        from tellwire.core.store import faults

        faults.log(host.plugin.name, host.name, " ".join(argv), error)
    if response.is_undecided and host.guards:
        return UNDECIDED
    response.send(otherwise)
    return 0


def _answer(host: Adapter, name: str, seen: HookInput, payload: Json, response: Response) -> None:
    with Ledger(host.plugin, patience_s=_PATIENCE_S) as ledger:
        if host.plugin.extension:
            from tellwire.core.extension import ambient, time_limit

            ambient.bundle_ledger = ledger
            time_limit.may_end_process = True
        answer(ledger, host, name, seen, payload, response)
    if host.events[name].kind in ("session-start", "prompt"):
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
