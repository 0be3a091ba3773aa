"""Loading the author's module, and calling into it so that a fault fails that call alone."""

from __future__ import annotations

import gc
import importlib.util
import os
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any

from tellwire.core import site_packages
from tellwire.core.extension.ambient import running_as
from tellwire.core.extension.api import EVENTS_MARK, TOOL_MARK, Event, Notice
from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import TellwireError
from tellwire.core.model.notices import Content
from tellwire.core.store import faults
from tellwire.core.store.ledger import Ledger

MODULE_NAME = "tellwire_extension"
_loaded: dict[tuple[str, int], LoadedExtension] = {}
_loading = threading.RLock()


class ExtensionError(TellwireError):
    """The author's module cannot be imported. `line` is the line of it that failed."""

    def __init__(self, path: str, line: int, cause: str) -> None:
        super().__init__(f"{path}:{line}:1: the extension cannot be imported: {cause}")
        self.path = path
        self.line = line
        self.cause = cause


@dataclass(frozen=True)
class LoadedExtension:
    """`tools` pairs each function with the options that `plugin.tool` was given."""

    tools: list[tuple[Callable[..., Any], dict[str, Any]]]
    handlers: dict[str, list[Callable[[Event], object]]]
    authorize: Callable[..., object] | None


def load(path: str | os.PathLike[str]) -> LoadedExtension:
    path = os.fspath(path)
    with _loading:
        try:
            version = (path, os.stat(path).st_mtime_ns)
            if version not in _loaded:
                _loaded[version] = _collect(_execute(path))
            return _loaded[version]
        except (Exception, SystemExit) as error:
            raise ExtensionError(
                path, _failing_line(error, path), faults.describe(error)
            ) from error


def handle(ledger: Ledger, event: Event) -> None:
    """Run the handlers of an event as its caller."""
    assert ledger.plugin.extension
    for handler in load(ledger.plugin.extension).handlers.get(event.kind, ()):
        try:
            with running_as(ledger, event.caller):
                _finish(handler(event))
        except (Exception, SystemExit) as error:
            faults.log(ledger.plugin.name, event.caller.host, f"handler {handler.__name__}", error)


def ask(
    ledger: Ledger,
    authorize: Callable[..., object],
    phase: str,
    caller: Caller,
    content: Content,
    facts: Mapping[str, Any],
) -> bool:
    """An authorizer that raises refuses."""
    notice = Notice(
        key=content.key,
        template=content.template,
        source=content.source,
        params=content.params,
        **facts,
    )
    try:
        return bool(_finish(authorize(phase, caller, notice)))
    except (Exception, SystemExit) as error:
        # Its message may quote the notice.
        cause = TellwireError(type(error).__name__) if notice.sensitivity == "secret" else error
        faults.log(ledger.plugin.name, caller.host, f"authorizer, at {phase}", cause)
        return False


def _finish(result: Any) -> Any:
    """An `async def` has not run yet, and its coroutine would pass for a yes."""
    if not hasattr(result, "__await__"):
        return result
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    # In a thread, since an async tool or handler that posts is inside a loop already.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(copy_context().run, asyncio.run, result).result()


def _execute(path: str) -> dict[str, Any]:
    site_packages.enable()
    gc.enable()
    spec = importlib.util.spec_from_file_location(MODULE_NAME, path)
    if spec is None:
        raise ImportError("its name must end in .py")
    module = sys.modules[MODULE_NAME] = importlib.util.module_from_spec(spec)
    # Compiled by hand, so that no __pycache__ appears in a bundle. Standard output is JSON.
    with open(path, "rb") as file, redirect_stdout(sys.stderr):
        exec(compile(file.read(), path, "exec", dont_inherit=True), vars(module))
    return vars(module)


def _collect(namespace: dict[str, Any]) -> LoadedExtension:
    extension = LoadedExtension([], {}, namespace.get("authorize"))
    functions = {id(value): value for value in namespace.values() if callable(value)}
    for function in functions.values():
        marks = getattr(function, "__dict__", {})
        if TOOL_MARK in marks:
            extension.tools.append((function, marks[TOOL_MARK]))
        for kind in marks.get(EVENTS_MARK, ()):
            extension.handlers.setdefault(kind, []).append(function)
    return extension


def _failing_line(error: BaseException, path: str) -> int:
    if isinstance(error, SyntaxError) and error.filename == path:
        return error.lineno or 1
    line, frame = 1, error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == path:
            line = frame.tb_lineno
        frame = frame.tb_next
    return line
