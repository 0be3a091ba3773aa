"""Turning what a tool returns into JSON's own types, as pydantic would but without needing it."""

from __future__ import annotations

import json
import math
import os
from collections import deque
from collections.abc import Iterator, Mapping
from datetime import date, time, timedelta
from enum import Enum
from typing import Any

# By module, so that none need be imported to recognise its values.
_WRITTEN_AS_TEXT = ("decimal", "fractions", "ipaddress", "uuid")


def as_json(value: object) -> str:
    return json.dumps(plain(value), ensure_ascii=False, separators=(",", ":"))


def plain(value: Any) -> Any:
    """Raises TypeError or ValueError for a value that JSON cannot hold."""
    if isinstance(value, Enum):
        return plain(value.value)
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Mapping):
        return {_key(key): plain(member) for key, member in value.items()}
    if isinstance(value, (list, tuple, set, frozenset, deque, Iterator)):
        return [plain(item) for item in value]
    if hasattr(value, "__dataclass_fields__") and not hasattr(value, "__pydantic_serializer__"):
        from dataclasses import fields

        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    text = _text(value)
    return _by_pydantic(value) if text is None else text


def _key(key: object) -> str:
    if isinstance(key, tuple):
        return ",".join(map(_key, key))
    found = plain(key)
    return json.dumps(found) if isinstance(found, bool) else str(found)


def _text(value: object) -> str | None:
    if isinstance(value, (date, time)):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, timedelta):
        return _duration(value)
    if isinstance(value, (bytes, bytearray)):
        return value.decode()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return str(value) if type(value).__module__ in _WRITTEN_AS_TEXT else None


def _duration(span: timedelta) -> str:
    """As ISO 8601 writes it."""
    size = abs(span)
    seconds = f"{size.seconds % 60}.{size.microseconds:06}".rstrip("0").rstrip(".")
    days = {"Y": size.days // 365, "D": size.days % 365}
    clock = {"H": size.seconds // 3600, "M": size.seconds // 60 % 60, "S": seconds}
    day_part, clock_part = (
        "".join(f"{count}{unit}" for unit, count in part.items() if str(count) != "0")
        for part in (days, clock)
    )
    text = f"P{day_part}T{clock_part}".rstrip("T") if size else "PT0S"
    return text if span == size else f"-{text}"


def _by_pydantic(value: object) -> Any:
    try:
        from pydantic_core import to_json
    except ImportError:
        raise TypeError(f"Unable to serialize unknown type: {type(value)}") from None
    return json.loads(to_json(value, inf_nan_mode="strings"))
