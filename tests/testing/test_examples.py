"""The small examples are written once: nothing in them belongs to one host."""

import ast
import re
from pathlib import Path

import pytest

from tellwire.project.load import load_project

EXAMPLES = Path(__file__).parents[2] / "examples"


def sources(example):
    files = (EXAMPLES / example).glob("*.py")
    return [file.read_text() for file in files if not file.name.startswith("test_")]


@pytest.mark.parametrize("example", ["guard", "lint-on-edit"])
def test_an_example_is_short_and_holds_no_hosts_words(example, tmp_path):
    tables = load_project(tmp_path).tables.values()
    text = "".join(sources(example))
    assert 10 < len(text.splitlines()) < 40
    assert not [table.host for table in tables if re.search(rf"(?i)\b{table.host}\b", text)]

    theirs = set()
    for hooks in filter(None, (table.hooks for table in tables)):
        for places in [hooks.identity, hooks.fields, *(t.places for t in hooks.tools.values())]:
            theirs |= {key for paths in places.values() for p in paths for key in p.split(".")}
        theirs |= {*hooks.tools, *hooks.events}
    nodes = [node for source in sources(example) for node in ast.walk(ast.parse(source))]
    # A host may happen to call its tool what Tellwire calls the action, or `compile` its mode.
    literals = {node.value for node in nodes if isinstance(node, ast.Constant)}
    assert "file_path" in theirs and literals & theirs <= {"shell", "edit", "exec"}
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    assert not attributes & {"tool", "tool_input", "payload", "host"}
