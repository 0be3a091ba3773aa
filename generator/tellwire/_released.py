"""The import paths that bundles of series 0.1 use, each made on demand from today's modules."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

# For each old module, its names and where each is now, below `tellwire`.
_MOVED = {
    "tellwire.core.boot": {"from_path": "bundle:start"},
    "tellwire.core.adapter": {
        "Event": "bundle:HookEvent",
        "Host": "bundle:Adapter",
        "Observation": "bundle:HookInput",
        "Wake": "bundle:WakeMethod",
        "text": "bundle:text",
        "value": "bundle:value",
    },
    "tellwire.core.block": {"Cap": "bundle:Cap"},
    "tellwire.core.callers": {"Caller": "bundle:Caller"},
    "tellwire.core.config": {"Plugin": "bundle:Plugin", "Retention": "bundle:Retention"},
    "tellwire.core.identity": {
        "by_arguments": "core.operations.calls:by_arguments",
        "by_axes": "core.operations.calls:by_axes",
        "by_call_id": "core.operations.calls:by_call_id",
    },
    "tellwire.serve.callers": {"Call": "bundle:Call"},
    "tellwire.serve.run": {"main": "bundle:run_server"},
    "tellwire.serve.server": {"NoticeServer": "_released:notice_server"},
}


class OldPaths:
    """An import finder and loader. It comes last, so it is asked only for what does not exist."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in _MOVED:
            return None
        from importlib.machinery import ModuleSpec

        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for name, place in _MOVED[module.__name__].items():
            setattr(module, name, _find(place))
        if module.__name__ == "tellwire.core.adapter":
            # An old adapter calls `hooks.main`, and `hooks` is now a package.
            vars(sys.modules["tellwire.core.hooks"])["main"] = _find("bundle:run_hook")


def notice_server(plugin: Any, host: str, **options: Any) -> Any:
    """An old server.py has no compiled tools, so its extension is read when the server starts."""
    server = _find("bundle:NoticeServer")(plugin, host, **options)
    if plugin.extension:
        server.add_author_tools(_compiled_tools(server))
    return server


def _compiled_tools(server: Any) -> Iterator[object]:
    try:
        found = [*_find("project.tool_schemas:compile_tools")(server.plugin.extension)]
    except Exception as error:
        found = [error]
    for tool in found:
        if isinstance(tool, Exception):
            server.log("loading the extension", tool)
        else:
            yield tool


def _find(place: str) -> Any:
    module, _, name = place.partition(":")
    return getattr(__import__(f"tellwire.{module}", fromlist=[name]), name)
