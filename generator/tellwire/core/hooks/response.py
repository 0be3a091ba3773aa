"""A hook's one response, gathered from the author's decisions and the agent's notices."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Json = dict[str, object]
    Send = Callable[[list[Json]], None]


class Response:
    def __init__(self, write: Send) -> None:
        self._write = write
        self._own_lines: list[Json] = []
        self._whole: Json = {}
        self.is_sent = False
        # Handlers are running, or have failed as a whole.
        self.is_undecided = False

    def add(self, part: Json, *, on_own_line: bool = False) -> None:
        if on_own_line:
            self._own_lines.append(part)
        else:
            self._whole = _merged(self._whole, part)

    def send(self, otherwise: Json | None = None) -> None:
        """Only the first call that has something to say writes."""
        last = self._whole or otherwise
        lines = self._own_lines if last is None else [*self._own_lines, last]
        if lines and not self.is_sent:
            self.is_sent = True
            self._write(lines)


def _merged(whole: Json, part: Json) -> Json:
    merged = dict(whole)
    for key, value in part.items():
        known = merged.get(key)
        if isinstance(known, dict) and isinstance(value, dict):
            value = _merged(known, value)
        merged[key] = value
    return merged
