"""Taking over the terminal, and giving it back as it was."""

import os
import select
import signal
import sys
import termios
import tty
from contextlib import ExitStack, suppress

from rich.console import Console
from rich.text import Text

# The other screen, no cursor, and no wrapping: terminals disagree on some characters' widths.
_TAKE = "\x1b[?1049h\x1b[?25l\x1b[?7l"
_GIVE_BACK = "\x1b[?7h\x1b[?25h\x1b[?1049l"
_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


class Terminal:
    def __init__(self) -> None:
        self._console = Console(force_terminal=True)
        self._keyboard = [0] if os.isatty(0) else []
        self._modes = termios.tcgetattr(0) if self._keyboard else None
        self._drawn: list[str] = []
        self._undo = ExitStack()

    def __enter__(self) -> "Terminal":
        # Signals arrive as bytes, so none can cut a write short or come between taking and undoing.
        self._signals, sink = os.pipe()
        os.set_blocking(sink, False)
        self._undo.callback(os.close, self._signals)
        self._undo.callback(os.close, sink)
        self._undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(sink))
        for number in (*_ENDING, signal.SIGWINCH, signal.SIGTSTP):
            self._undo.callback(signal.signal, number, signal.signal(number, lambda *_: None))
        self._undo.callback(self._give_back)
        self._take()
        return self

    def __exit__(self, *exception: object) -> None:
        self._undo.close()

    @property
    def size(self) -> tuple[int, int]:
        columns, rows = os.get_terminal_size(sys.stdout.fileno())
        return columns or 80, rows or 24

    @property
    def is_blank(self) -> bool:
        """Whether what was drawn is lost, as after a resize."""
        return not self._drawn

    def draw(self, lines: list[Text]) -> None:
        """Only the lines that differ are written, so nothing flickers."""
        with self._console.capture() as captured:
            self._console.print(Text("\n").join(lines), soft_wrap=True)
        drawn = captured.get().split("\n")[: len(lines)]
        for row, line in enumerate(drawn):
            if [line] != self._drawn[row : row + 1]:
                sys.stdout.write(f"\x1b[{row + 1};1H\x1b[2K{line}")
        sys.stdout.flush()
        self._drawn = drawn

    def keys(self, wait_s: float) -> bytes:
        """What is typed within that time. Whatever else asks for an end reads as `q`."""
        ready = select.select([self._signals, *self._keyboard], [], [], wait_s)[0]
        if self._signals in ready:
            received = os.read(self._signals, 64)
            if any(number in received for number in _ENDING):
                return b"q"
            if signal.SIGTSTP in received:
                self._give_back()
                os.kill(os.getpid(), signal.SIGSTOP)
                self._take()
            self._drawn = []
            return b""
        typed = (os.read(0, 64) or b"q") if ready else b""
        # Arrows and function keys send an escape and then letters.
        return typed.partition(b"\x1b")[0].lower()

    def _take(self) -> None:
        if self._modes:
            tty.setcbreak(0, termios.TCSANOW)
        print(_TAKE, end="", flush=True)

    def _give_back(self) -> None:
        # The terminal may have been closed.
        with suppress(OSError, termios.error):
            if self._modes:
                termios.tcsetattr(0, termios.TCSAFLUSH, self._modes)
            os.write(sys.stdout.fileno(), _GIVE_BACK.encode())
