import json
import os
import pty
import re
import select
import signal
import subprocess
import sys
import termios

import pytest


@pytest.fixture
def start(desk):
    started = []

    def run(*options, environment=(), **streams):
        command = [sys.executable, "-m", "tellwire", "watch", *options]
        env = os.environ | {"TERM": "xterm-256color", "NO_COLOR": "", **dict(environment)}
        started.append(subprocess.Popen(command, cwd=desk.workspace, env=env, **streams))
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()


def read_until(output, wanted):
    seen = b""
    while wanted.encode() not in seen:
        assert select.select([output], [], [], 30)[0], seen
        seen += (chunk := os.read(output, 1 << 16))
        assert chunk, seen
    return seen


def test_a_pipe_gets_json_until_it_is_closed(desk, start):
    watch = start(stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert json.loads(read_until(watch.stdout.fileno(), "\n"))["state"] == "missing"
    desk.post("news \x9b")
    lines = read_until(watch.stdout.fileno(), "news").decode("ascii").splitlines()
    assert "news \x9b" in [json.loads(line).get("template") for line in lines]
    watch.stdout.close()
    assert (watch.wait(30), watch.stderr.read()) == (0, b"")
    watch.stderr.close()


@pytest.mark.parametrize("ending, no_colour", [("q", ""), (signal.SIGINT, "1")])
def test_the_screen_follows_a_resize_and_gives_the_terminal_back(desk, start, ending, no_colour):
    outer, inner = pty.openpty()
    termios.tcsetwinsize(inner, (24, 60))
    modes = termios.tcgetattr(inner)
    watch = start(stdin=inner, stdout=inner, stderr=inner, environment={"NO_COLOR": no_colour})
    shown = read_until(outer, "q quit")
    assert bool(re.search(rb"\x1b\[(\d+;)*3\dm", shown)) != bool(no_colour)
    desk.post("fresh news")
    read_until(outer, "fresh news")
    termios.tcsetwinsize(inner, (30, 120))
    read_until(outer, "─" * 100)
    os.write(outer, b"q") if ending == "q" else watch.send_signal(ending)
    assert read_until(outer, "\x1b[?1049l").endswith(b"\x1b[?7h\x1b[?25h\x1b[?1049l")
    assert (watch.wait(30), termios.tcgetattr(inner)) == (0, modes)
    os.close(outer)
    os.close(inner)


def test_loading_the_commands_does_not_load_rich():
    code = "import sys, tellwire.cli.app as a; a.build_app(); sys.exit('rich' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
