"""An event's outputs must suit its kind, and fit together in one response."""

from collections.abc import Iterator

from tellwire.tables.model import Json
from tellwire.tables.problems import Finding, quoted


def outputs(table: Json) -> Iterator[Finding]:
    for name, event in table.get("hooks", {}).get("events", {}).items():
        steps = ("hooks", "events", name)
        if "continue" in event and event["kind"] not in ("stop", "subagent-stop"):
            yield (*steps, "continue"), "only a stop can continue a turn; remove it"
        taken: dict[str, object] = {}
        for key in ("context", "continue", "toast"):
            if key not in event:
                continue
            output = event[key]
            response = {} if output.get("own-line") else taken
            for path, value in [(output["field"], object()), *output.get("with", {}).items()]:
                nested = any(_inside(path, other) or _inside(other, path) for other in response)
                if response.setdefault(path, value) != value or nested:
                    yield (*steps, key), f"{quoted(path)} overwrites another field; rename one"


def _inside(path: str, other: str) -> bool:
    return path.startswith(other + ".")
