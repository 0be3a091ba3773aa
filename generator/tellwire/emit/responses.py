"""From a table's dotted output fields to the JSON that a host reads."""

from collections.abc import Mapping
from typing import Any


def response(field: str, message: str, constants: Mapping[str, object]) -> dict[str, Any]:
    whole: dict[str, Any] = {}
    for path, value in {**constants, field: message}.items():
        *parents, last = path.split(".")
        place = whole
        for parent in parents:
            place = place.setdefault(parent, {})
        place[last] = value
    return whole
