"""On a terminal, under a shell with job control."""

import os
import select
import shlex
import signal
import subprocess
import sys
import termios

import pytest


class Terminal:
    def __init__(self, wrapper):
        self.master, self.slave = os.openpty()
        termios.tcsetwinsize(self.master, (30, 100))
        self.seen = b""
        self.wrapper = shlex.join(wrapper)
        self.shell = subprocess.Popen(
            ["bash", "--norc", "--noediting", "-i"],
            env=os.environ | {"PS1": "prompt>", "HISTFILE": "", "TERM": "xterm"},
            preexec_fn=self.log_in,
        )
        self.until("prompt>")

    def log_in(self):
        # Tests that were started with & have inherited a deafness to Ctrl-C.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.login_tty(self.slave)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def until(self, text):
        while text.encode() not in self.seen:
            assert select.select([self.master], [], [], 20)[0], f"{text!r} not in {self.seen}"
            self.seen += os.read(self.master, 4096)
        before, _, self.seen = self.seen.partition(text.encode())
        return before

    def run(self, program, then=""):
        with open("program.py", "w") as file:
            file.write(program)
        self.type(f"{self.wrapper} {shlex.quote(sys.executable)} program.py{then}\n")
        self.until("\n")


@pytest.fixture
def terminal(wrapper):
    made = Terminal(wrapper)
    yield made
    os.close(made.master)
    os.close(made.slave)
    made.shell.wait(20)


def test_size_input_suspension_and_interruption(terminal, desk):
    program = r"""
import os, signal, time
size = lambda *_: os.write(1, b"size %d %d\n" % os.get_terminal_size(1))
signal.signal(signal.SIGWINCH, size)
os.write(1, b"%d a\r\nb\n\xff" % all(map(os.isatty, (0, 1, 2))))
size()
for _ in range(2):
    print(input().upper())
while True:  # Python misses a signal that comes just before a read which blocks.
    time.sleep(0.05)
"""
    terminal.run(program)
    assert terminal.until("size 100 30") == b"1 a\r\r\nb\r\n\xff"
    termios.tcsetwinsize(terminal.master, (40, 120))
    terminal.until("size 120 40")
    for word in ("one", "two"):
        terminal.type("\x1a")
        terminal.until("Stopped")
        terminal.type(f"fg\n{word}\n")
        terminal.until(word.upper())
    terminal.type("\x03")
    assert terminal.until("prompt>").count(b"KeyboardInterrupt") == 1
    terminal.type("echo status $?\n")
    terminal.until("status 130")
    assert not desk.rows()


@pytest.mark.parametrize("keys_from", [0, 2], ids=["full-screen", "pager"])
def test_modes_set_on_the_output_take_effect_and_are_undone(terminal, keys_from):
    before = termios.tcgetattr(terminal.slave)
    program = f"import os, tty; tty.setcbreak(1); print('key?'); print(os.read({keys_from}, 1))"
    terminal.run(program)
    terminal.until("key?")
    terminal.type("q")
    assert terminal.until("prompt>") == b"\r\nb'q'\r\n"
    assert termios.tcgetattr(terminal.slave) == before
