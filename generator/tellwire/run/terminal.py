"""A pseudo-terminal for a command's output, kept like the real one that it stands in for.

The command keeps the real terminal as its input and its controlling terminal, so keys, Ctrl-C and
job control need no help. Only what it does through its output's descriptor has to be carried over.
"""

import fcntl
import os
import select
import termios
import time
from contextlib import suppress
from typing import Any

_OUTPUT_FLAGS, _LOCAL_FLAGS = 1, 3
_KEY_PATIENCE_MS = 40


class StandIn:
    def __init__(self, real: int) -> None:
        self._real = real
        self.ends = self._master, slave = os.openpty()
        modes = termios.tcgetattr(real)
        # The real terminal turns line ends into CR LF. Twice would change the bytes.
        self._processing = modes[_OUTPUT_FLAGS] & termios.OPOST
        modes[_OUTPUT_FLAGS] &= ~termios.OPOST
        termios.tcsetattr(slave, termios.TCSANOW, modes)
        self._first = self._followed = termios.tcgetattr(slave)
        self._to_restore: list[Any] | None = None
        self._keys_since: float | None = None
        self.resize()

    @classmethod
    def of(cls, fd: int) -> "StandIn | None":
        """None if it is no terminal, or if the system has none to spare."""
        try:
            return cls(fd) if os.isatty(fd) else None
        except (OSError, termios.error):
            return None

    @property
    def patience_ms(self) -> int | None:
        """How soon `follow` is due, even without output."""
        return _KEY_PATIENCE_MS if self._to_restore else None

    def resize(self) -> bool:
        """Take the real terminal's size, and say whether it had changed."""
        with suppress(OSError):
            size, had = (
                fcntl.ioctl(fd, termios.TIOCGWINSZ, bytes(8)) for fd in (self._real, self._master)
            )
            fcntl.ioctl(self._master, termios.TIOCSWINSZ, size)
            return size != had
        return False

    def follow(self) -> None:
        """Full-screen programs set their modes on their output, and pagers read keys from it."""
        with suppress(OSError, termios.error):
            modes = termios.tcgetattr(self._master)
            if modes == self._first:
                return self.restore()
            if modes != self._followed:
                self._to_restore = self._to_restore or termios.tcgetattr(self._real)
                self._followed = [*modes]
                modes[_OUTPUT_FLAGS] |= self._processing
                termios.tcsetattr(self._real, termios.TCSADRAIN, modes)
            if not modes[_LOCAL_FLAGS] & (termios.ICANON | termios.ECHO):
                self._hand_over_unread_keys()

    def restore(self) -> None:
        """Undo what `follow` did to the real terminal."""
        modes, self._to_restore, self._followed = self._to_restore, None, self._first
        if modes:
            with suppress(termios.error):
                termios.tcsetattr(self._real, termios.TCSADRAIN, modes)

    def _hand_over_unread_keys(self) -> None:
        """A program that reads the real terminal takes a key at once, so these are a pager's."""
        if not select.select([self._real], [], [], 0)[0]:
            self._keys_since = None
        elif self._keys_since is None:
            self._keys_since = time.monotonic()
        elif time.monotonic() - self._keys_since >= _KEY_PATIENCE_MS / 1000:
            self._keys_since = None
            os.write(self._master, os.read(self._real, 1024))
