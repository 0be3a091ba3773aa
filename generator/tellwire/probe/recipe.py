"""A table's `probe` section, with its placeholders filled in."""

import json
import platform
import re
import sys
from collections.abc import Mapping
from typing import Any

from tellwire.probe.errors import ProbeError
from tellwire.probe.wire import Call

_PLACEHOLDER = re.compile(r"\{([a-z]+)\}")
_NPM_ARCH = {"x86_64": "x64", "aarch64": "arm64"}
_NAMES = ("plugin", "server", "tool")


def npm_platform() -> dict[str, str]:
    return {"os": sys.platform, "arch": _NPM_ARCH.get(platform.machine(), platform.machine())}


def fill(template: Any, values: Mapping[str, Any]) -> Any:
    """A copy of JSON data with each known {name} replaced. A lone placeholder keeps its type."""
    if isinstance(template, Mapping):
        return {fill(key, values): fill(item, values) for key, item in template.items()}
    if isinstance(template, list | tuple):
        return [fill(item, values) for item in template]
    if not isinstance(template, str):
        return template
    if lone := _PLACEHOLDER.fullmatch(template):
        return values.get(lone[1], template)
    return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), template)


class Style:
    """One way in which a host's models call tools."""

    def __init__(self, calls: Mapping[str, Any], values: Mapping[str, str]) -> None:
        self._calls = calls
        self._values = values

    def can(self, purpose: str) -> bool:
        return purpose in self._calls

    def call(self, purpose: str, call_id: str, **given: Any) -> Call:
        if not self.can(purpose):
            raise ProbeError(f"the table's probe section describes no {purpose} call")
        form, values = self._calls[purpose], {**self._values, **given}
        if "script" in form:
            literals = {
                name: value.replace("-", "_") if name in _NAMES else json.dumps(value)
                for name, value in values.items()
            }
            arguments = fill(form["script"], literals)
        else:
            arguments = fill(form.get("arguments", "{arguments}"), values)
        namespace = fill(form.get("namespace"), values)
        return Call(call_id, fill(form["name"], values), arguments, namespace)
