"""The waiter: a process of the host's own that starts an idle agent's turn for a notice."""

from __future__ import annotations

import fcntl
import os
import select
import sys
import time
from binascii import crc32

from tellwire.core.hooks import wake_socket
from tellwire.core.hooks.adapter import Adapter, WakeMethod
from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import TellwireError
from tellwire.core.model.units import MINUTE
from tellwire.core.operations import roster, signals
from tellwire.core.operations.inbox import Channel
from tellwire.core.rules.placeholders import fill
from tellwire.core.store import faults
from tellwire.core.store.ledger import Ledger
from tellwire.core.store.paths import state_folder

_WAKES_BY_EXIT = 2
_POLL_S = 0.2
_AFTER_FAULT_S = 5
# A turn that was interrupted never says that it stopped. One that goes on takes its notices itself.
_BUSY_PATIENCE = MINUTE


def wait(host: Adapter, caller: Caller) -> int:
    """Wait until the agent or its host has gone, or until exiting is the way to wake it."""
    wake, conversation, host_pid = host.wake, caller.conversation, os.getppid()
    if wake is None or conversation is None or not caller.is_root:
        return 0
    if wake.socket and not wake_socket.reachable(wake.socket):
        return 0
    by_exit = not (wake.command or wake.socket)
    if not (by_exit or _detach()) or not _is_only_waiter(host.plugin.name, conversation):
        return 0
    channel = Channel("directed-push", host.ceilings["directed-push"])
    text = signals.nudge_text(host.plugin.server)
    with Ledger(host.plugin) as ledger:
        started = ledger.now()
        while _is_running(host_pid) and not (by_exit and _is_unheard()):
            try:
                agent = roster.entry(ledger, conversation)
                if agent and (not agent.caller.is_root or (agent.ended_ms or 0) >= started):
                    break
                posted_by = ledger.now() - _BUSY_PATIENCE if agent and agent.busy else None
                if (
                    agent
                    and ledger.is_marked_open()
                    and signals.nudge(ledger, agent.caller, channel, posted_by)
                ):
                    if by_exit:
                        sys.stderr.write(text)
                        return _WAKES_BY_EXIT
                    _send(wake, conversation, text)
            except (TellwireError, OSError) as error:
                faults.log(host.plugin.name, host.name, "wake", error)
                time.sleep(_AFTER_FAULT_S)
            time.sleep(_POLL_S)
    return 0


def _send(wake: WakeMethod, conversation: str, text: str) -> None:
    if wake.socket:
        wake_socket.send(wake.socket, conversation, text)
        return
    import subprocess

    command = fill(wake.command, {"conversation": conversation, "text": text})
    try:
        subprocess.run(command, check=True, timeout=30)
    except subprocess.SubprocessError as error:
        raise TellwireError(f"the wake command failed: {error}") from error


def _detach() -> bool:
    """Let the hook return at once. True in the process that stays behind."""
    if os.fork():
        return False
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    return True


def _is_only_waiter(plugin: str, conversation: str) -> bool:
    """Lock this conversation's byte of one file, until this process ends."""
    folder = state_folder(plugin)
    os.makedirs(folder, 0o700, exist_ok=True)
    descriptor = os.open(os.path.join(folder, "waiters"), os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, crc32(conversation.encode()))
    except OSError:
        return False
    return True


def _is_unheard() -> bool:
    """Whether standard error has no reader: the host may have gone before its pid was noted."""
    watch = select.poll()
    watch.register(sys.stderr, select.POLLERR | select.POLLHUP)
    return bool(watch.poll(0))


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
