"""Stopping an author's code that runs too long, before the host gives up on the whole hook."""

from __future__ import annotations

import faulthandler
import signal
from collections.abc import Iterator
from contextlib import contextmanager

_GRACE_S = 2
# Set by a hook's own process. Code that no signal can interrupt then ends it, for launch.sh to see.
may_end_process = False


class TimeUp(BaseException):
    """Not an Exception, so that a handler's own `except Exception` lets it by."""


@contextmanager
def limited_to(seconds: float) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise TimeUp(f"it ran past {seconds:.3g} s")

    before = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, max(seconds, 0.001))
    end_process_in(seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def end_process_in(seconds: float) -> None:
    if may_end_process:
        faulthandler.dump_traceback_later(max(seconds, 0) + _GRACE_S, exit=True)
