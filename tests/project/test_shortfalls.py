"""What `generate` says where a host does less than a plugin's handlers ask."""

from dataclasses import replace

import pytest
from support.real_hosts import built_in_project

from tellwire.cli.report import report_shortfalls
from tellwire.project import shortfalls
from tellwire.project.bundle import Extension, resolve
from tellwire.project.settings import Settings

PROJECT = built_in_project()


def handling(kind, decision, **more):
    return Extension("", frozenset([kind]), deciding={kind: frozenset([decision])}, **more)


def found(extension, outputs, **changes):
    table = PROJECT.table("claude")
    events = {name: event.keeping(outputs) for name, event in table.events.items()}
    table = replace(table, hooks=replace(table.hooks, events=events, **changes))
    return [f"{s.level}: {s.text}" for s in shortfalls.of(resolve(table, Settings(), extension))]


@pytest.mark.parametrize(
    "kind, decision, outputs, start",
    [
        ("before-tool", "deny", ["deny"], None),
        ("before-tool", "deny", ["context"], "warning: deny at before-tool stops nothing"),
        ("before-tool", "ask", [], "warning: ask at before-tool has no effect"),
        ("before-tool", "ask", ["deny"], "note: ask at before-tool becomes a denial"),
        ("before-tool", "rewrite", ["deny"], "note: rewrite at before-tool becomes a denial"),
        ("before-tool", "context", ["deny"], "warning: context at before-tool does not reach"),
        ("stop", "deny", ["continue"], None),
        ("stop", "deny", ["deny"], "warning: deny at stop cannot continue"),
    ],
)
def test_a_decision_that_the_event_cannot_carry(kind, decision, outputs, start):
    lines = found(handling(kind, decision), outputs)
    assert [line[: len(start or "")] for line in lines] == ([start] if start else [])


def test_an_action_that_no_tool_has():
    extension = handling("before-tool", "deny", only_for={"before-tool": frozenset(["fetch"])})
    assert found(extension, ["deny"]) == []
    (line,) = found(extension, ["deny"], tools={})
    assert line.startswith("warning: no tool is known as fetch")


def test_generate_names_the_hosts_with_no_such_event(capsys, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    report_shortfalls(replace(PROJECT, extension=handling("before-tool", "deny")))
    assert capsys.readouterr().err == (
        "warning: on portable: there is no before-tool event, so its handlers never run, "
        "and nothing is denied\n"
    )
