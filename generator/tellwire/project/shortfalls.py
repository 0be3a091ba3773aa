"""Where a host does less than a plugin asks of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from tellwire.core.model.kinds import TOOL_KINDS
from tellwire.project.bundle import ARGUMENTS, Bundle, Extension, Part
from tellwire.tables.model import PART_KINDS, PartSpec

_GATES = ("before-tool", "prompt")
_STOPS = ("stop", "subagent-stop")
# Losing one of these changes nothing about what a part may do.
_COSMETIC_KEYS = ("name", "description", "argument-hint", "color")


@dataclass(frozen=True)
class Shortfall:
    """A warning is something that does not happen, and a note something that happens otherwise.

    `text` is plain text that does not name the host, so that hosts can share one.
    """

    level: Literal["warning", "note"]
    text: str


def of(bundle: Bundle) -> list[Shortfall]:
    handlers = _of_handlers(bundle, bundle.extension) if bundle.extension else ()
    return [*dict.fromkeys([*handlers, *_of_parts(bundle)])]


def _of_handlers(bundle: Bundle, extension: Extension) -> Iterator[Shortfall]:
    for kind in sorted(extension.handled):
        decisions = extension.deciding.get(kind, frozenset())
        events = [e for e in bundle.table.events.values() if kind in bundle.handled_at(e)]
        if not events:
            refuses = kind in _GATES and decisions - {"context"}
            so = ", and nothing is denied" if refuses else ""
            yield Shortfall("warning", f"there is no {kind} event, so its handlers never run{so}")
            continue
        if kind in TOOL_KINDS and bundle.table.hooks:
            known = {"other", *(tool.action for tool in bundle.table.hooks.tools.values())}
            known |= {"mcp"} if bundle.own_tool_prefix else set()
            named = {*extension.only_for.get(kind, ()), *extension.guarded.get(kind, ())}
            for action in sorted(named - known):
                text = f"no tool is known as {action}, so {kind} handlers never see that action"
                yield Shortfall("warning", text)
        carried: set[str] = {name for event in events for name in event.outputs}
        for decision in sorted(decisions):
            if found := _of_decision(kind, decision, carried):
                yield found


def _of_decision(kind: str, decision: str, carried: set[str]) -> Shortfall | None:
    """What core/hooks/deciding.py does with it, where that is not what was asked."""
    if decision == "context":
        text = f"context at {kind} does not reach the model"
        return None if "context" in carried else Shortfall("warning", text)
    if kind in _STOPS:
        text = f"{decision} at {kind} cannot continue the turn"
        return None if "continue" in carried else Shortfall("warning", text)
    if kind in _GATES and decision in carried:
        return None
    if kind in _GATES and "deny" in carried:
        return Shortfall("note", f"{decision} at {kind} becomes a denial that gives the reason")
    if "context" not in carried:
        return Shortfall("warning", f"{decision} at {kind} has no effect")
    text = f"{decision} at {kind} stops nothing; the model is only given the reason"
    return Shortfall("warning" if kind in _GATES else "note", text)


def _of_parts(bundle: Bundle) -> Iterator[Shortfall]:
    for kind in PART_KINDS:
        parts = [part for part in bundle.parts if part.kind == kind]
        spec, names = bundle.table.layout.parts.get(kind), ", ".join(part.name for part in parts)
        if parts and spec is None:
            yield Shortfall("warning", f"a plugin's {kind} are not taken; left out: {names}")
        elif parts and spec:
            if spec.form == "skill":
                yield Shortfall("note", f"{kind} are offered as skills: {names}")
            for part in parts:
                yield from _of_part(part, spec)


def _of_part(part: Part, spec: PartSpec) -> Iterator[Shortfall]:
    subject = f"the {part.kind.removesuffix('s')} {part.name}"
    keys = [str(key) for key in part.front_matter if not (spec.takes(key) or key in _COSMETIC_KEYS)]
    if keys:
        yield Shortfall("warning", f"{subject} goes without its {', '.join(keys)}")
    for pattern in spec.specials:
        if found := re.search(pattern, part.body):
            line = part.body_line + part.body.count("\n", 0, found.start())
            signs = part.body[found.start() : found.end() + 1]
            yield Shortfall(
                "note",
                f"{subject} has {signs} on line {line}, which gets a space so that it stays text; "
                f"only {ARGUMENTS} is filled in",
            )
