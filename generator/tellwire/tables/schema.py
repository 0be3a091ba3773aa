"""Check JSON against one of the published schemas, and say each fault in plain words."""

import json
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from tellwire.tables.packaged import CAPABILITIES
from tellwire.tables.problems import Finding, choose_from, dotted, quoted

TABLE_SCHEMA = "table.schema.json"
OBSERVED_SCHEMA = "observed.schema.json"

_LONGEST_FORMATTED = 10_000
_TYPES = {
    "object": "an object",
    "array": "a list",
    "string": "text in quotes",
    "integer": "a whole number",
    "boolean": "true or false",
}


class Checker:
    """Checks JSON against one schema. An object that passed is not checked again, so it must not
    be changed meanwhile. Tables share most of their objects with those that they extend.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        # The object is kept, so that its id is not used again.
        self._passed: dict[tuple[int, int], object] = {}

    def faults(self, data: object) -> Iterator[Finding]:
        for error in self._validator.iter_errors(data):
            yield from _explained(error)

    @cached_property
    def _validator(self) -> Any:
        # Slow to import, and not needed for the built-in tables.
        from jsonschema import Draft202012Validator, FormatChecker, validators

        keywords = {"pattern": _pattern, "uniqueItems": _unique_items, "format": _format}
        strict = validators.extend(  # type: ignore[no-untyped-call]
            Draft202012Validator, {**keywords, "properties": self._properties}
        )
        return strict(_schema(self._name), format_checker=FormatChecker(["date", "regex"]))

    def _properties(self, validator: Any, named: Any, value: object, _: object) -> Iterator[Any]:
        key = (id(named), id(value))
        if not isinstance(value, dict) or key in self._passed:
            return
        has_passed = True
        for name in named:
            if name in value:
                for error in validator.descend(value[name], named[name], name, name):
                    has_passed = False
                    yield error
        if has_passed:
            self._passed[key] = value


@cache
def _schema(name: str) -> Any:
    schema = json.loads((CAPABILITIES / name).read_text(encoding="utf-8"))
    return _inlined(schema, schema.pop("$defs"))


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    """The schema with its references replaced. Looking them up is most of jsonschema's time."""
    if not isinstance(schema, dict):
        return schema
    own = {key: _inlined(value, definitions) for key, value in schema.items() if key != "$ref"}
    if "$ref" not in schema:
        return own
    return _inlined(definitions[schema["$ref"].removeprefix("#/$defs/")], definitions) | own


def _fault(keyword: str) -> Exception:
    from jsonschema import ValidationError

    return ValidationError(keyword)


def _pattern(_: object, pattern: str, value: object, __: object) -> Iterator[Exception]:
    # Python's `$` also matches before a final newline; a JSON Schema's does not.
    exact = pattern[:-1] + r"\Z" if pattern.endswith("$") else pattern
    if isinstance(value, str) and not re.search(exact, value):
        yield _fault("pattern")


def _unique_items(_: object, wanted: bool, value: object, __: object) -> Iterator[Exception]:
    # jsonschema compares every pair of items that it cannot sort.
    if wanted and isinstance(value, list):
        distinct = {json.dumps(item, sort_keys=True) for item in value}
        if len(distinct) < len(value):
            yield _fault("uniqueItems")


def _format(validator: Any, name: str, value: object, _: object) -> Iterator[Exception]:
    # Compiling megabytes as a regular expression takes many seconds.
    is_huge = isinstance(value, str) and len(value) > _LONGEST_FORMATTED
    if is_huge or not validator.format_checker.conforms(value, name):
        yield _fault("format")


def _explained(error: Any) -> Iterator[Finding]:
    steps, value, schema = tuple(error.absolute_path), error.instance, error.schema
    where = f"{dotted(steps)}: " if steps else ""
    if error.validator == "additionalProperties":
        known = [key for key in schema["properties"] if key != "$schema"]
        for key in (key for key in value if key not in schema["properties"]):
            yield (*steps, key), f"{where}unknown key {quoted(key)}; {choose_from(key, known)}"
    elif error.validator == "required":
        for key in schema["required"]:
            if key not in value:
                yield steps, f"{where}{key!r} is missing; add it{_hint(schema['properties'][key])}"
    elif "propertyNames" in error.absolute_schema_path:
        yield (*steps, value), where + _bad_value(error)
    else:
        yield steps, where + _bad_value(error)


def _hint(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return f" as one of: {', '.join(schema['enum'])}"
    if "const" in schema:
        return f" as {schema['const']}"
    return f" as {schema['title']}" if "title" in schema else ""


def _bad_value(error: Any) -> str:
    value, rule = error.instance, error.validator_value
    shown = quoted(value)
    match error.validator:
        case "enum":
            return f"{shown} is not known; {choose_from(value, rule)}"
        case "const" if not isinstance(value, int):
            return f"{shown} is the wrong kind of value; write the number {rule}"
        case "const":
            return f"{shown} is not what this Tellwire reads; write {rule}, or upgrade Tellwire"
        case "type":
            kinds = [rule] if isinstance(rule, str) else rule
            wanted = " or ".join(_TYPES.get(kind, kind) for kind in kinds)
            return f"{shown} is the wrong kind of value; write {wanted}"
        case "pattern" | "format":
            return f"{shown} will not do; write {error.schema.get('title', f'a match for {rule}')}"
        case "maxLength":
            return f"this text is too long; keep it to {rule} characters"
        case "minItems" | "minLength" | "minProperties":
            return "this is empty; fill it in"
        case "minimum":
            return f"{shown} is too small; write at least {rule}"
        case "uniqueItems":
            return "an item is listed twice; keep one"
    return f"{error.message[:200]}; see the schema"
