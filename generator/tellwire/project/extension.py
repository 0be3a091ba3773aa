"""Read the author's module, so that its faults show when generating and not in a host."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

from tellwire.core.mcp.definitions import ToolDefinition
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
        tools = tuple(_usable_tools(file, problems))
        return Extension(source, frozenset(module.handlers), module.authorize is not None, tools)
    except ExtensionError as error:
        message = f"the extension cannot be imported: {error.cause}; mend it"
        problems.append(Problem(str(file), message, error.line, 1))
    except UnicodeDecodeError as error:
        problems.append(not_utf8(str(file), error))
    return None


def _usable_tools(file: Path, problems: list[Problem]) -> Iterator[ToolDefinition]:
    from tellwire.project.tool_schemas import compile_tools

    for found in compile_tools(str(file)):
        if isinstance(found, ToolDefinition):
            yield found
        else:
            problems.append(Problem(str(file), found.cause, found.line, 1))
