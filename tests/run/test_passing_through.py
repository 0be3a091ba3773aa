"""The wrapped command, compared with the bare one."""

import os
import random
import signal
import subprocess
import sys
from subprocess import PIPE

import pytest

COUNTS_SIGNALS = """
import signal, sys
for number in (signal.SIGINT, signal.SIGUSR1):
    signal.signal(number, lambda number, _: print(signal.Signals(number).name, flush=True))
signal.signal(signal.SIGTERM, lambda *_: sys.exit(9))
print("ready", flush=True)
while True:
    signal.pause()
"""


def result(words, **options):
    done = subprocess.run(words, capture_output=True, timeout=60, **options)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize(
    ("script", "around"),
    [
        ("tee copy; tac copy >&2; exit 7", '"$@"'),
        ("for n in $(seq 300); do echo $n; echo e$n >&2; done", '"$@" 2>&1'),
        ("ulimit -c 0; kill -SEGV $$", 'exec "$@"'),
        ("kill -KILL $$", 'exec "$@"'),
        ("exec yes", '{ "$@"; echo $? >&2; } | head -1'),
        ("echo lost 2>/dev/null || echo closed >&2", '"$@" >&- <&-'),
        ("echo third >&3", '"$@" 3>&1'),
        ("kill -HUP $$; echo alive", 'trap "" HUP; "$@"'),
        ("env | sort", 'env -i TELLWIRE_STATE_DIR="$TELLWIRE_STATE_DIR" "$@"'),
    ],
)
def test_bytes_and_status_are_the_bare_commands(wrapper, script, around):
    data = random.Random(0).randbytes(1_000_000)
    command = ["/bin/sh", "-c", script]
    bare, wrapped = (
        result(["sh", "-c", around, "sh", *words], input=data)
        for words in (command, [*wrapper, "--", *command])
    )
    assert wrapped == bare


def test_a_command_that_cannot_start_has_a_shells_status(wrapper, workspace):
    (workspace / "script").write_text('echo "$1"\n')
    assert result([*wrapper, "no-such"]) == (
        127,
        b"",
        b"tellwire run: no-such: command not found\n",
    )
    assert result([*wrapper, "./script"])[0] == 126
    (workspace / "script").chmod(0o755)
    assert result([*wrapper, "./script", "--name"]) == (0, b"--name\n", b"")


def test_lost_output_is_not_a_success(wrapper):
    code, _, said = result(["sh", "-c", '"$@" echo a >/dev/full', "sh", *wrapper])
    assert code == 1
    assert b"No space left" in said


def test_a_child_left_behind_is_not_waited_for_and_can_still_write(wrapper):
    script = "exec 3<&0; (read word <&3; echo $word) & echo first"
    with subprocess.Popen([*wrapper, "sh", "-c", script], stdin=PIPE, stdout=PIPE) as running:
        assert running.wait(30) == 0
        assert running.communicate(b"late\n")[0] == b"first\nlate\n"


def test_each_signal_arrives_once_and_an_interruption_is_no_failure(wrapper, desk):
    words = [*wrapper, sys.executable, "-c", COUNTS_SIGNALS]
    with subprocess.Popen(words, stdout=PIPE, text=True, start_new_session=True) as running:
        assert running.stdout.readline() == "ready\n"
        for send, number in ((os.kill, signal.SIGUSR1), (os.killpg, signal.SIGINT)):
            send(running.pid, number)
            assert running.stdout.readline() == f"{number.name}\n"
        running.terminate()
        assert running.stdout.read() == ""
    assert running.returncode == 9
    assert not desk.rows()


@pytest.mark.parametrize("fault", ["ledger", "settings", "audience"])
def test_a_fault_of_ours_costs_one_line(wrapper, workspace, monkeypatch, fault):
    if fault == "ledger":
        monkeypatch.setenv("TELLWIRE_STATE_DIR", os.devnull)
    if fault == "settings":
        (workspace / "pyproject.toml").write_text("[tool.tellwire]\nstate = 1\nnone = 2\n")
    to = "nobody" if fault == "audience" else "*"
    words = [*wrapper, "--to", to, "--match", "a", "sh", "-c", "echo a; exit 5"]
    code, out, said = result(words)
    assert (code, out, said.count(b"\n")) == (5, b"a\n", 1)
    assert said.startswith(b"tellwire run: agents were not told: ")
