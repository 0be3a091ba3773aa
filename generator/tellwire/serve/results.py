"""From what a tool returned, and the caller's block, to an MCP result."""

from __future__ import annotations

import base64
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pydantic_core
from mcp import types

from tellwire.core.operations.delivery import Delivery
from tellwire.core.rules.drafts import Picture

BLOCK_KEY = "_notices"


@dataclass
class Result:
    content: list[types.ContentBlock] = field(default_factory=list)
    structured: dict[str, Any] | None = None
    failed: bool = False

    @classmethod
    def of(cls, returned: object) -> Result:
        parts = returned if isinstance(returned, list | tuple) else [returned]
        if any(isinstance(part, Picture) for part in parts):
            return cls([_part(part) for part in parts])
        if returned is None or isinstance(returned, str):
            return cls([_text(returned or "done")])
        text = _as_json(returned)
        return cls([_text(text)], json.loads(text) if text.startswith("{") else None)

    @classmethod
    def failure(cls, cause: str) -> Result:
        return cls([_text(cause)], failed=True)

    @property
    def text_length(self) -> int:
        return sum(len(part.text) for part in self.content if isinstance(part, types.TextContent))

    def add_block(self, delivery: Delivery, *, with_pictures: bool) -> None:
        pictures = delivery.pictures if with_pictures else []
        images = [_image(media_type, Path(path).read_bytes()) for media_type, path in pictures]
        self.content += [_text(delivery.text), *images]
        # Some clients show a model the structured content alone.
        if self.structured is not None:
            self.structured[BLOCK_KEY] = delivery.text

    def for_wire(self) -> types.CallToolResult:
        result = types.CallToolResult(content=self.content, is_error=self.failed)
        if self.structured is not None:
            result.structured_content = self.structured
        return result


def _part(part: object) -> types.ContentBlock:
    if isinstance(part, Picture):
        return _image(part.media_type, part.data)
    return _text(part if isinstance(part, str) else _as_json(part))


def _as_json(value: object) -> str:
    return pydantic_core.to_json(value, inf_nan_mode="strings").decode()


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text.encode(errors="replace").decode())


def _image(media_type: str, data: bytes) -> types.ImageContent:
    encoded = base64.b64encode(data).decode()
    return types.ImageContent(type="image", data=encoded, mime_type=media_type)
