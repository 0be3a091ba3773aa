"""A table that extends another: a release, an override, or a host with the same dialect."""

import json

import pytest
from support.projects import built_in_table, example_table, make_project, snapshot, write_json

from tellwire.tables.merge_patch import patch_between, patched

FIELD = {"hooks": {"events": {"PostToolUse": {"context": {"field": "additionalContxt"}}}}}


def extending(name, base, **patch):
    host, version = name.split("@")
    return {"format": 1, "host": host, "version": version, "extends": base, **patch}


def shown(tellwire, name):
    ran = tellwire("show", name)
    assert (ran.code, ran.err) == (0, "")
    return json.loads(ran.out)


def refusal(tellwire, command="validate"):
    ran = tellwire(command)
    assert ran.code == 2
    (line,) = ran.err.splitlines()
    return line.removeprefix("capabilities/")


@pytest.mark.parametrize(
    ("target", "patch", "result"),
    [
        ({"a": {"b": 1, "c": 2}}, {"a": {"b": 3, "c": None}}, {"a": {"b": 3}}),
        ({"a": [1, 2]}, {"a": [{"b": None}]}, {"a": [{"b": None}]}),
        ({"a": 1, "b": 2}, {"a": {"c": 1}}, {"a": {"c": 1}, "b": 2}),
    ],
)
def test_a_merge_patch_and_its_inverse(target, patch, result):
    assert patched(target, patch) == result
    assert patch_between(target, result) == patch


def test_a_release_inherits_all_but_the_label_and_its_evidence_is_carried(tellwire, tmp_path):
    old = example_table() | {"label": "first"}
    patch = {"hooks": {"events": {"finish": None}}}
    make_project(tmp_path, old, extending("acme@2", "acme@1.0.0", **patch))
    expected = example_table() | {"version": "2"}
    del expected["hooks"]["events"]["finish"]
    expected["channels"]["host-toast"]["evidence"][0]["carried-from"] = "1.0.0"
    assert shown(tellwire, "acme") == expected
    assert shown(tellwire, "acme@1.0.0") == old


def test_an_override_extends_the_built_in_table_that_it_hides(tellwire, tmp_path):
    override = {"extends": "claude@2.1.358", **FIELD}
    write_json(tmp_path / "capabilities/claude-2.1.358.json", override)
    expected = built_in_table("claude", "2.1.358")
    expected["hooks"]["events"]["PostToolUse"]["context"]["field"] = "additionalContxt"
    assert shown(tellwire, "claude@2.1.358") == expected


def test_an_override_does_not_reach_the_built_in_tables_that_extend_it(tellwire, tmp_path):
    make_project(tmp_path, extending("claude@2.1.260", "claude@2.1.260", title="Mine"))
    assert shown(tellwire, "claude")["title"] == "Mine"
    assert shown(tellwire, "claude@2.1.358") == built_in_table("claude", "2.1.358")


def test_another_host_takes_the_wiring_and_nothing_that_was_learnt(tellwire, tmp_path):
    make_project(tmp_path, extending("fork@2.1.358", "claude@2.1.358"))
    fork, base = shown(tellwire, "fork"), built_in_table("claude", "2.1.358")
    assert fork.keys() == {"format", "host", "version", "channels", "hooks", "mcp", "bundle"}
    assert fork["hooks"] == base["hooks"]
    assert fork["channels"]["next-event"] == {"state": "supported"}
    assert "mcp-resource-updated" not in fork["channels"]
    assert '"observed",' not in tellwire("matrix", "--json").out
    assert tellwire("generate").code == 0


def test_another_host_must_name_its_own_program_to_be_probed(tellwire, tmp_path):
    make_project(tmp_path, extending("fork@1", "claude@2.1.358", probe={"command": "fork"}))
    assert "fork-1.json:6:3: probe: 'package' is missing" in tellwire("validate").err


@pytest.mark.parametrize(
    ("base", "message"),
    [
        ("acme@0.9", "no table for acme '0.9'; the versions with a table are: 1.0.0, 2"),
        ("cluade@1", "no table for the host 'cluade'; did you mean 'claude'?"),
        ("acme", "'acme' will not do; write HOST@VERSION"),
        (None, "null will not do"),
        ("acme@2", "this is a loop (acme@2 -> acme@2)"),
    ],
)
def test_a_base_that_cannot_be_had_is_refused_at_its_place(tellwire, tmp_path, base, message):
    make_project(tmp_path, example_table(), extending("acme@2", base))
    assert refusal(tellwire, "generate").startswith(f"acme-2.json:5:3: extends: {message}")


