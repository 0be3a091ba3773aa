"""Hands the plugin's skills and commands to the host."""

from __future__ import annotations

from functools import partial
from typing import Any

from . import shim_wiring as wiring
from .shim_bridge import BUNDLE, joined


def add_skills(host: Any) -> str:
    """Returns a list of them for the model, since the host's own list leaves a plugin's out."""
    lines = []
    for name, folder in wiring.SKILLS.items():
        host.register_skill(name, BUNDLE / folder / "SKILL.md")
        lines.append(f"- {wiring.PLUGIN}:{name}: {wiring.SKILL_DESCRIPTIONS[name]}")
    return "\n".join(["More skills, which skill_view loads by name:", *lines]) if lines else ""


def add_commands(host: Any) -> None:
    def run(text: str, typed: str) -> str | None:
        prompt = text.replace("$ARGUMENTS", typed) if "$ARGUMENTS" in text else joined(text, typed)
        if host.inject_message(prompt):
            return None
        return "This command works only in the plain terminal UI."

    for name, command in wiring.COMMANDS.items():
        host.register_command(name, partial(run, command["text"]), command["description"])
