"""Passing signals on to a command, so that it gets each one once."""

import os
import resource
import select
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from tellwire.run.terminal import StandIn

INTERRUPTS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}
_PASSED_ON = {*INTERRUPTS, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, signal.SIGTSTP}


class _Witness:
    """Tells a signal to the whole process group, which the command has had, from one to us alone.

    It is an idle shell in the group, which only the first kind kills.
    """

    def __init__(self) -> None:
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", "ulimit -c 0; trap exit TSTP; while read _; do echo; done"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={},
            bufsize=0,
        )

    def cause_of_death(self) -> int | None:
        assert self._shell.stdin and self._shell.stdout
        with suppress(OSError):
            self._shell.send_signal(signal.SIGCONT)  # Stopped, it would never answer.
            self._shell.stdin.write(b"\n")
            if self._shell.stdout.read(1):
                return None
        status = self._shell.wait()
        return -status if status < 0 else signal.SIGTSTP

    def dismiss(self) -> None:
        with self._shell:
            self._shell.kill()


class Forwarder:
    """Catches signals from now on. The command shares this process's group."""

    def __init__(self, terminals: Sequence[StandIn]) -> None:
        self.received: set[int] = set()
        self._terminals = terminals
        self._to_the_group: set[int] = set()
        # Through a pipe, signals are dealt with one at a time, whichever thread they land on.
        self._arrivals, inlet = os.pipe()
        os.set_blocking(inlet, False)
        signal.set_wakeup_fd(inlet, warn_on_full_buffer=False)
        # What nohup or a shell's & ignores must stay ignored, for the command to inherit.
        heeded = [each for each in _PASSED_ON if signal.getsignal(each) != signal.SIG_IGN]
        self._caught = [*heeded, signal.SIGWINCH, signal.SIGCONT, signal.SIGCHLD]
        for number in self._caught:
            signal.signal(number, lambda *_: None)
        self._witness = _Witness()

    def await_signals(self, pid: int) -> None:
        """Wait for the next signals, of which the command's end is one, and pass them on."""
        for number in os.read(self._arrivals, 256):
            if number in _PASSED_ON:
                self._pass_on(number, pid)
            elif [terminal for terminal in self._terminals if terminal.resize()]:
                # The command's own signal may have come before its terminal had the new size.
                os.killpg(0, signal.SIGWINCH)

    def stop(self) -> None:
        for number in self._caught:
            signal.signal(number, signal.SIG_DFL)
        if select.select([self._arrivals], [], [], 0)[0]:
            self.received.update(os.read(self._arrivals, 4096))
        self._witness.dismiss()

    def follow_into_suspension(self, pid: int) -> None:
        """Stop as the command has. Returns once both are continued."""
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, handler)
        _send(pid, signal.SIGCONT)
        self.received.discard(signal.SIGTSTP)

    def take_waiting(self, pid: int) -> None:
        if select.select([self._arrivals], [], [], 0)[0]:
            self.await_signals(pid)

    def _pass_on(self, number: int, pid: int) -> None:
        self.received.add(number)
        if cause := self._witness.cause_of_death():
            self._to_the_group.add(cause)
            self._witness.dismiss()
            self._witness = _Witness()
        if number not in self._to_the_group:
            _send(pid, number)
        self._to_the_group.discard(number)


def _send(pid: int, number: int) -> None:
    # A command that sudo runs may be out of reach.
    with suppress(OSError):
        os.kill(pid, number)


def die_of(number: int) -> NoReturn:
    """End as the command did. A shell stops a loop for a death by Ctrl-C, but not for a 130."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):
        signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)
