"""Read the author's module, so that its faults show when generating and not in a host."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

from tellwire.project.bundle import Extension
from tellwire.project.settings import Settings
from tellwire.tables.problems import Problem, not_utf8


def read_extension(settings: Settings, problems: list[Problem]) -> Extension | None:
    if settings.extension is None:
        return None
    from tellwire.core.extension.loading import ExtensionError, load

    file = settings.extension
    try:
        source = file.read_text(encoding="utf-8-sig")
        # What it prints must not end up in a command's JSON.
        with redirect_stdout(sys.stderr):
            module = load(file)
        if module.tools:
            problems += _unusable_tools(file)
        return Extension(source, frozenset(module.handlers), module.authorize is not None)
    except ExtensionError as error:
        message = f"the extension cannot be imported: {error.cause}; mend it"
        problems.append(Problem(str(file), message, error.line, 1))
    except UnicodeDecodeError as error:
        problems.append(not_utf8(str(file), error))
    return None


def _unusable_tools(file: Path) -> Iterator[Problem]:
    from tellwire.serve.author_tools import author_tools

    for found in author_tools(str(file)):
        if isinstance(found, Exception):
            yield Problem(str(file), found.cause, found.line, 1)
