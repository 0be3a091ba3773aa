"""The five tables that the source matrix names declare exactly its cells, for good."""

import json

from jsonschema import Draft202012Validator
from support.projects import SOURCE_PINS, built_in_table

from tellwire.project.load import load_project
from tellwire.tables.packaged import CAPABILITIES

# The source page's two tables. Columns: amp, claude, codex, cursor, portable.
STATES = """
current-response      —  supported    supported    supported    unavailable
directed-push         —  unavailable  unavailable  unavailable  unavailable
host-toast            —  unavailable  unavailable  unavailable  unavailable
mcp-inbox             —  supported    supported    supported    supported
mcp-resource-updated  —  supported    supported    supported    supported
next-event            —  supported    supported    supported    unavailable
"""
CEILINGS = """
current-response      —  secret    secret    secret    —
directed-push         —  —         —         —         —
host-toast            —  —         —         —         —
mcp-inbox             —  internal  internal  internal  internal
mcp-resource-updated  —  internal  internal  internal  internal
next-event            —  secret    secret    secret    —
"""


def cells(page, dash):
    return {
        (host, channel): dash if word == "—" else word
        for channel, *words in map(str.split, page.strip().splitlines())
        for host, word in zip(SOURCE_PINS, words, strict=True)
    }


def test_thirty_states_and_thirty_ceilings(tellwire):
    pins = [f"--pin={host}={version}" for host, version in SOURCE_PINS.items()]
    hosts = json.loads(tellwire("matrix", "--json", *pins).out)["hosts"]
    found = {
        (host, name): cell for host in SOURCE_PINS for name, cell in hosts[host]["channels"].items()
    }
    assert len(found) == 30
    assert {key: cell["state"] for key, cell in found.items()} == cells(STATES, "undeclared")
    assert {key: cell["ceiling"] for key, cell in found.items()} == cells(CEILINGS, None)
    assert {host: hosts[host]["version"] for host in SOURCE_PINS} == SOURCE_PINS
    assert hosts["amp"]["label"] == "0.0.1788739286-gf348fe"


def test_evidence_has_the_source_pages_dates():
    dates = {
        (channel["state"], channel["evidence"][0]["date"])
        for host in SOURCE_PINS
        for channel in built_in_table(host)["channels"].values()
    }
    assert dates == {("supported", "2026-09-03"), ("unavailable", "2026-09-02")}


def test_the_published_schemas_accept_every_table_and_record_with_a_stock_validator(tmp_path):
    project = load_project(tmp_path, whole_history=True)
    for name, found in (("table", project.tables), ("observed", project.observations)):
        schema = json.loads((CAPABILITIES / f"{name}.schema.json").read_bytes())
        Draft202012Validator.check_schema(schema)
        for each in found.values():
            Draft202012Validator(schema).validate(each.data)


def test_every_object_with_named_keys_is_closed():
    objects = []
    json.loads(
        (CAPABILITIES / "table.schema.json").read_bytes(),
        object_hook=lambda found: objects.append(found) or found,
    )
    named = [found for found in objects if "properties" in found]
    assert len(named) > 10
    assert [found for found in named if found.get("additionalProperties") is not False] == []
