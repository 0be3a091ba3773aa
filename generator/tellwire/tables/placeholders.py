"""The `{name}` placeholders of a table. A host's own `${NAME}` is left alone."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from tellwire.tables.problems import Steps

PLACEHOLDER = re.compile(r"(?<!\$)\{([a-z][a-z-]*)\}")
NAMES = ("plugin", "server", "server-snake")


def names(plugin: str, server: str) -> dict[str, str]:
    """The values of `NAMES`. Some hosts turn the hyphens of a server's name into underscores."""
    return dict(zip(NAMES, (plugin, server, server.replace("-", "_")), strict=True))


def fill(template: Any, values: Mapping[str, object]) -> Any:
    """JSON with its placeholders replaced.

    A string that is one placeholder becomes the value itself, of whatever type. A member whose
    placeholder is None is left out.
    """
    if isinstance(template, Mapping):
        members = ((key, item, fill(item, values)) for key, item in template.items())
        return {
            _fill_text(key, values): filled
            for key, item, filled in members
            if filled is not None or item is None
        }
    if isinstance(template, list | tuple):
        return [fill(item, values) for item in template]
    if not isinstance(template, str):
        return template
    whole = PLACEHOLDER.fullmatch(template)
    return values[whole[1]] if whole else _fill_text(template, values)


def placeholders_in(template: object, steps: Steps = ()) -> Iterator[tuple[Steps, str, bool]]:
    """Each placeholder's place and name, and whether it is the whole of a value."""
    if isinstance(template, str):
        whole = PLACEHOLDER.fullmatch(template) is not None
        yield from ((steps, name, whole) for name in PLACEHOLDER.findall(template))
    elif isinstance(template, list):
        for index, item in enumerate(template):
            yield from placeholders_in(item, (*steps, index))
    elif isinstance(template, dict):
        for key, item in template.items():
            yield from (((*steps, key), name, False) for name in PLACEHOLDER.findall(key))
            yield from placeholders_in(item, (*steps, key))


def _fill_text(text: str, values: Mapping[str, object]) -> str:
    return PLACEHOLDER.sub(lambda found: str(values[found[1]] or ""), text)
