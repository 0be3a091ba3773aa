"""A typed Python function as an MCP tool: its schema, and the checking of its arguments."""

from __future__ import annotations

import inspect
import json
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from tellwire.core.model.callers import Caller
from tellwire.core.model.errors import NoticeError, TellwireError

_MOST_ERRORS = 8


class _LeanSchema(GenerateJsonSchema):
    """A model pays for every token of a schema, and some models' APIs refuse a null type."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        if schema.get("default", ...) is None and schema["schema"]["type"] == "nullable":
            return self.generate_inner(schema["schema"]["schema"])
        return super().default_schema(schema)


class Tool:
    """A parameter annotated `Caller` is no argument: it is given whoever is calling."""

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        read_only: bool = False,
        destructive: bool | None = None,
        idempotent: bool | None = None,
        open_world: bool | None = None,
    ) -> None:
        self.function = function
        self.name = name or function.__name__
        self.description = inspect.getdoc(function)
        hints = {
            "readOnlyHint": read_only,
            "destructiveHint": destructive,
            "idempotentHint": idempotent,
            "openWorldHint": open_world,
        }
        self.annotations = {hint: value for hint, value in hints.items() if value is not None}
        try:
            if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", self.name):
                raise TypeError("its name must be up to 64 ASCII letters, digits, _ and -")
            self._arguments, self._caller_parameters = _read_signature(function)
            self.input_schema = self._arguments.model_json_schema(schema_generator=_LeanSchema)
        except (NameError, TypeError, PydanticUserError) as error:
            cause = str(error).partition("\n")[0].partition(". ")[0]
            raise TellwireError(f"{self.name} cannot be a tool: {cause}") from None
        del self.input_schema["title"]

    def bind(self, arguments: Mapping[str, Any], caller: Caller) -> Callable[[], Any]:
        """The call to make, once its arguments have passed."""
        try:
            checked = self._arguments.model_validate_json(json.dumps(arguments), strict=True)
        except ValidationError as error:
            raise NoticeError(self._explain(error)) from None
        fields = self._arguments.model_fields
        values = {str(field.alias): getattr(checked, name) for name, field in fields.items()}
        return partial(self.function, **values, **dict.fromkeys(self._caller_parameters, caller))

    def _explain(self, error: ValidationError) -> str:
        # Values are left out: one of them may be a secret.
        faults = [
            f"{'.'.join(map(str, fault['loc']))[:80]}: {fault['msg']}"
            for fault in error.errors()[:_MOST_ERRORS]
        ]
        known = ", ".join(self.input_schema["properties"]) or "no arguments"
        return f"{'; '.join(faults)}. {self.name} takes {known}."


def _read_signature(function: Callable[..., Any]) -> tuple[type[BaseModel], list[str]]:
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {}
    callers = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"`{parameter}` is not one named argument")
        if name not in hints:
            raise TypeError(f"`{name}` has no type annotation")
        if hints[name] is Caller:
            callers.append(name)
            continue
        default = ... if parameter.default is parameter.empty else parameter.default
        # Under an alias, a name such as `schema` or `json` cannot clash with pydantic's own.
        fields[f"argument_{name}"] = (Annotated[hints[name], Field(alias=name)], default)
    return create_model("Arguments", __config__=ConfigDict(extra="forbid"), **fields), callers
