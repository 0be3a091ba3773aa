"""Passing signals on to a command, so that it gets each one once."""

import os
import resource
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

    def is_alive(self) -> bool:
        assert self._shell.stdin and self._shell.stdout
        with suppress(OSError):
            self._shell.send_signal(signal.SIGCONT)  # Stopped, it would never answer.
            self._shell.stdin.write(b"\n")
            return bool(self._shell.stdout.read(1))
        return False

    def dismiss(self) -> None:
        self._shell.kill()
        self._shell.communicate()


class Forwarder:
    """Catches signals from now on. The command shares this process's group."""

    def __init__(self, terminals: Sequence[StandIn]) -> None:
        self.received: set[int] = set()
        self._terminals = terminals
        self._pid: int | None = None
        self._witness = _Witness()
        handlers = dict.fromkeys(_PASSED_ON, self._pass_on)
        handlers |= dict.fromkeys((signal.SIGWINCH, signal.SIGCONT), self._resize)
        # What nohup or a shell's & ignores must stay ignored, for the command to inherit.
        self._caught = [each for each in handlers if signal.getsignal(each) != signal.SIG_IGN]
        for number in self._caught:
            signal.signal(number, handlers[number])
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)

    def aim_at(self, pid: int) -> None:
        early, self._pid = [*self.received], pid
        for number in early:
            self._send(number)

    def stop(self) -> None:
        self._pid = None
        for number in self._caught:
            signal.signal(number, signal.SIG_DFL)
        self._witness.dismiss()

    def suspend_self(self) -> None:
        """Returns once this process is continued."""
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, handler)
        self.received.discard(signal.SIGTSTP)
        self._send(signal.SIGCONT)

    def _pass_on(self, number: int, _: object) -> None:
        self.received.add(number)
        if self._witness.is_alive():
            return self._send(number)
        dead, self._witness = self._witness, _Witness()
        dead.dismiss()

    def _resize(self, number: int, _: object) -> None:
        resized = [terminal.resize() for terminal in self._terminals]
        if any(resized):
            # The command's own signal may have come before its terminal had the new size.
            os.killpg(0, signal.SIGWINCH)

    def _send(self, number: int) -> None:
        if self._pid:
            with suppress(OSError):
                os.kill(self._pid, number)


def die_of(number: int) -> NoReturn:
    """End as the command did. A shell stops a loop for a death by Ctrl-C, but not for a 130."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):
        signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)
