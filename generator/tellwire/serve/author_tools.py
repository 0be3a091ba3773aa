"""The tools in an author's extension module."""

from __future__ import annotations

from collections.abc import Iterator

from tellwire.core.extension.loading import ExtensionError, load
from tellwire.core.model.errors import TellwireError
from tellwire.serve.notice_tools import definitions
from tellwire.serve.tool import Tool


def author_tools(path: str) -> Iterator[Tool | ExtensionError]:
    """Each marked function as a tool, or the reason why it cannot be one."""
    taken = {tool.name for tool in definitions()}
    for function, options in load(path).tools:
        try:
            tool = Tool(function, **options)
            if tool.name in taken:
                raise TellwireError(f"there is already a tool named {tool.name}; choose another")
        except TellwireError as error:
            code = getattr(function, "__code__", None)
            yield ExtensionError(path, code.co_firstlineno if code else 1, str(error))
        else:
            taken.add(tool.name)
            yield tool
