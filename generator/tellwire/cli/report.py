"""Errors and warnings, for a terminal or as GitHub Actions annotations."""

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from tellwire.tables.problems import InputError, Problem, printable

if TYPE_CHECKING:
    from tellwire.project.model import Project


def report_error(error: Exception) -> None:
    if isinstance(error, InputError):
        report(error.problems)
    elif isinstance(error, OSError) and error.filename:
        report([Problem(str(error.filename), error.strerror or str(error))])
    else:
        print(error, file=sys.stderr)


def report(problems: Iterable[Problem], level: str = "error") -> None:
    for problem in problems:
        if os.environ.get("GITHUB_ACTIONS") == "true":
            line = _annotation(problem, level)
        elif level == "error":
            line = str(problem)
        else:
            line = f"{problem.place}: {level}: {problem.text}"
        print(line, file=sys.stderr)


def report_shortfalls(project: "Project") -> None:
    """One line for each, with all the hosts that it holds for."""
    from tellwire.project import shortfalls

    hosts: dict[shortfalls.Shortfall, list[str]] = {}
    for table in project.pinned:
        for shortfall in shortfalls.of(project.bundle(table.host)):
            hosts.setdefault(shortfall, []).append(table.host)
    for shortfall in sorted(hosts, key=lambda each: each.level != "warning"):
        line = f"on {', '.join(hosts[shortfall])}: {printable(shortfall.text)}"
        if os.environ.get("GITHUB_ACTIONS") == "true" and shortfall.level == "warning":
            print(f"::warning::{_escape(line)}", file=sys.stderr)
        else:
            print(f"{shortfall.level}: {line}", file=sys.stderr)


def _annotation(problem: Problem, level: str) -> str:
    # Annotations name files from the top of the checkout, whatever the working directory.
    file = os.path.relpath(problem.file, os.environ.get("GITHUB_WORKSPACE"))
    place = "file=" + _escape(file).replace(":", "%3A").replace(",", "%2C")
    if problem.line:
        place += f",line={problem.line},col={problem.column}"
    return f"::{level} {place}::{_escape(str(problem))}"


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