def test_a_loop_is_reported_once(tellwire, tmp_path):
    links = {"1": "2", "2": "3", "3": "1", "4": "3"}
    make_project(tmp_path, *(extending(f"a@{v}", f"a@{base}") for v, base in links.items()))
    assert refusal(tellwire).startswith(
        "a-1.json:5:3: extends: this is a loop (a@1 -> a@2 -> a@3 -> a@1)"
    )


@pytest.mark.parametrize(
    ("patch", "fault"),
    [
        ({"hooks": {"timeout-unit": "h"}}, "acme-2.json:7:5: hooks.timeout-unit: 'h' is not"),
        ({"bundle": None}, "acme-2.json:1:1: 'bundle' is missing"),
        # The value that is wrong now is in the base, but the base is sound.
        ({"mcp": None}, "acme-2.json:1:1: channels.mcp-inbox"),
        ({"channels": 1}, "acme-2.json:6:3: channels: 1 is the wrong kind"),
    ],
)
@pytest.mark.parametrize("command", ["validate", "generate"])
def test_a_fault_is_placed_in_the_file_that_caused_it(tellwire, tmp_path, patch, fault, command):
    chain = [extending("acme@2", "acme@1.0.0", **patch), extending("acme@3", "acme@2")]
    make_project(tmp_path, example_table(), *chain)
    assert refusal(tellwire, command).startswith(fault)


def test_a_chain_longer_than_pythons_stack_resolves(tellwire, tmp_path):
    chain = [extending(f"acme@2.{n + 1}", f"acme@2.{n}") for n in range(1200)]
    make_project(tmp_path, example_table(), extending("acme@2.0", "acme@1.0.0", title="A"), *chain)
    assert shown(tellwire, "acme")["title"] == "A"


def test_a_recipe_in_a_file_counts_as_if_written_in_place(tellwire, tmp_path):
    table = built_in_table("claude") | {"host": "acme"}
    make_project(tmp_path, table | {"install": "recipes/acme-install.json"})
    assert "install: 'recipes/acme-install.json' does not exist" in refusal(tellwire)
    recipe = tmp_path / "capabilities/recipes/acme-install.json"
    write_json(recipe, table["install"])
    assert shown(tellwire, "acme") == table
    write_json(recipe, {"binnary": "x", **table["install"]})
    assert refusal(tellwire).startswith("recipes/acme-install.json:2:3: install: unknown key")


@pytest.mark.parametrize("name", ["../secret.json", "recipes/../../secret.json", "/secret.json"])
def test_a_recipe_cannot_be_outside_its_folder(tellwire, tmp_path, name):
    write_json(tmp_path / "secret.json", {})
    make_project(tmp_path, example_table() | {"install": name})
    assert f"install: {name!r} will not do" in refusal(tellwire)


def test_only_validate_reads_the_whole_history(tellwire, tmp_path):
    make_project(tmp_path, *(example_table() | {"version": version} for version in "23"))
    (tmp_path / "capabilities/acme-1.json").write_text("{")
    assert tellwire("generate").code == tellwire("post", "hello", "--to", "host=acme").code == 0
    assert "acme/launch.sh" in snapshot(tmp_path / "generated")
    assert refusal(tellwire).startswith("acme-1.json:1:2: not valid JSON")


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ('{"version": "2", "table": "0.1"}', "2:18: table: no table for acme '0.1'"),
        ('{"version": "2", "table": "2"}', "2:18: table: this is a loop"),
        ('{"version": 2, "table": "1.0.0"}', "2:2: version: 2 will not do"),
        ('{"version": "2"}', "2:1: 'table' is missing"),
        ('"2"', "2:1: this is no release"),
    ],
)
def test_a_fault_in_the_list_of_releases_is_placed(tellwire, tmp_path, line, fault):
    make_project(tmp_path, example_table())
    (tmp_path / "capabilities/releases").mkdir()
    text = f'{{"format": 1, "releases": [\n{line}\n]}}'
    (tmp_path / "capabilities/releases/acme.json").write_text(text)
    assert refusal(tellwire).startswith(f"releases/acme.json:{fault}")
