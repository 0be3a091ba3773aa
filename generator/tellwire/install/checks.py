"""One line of `doctor`'s report."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "note", "problem"]
    detail: str
    remedy: str | None = None


def ok(name: str, detail: str) -> Check:
    return Check(name, "ok", detail)


def note(name: str, detail: str, remedy: str | None = None) -> Check:
    """Worth knowing, and no fault."""
    return Check(name, "note", detail, remedy)


def problem(name: str, detail: str, remedy: str) -> Check:
    return Check(name, "problem", detail, remedy)
