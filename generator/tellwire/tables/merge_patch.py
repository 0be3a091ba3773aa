"""JSON merge patches (RFC 7396): objects merge, null removes, and anything else replaces."""

from typing import Any

from tellwire.tables.model import Json


def patched(target: object, patch: Any) -> Any:
    """Neither argument is changed, and the result shares whatever the patch leaves alone."""
    if not isinstance(patch, dict):
        return patch
    result = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = patched(result.get(key), value)
    return result


def patch_between(old: Json, new: Json) -> dict[str, Any]:
    """The least patch that makes `new` of `old`."""
    patch: dict[str, Any] = {}
    for key, value in new.items():
        was = old.get(key)
        if was != value:
            are_objects = isinstance(was, dict) and isinstance(value, dict)
            patch[key] = patch_between(old[key], value) if are_objects else value
    return patch | {key: None for key in old if key not in new}
