"""A program that misbehaves gives an error that names it, and never a hang."""

import pytest

from tellwire.install import programs

REQUEST = [{"id": 1, "method": "list"}]


@pytest.mark.parametrize("talk", [programs.run, lambda argv: programs.converse(argv, REQUEST)])
def test_a_program_that_hangs_is_ended_with_its_children(talk, monkeypatch):
    monkeypatch.setattr(programs, "TIME_LIMIT", 0.1)
    with pytest.raises(programs.ProgramFailed, match=r"ran past 0\.1 s"):
        talk(["sh", "-c", "sleep 600 & wait"])


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (r"printf 'no\033[2J way' >&2; exit 3", r"status 3 with no reply: no\x1b[2J way"),
        ("""echo '{"id": 1, "error": "unknown method"}'""", "refused: list: unknown method"),
    ],
)
def test_a_conversation_that_fails_says_why(script, message):
    with pytest.raises(programs.ProgramFailed) as failure:
        programs.converse(["sh", "-c", script], REQUEST)
    assert str(failure.value).endswith(message)
