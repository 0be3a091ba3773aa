"""Bad input exits 2 with file, line and cause, all at once, and the old output stays whole."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.projects import (
    EVIDENCE,
    EXAMPLE,
    built_in_table,
    changed,
    example_table,
    make_project,
    snapshot,
    write_json,
)

from tellwire.emit.output import render_project
from tellwire.project.load import load_project
from tellwire.tables.document import parse_document
from tellwire.tables.load import parse_table
from tellwire.tables.problems import InputError

TOAST = "channels host-toast"
EVENT = "hooks events afterCall"
SECRET = {"state": "supported", "ceiling": "secret", "evidence": [EVIDENCE]}

# where, the bad value, the text at the reported line and column, part of the message
FAULTS = [
    ("format", 2, '"format"', "upgrade Tellwire"),
    ("format", "1", '"format"', "write the number 1"),
    ("title", None, '"title"', "null is the wrong kind of value"),
    ("version", "1.0.1", '"version"', "disagrees with the file's name"),
    ("host", "other", '"host"', "rename the file to 'other-1.0.0.json'"),
    ("host", "acme\n", '"host"', "lower-case letters and digits"),
    ("host", "docs", '"host"', "the generated pages go in"),
    ("title", " ", '"title"', "write some text"),
    ("bundle", ..., "{", "'bundle' is missing"),
    ("channels", [], '"channels"', "write an object"),
    ("channels pager", {"state": "supported"}, '"pager"', "use one of: current-response, next-"),
    ("channels next-event state", "Supported", '"state"', "did you mean 'supported'?"),
    ("channels next-event ceiling", "top", '"ceiling"', "use one of: public, internal, secret"),
    ("channels next-event ceiling", "secret", '"next-event"', "a named ceiling needs evidence"),
    (f"{TOAST} evidence", ..., '"host-toast"', "an unavailable channel needs evidence"),
    (f"{TOAST} evidence", [], '"host-toast"', "an unavailable channel needs evidence"),
    (f"{TOAST} evidence 0 date", ..., "{", "'date' is missing; add it as a date like"),
    (f"{TOAST} evidence 0 date", "2026-02-30", '"date"', "a date like 2026-09-03"),
    (f"{TOAST} evidence 0 date", "01/02/2026", '"date"', "a date like 2026-09-03"),
    (f"{TOAST} ceiling", "public", '"ceiling"', "an unavailable channel has no ceiling"),
    (f"{TOAST} state", "supported", '"host-toast"', "add an event with 'toast'"),
    ("channels directed-push", SECRET, '"directed-push"', "add 'hooks.wake'"),
    ("channels mcp-resource-updated", SECRET, '"ceiling"', "lower it to internal"),
    ("mcp", ..., '"mcp-inbox"', "add an 'mcp' section"),
    ("mcp identity mechanism", "meta", '"mechanism"', "needs 'conversation' or 'session'"),
    ("hooks events beforeCall", ..., '"mechanism"', "needs a before-tool event"),
    ("hooks timeout-unit", ..., '"hooks"', "command hooks need 'timeout-unit'"),
    ("hooks mechanism", "js-shim", '"hooks"', "'shim' goes with the mechanism shim"),
    ("hooks events a;rm", {"kind": "stop"}, '"a;rm"', "a name of letters"),
    ("hooks identity root", "run.id", '"root"', "write a list"),
    ("hooks wake", {"mechanism": "exit-code", "events": ["idle"]}, '"idle"', "is no event here"),
    ("hooks wake", {"mechanism": "command", "events": ["begin"]}, '"wake"', "needs 'command'"),
    (f"{EVENT} continue", {"field": "go"}, '"continue"', "only a stop can continue"),
    (f"{EVENT} toast", {"field": "say"}, '"toast"', "'say' overwrites another field"),
    (f"{EVENT} context cap size", "4000", '"size"', "write a whole number"),
    (f"{EVENT} context cap size", 10, '"size"', "write at least 600"),
    ("bundle root", "$(id)", '"root"', "a variable like ${PLUGIN_ROOT}"),
    ("bundle hook-entry run", "true", '"hook-entry"', 'put "{command}" in it'),
    ("bundle hook-entry limit", "{timout}", '"limit"', "did you mean 'timeout'?"),
    ("bundle files ../x.json", {}, '"../x.json"', "stays in the bundle"),
    ("bundle files a/../../x.json", {}, '"a/../../x.json"', "stays in the bundle"),
    ("bundle files /tmp/x.json", {}, '"/tmp/x.json"', "stays in the bundle"),
    ("bundle files ..\\x.json", {}, '"..\\\\x.json"', "stays in the bundle"),
    ("bundle files adapter.py", {}, '"adapter.py"', "end the name with .json"),
    ("bundle files launch.sh/x.json", {}, '"launch.sh/x.json"', "cannot be a folder"),
    ("bundle files ACME-plugin.json", {}, '"ACME-plugin.json"', "only in case"),
    ("install add", [["acme", "add"]], '"install"', "give both as many commands"),
    ("install copy ../x", "~/x", '"../x"', "this leaves the bundle"),
    ("install queries", {"plugin": {"command": ["acme"]}}, '"plugin"', "'match' and 'pattern'"),
    ("bundle files x.json", {"up": "at {hooks}"}, '"up"', "must be the whole of a value"),
]


@pytest.mark.parametrize(("where", "value", "at", "cause"), FAULTS)
def test_a_fault_in_a_table_is_placed_and_explained(tellwire, tmp_path, where, value, at, cause):
    make_project(tmp_path, example_table())
    write_json(tmp_path / EXAMPLE, changed(example_table(), where, value))
    ran = tellwire("validate")
    assert ran.code == 2
    line, column = re.search(
        rf"^{EXAMPLE}:(\d+):(\d+): .*{re.escape(cause)}", ran.err, re.M
    ).groups()
    text = (tmp_path / EXAMPLE).read_text().splitlines()[int(line) - 1]
    assert text[int(column) - 1 :].startswith(at)


BROKEN_FILES = {
    "empty": (b"", "1:1: the file is empty"),
    "cut off": (b'{\n  "host": "ac', "2:11: not valid JSON: unterminated string"),
    "trailing comma": (b'{\n  "format": 1,}', "a comma before a closing bracket"),
    "comment": (b"{\n  // why\n}", "2:3: not valid JSON: a comment"),
    "fenced": (b"```json\n{}\n```", "1:1: not valid JSON: a Markdown code fence"),
    "conflict": (b"{\n<<<<<<< HEAD\n}", "2:1: not valid JSON: a merge conflict"),
    "duplicate": (b'{"a": {"b": 1,\n "\\u0062": 2}}', "2:2: duplicate key 'b'"),
    "not an object": (b"[]", "1:1: [] is the wrong kind of value; write an object"),
    "NaN": (b'{\n"a": NaN}', "2:6: 'NaN' is not a usable number"),
    "infinite": (b'{"a": 1e999}', "1:7: '1e999' is not a usable number"),
    "long number": (b'{"a": %b}' % (b"9" * 5000), "is not a usable number"),
    "half a character": (b'{"a": "\\ud800"}', "1:7: this text holds half of a surrogate pair"),
    "Latin-1": (b'{\n"a": "\xe9"}', "2:7: not UTF-8 text"),
    "UTF-16": ("{}".encode("utf-16"), "1:1: not UTF-8 text"),
    "65 levels": (b"[" * 65 + b"]" * 65, "1:65: nested past the limit of 64 levels"),
    "a million levels": (b"[" * 1_000_000, "1:65: nested past the limit of 64 levels"),
    "over 5 MB": (b"{}" + b" " * 5_000_000, "1:1: the file is over the limit of 5 MB"),
}


@pytest.mark.parametrize("name", BROKEN_FILES)
def test_a_file_that_is_not_sound_json(tellwire, tmp_path, name):
    content, message = BROKEN_FILES[name]
    make_project(tmp_path, example_table())
    (tmp_path / EXAMPLE).write_bytes(content)
    ran = tellwire("validate")
    assert ran.code == 2
    assert message in ran.err
    assert all(line.startswith(f"{EXAMPLE}:") for line in ran.err.splitlines())


def test_sixty_four_levels_and_brackets_in_text_are_allowed(tellwire, tmp_path):
    deep = json.loads('{"a":' * 61 + '"[[[["' + "}" * 61)
    make_project(tmp_path, changed(example_table(), "bundle files deep.json", deep))
    assert tellwire("generate").code == 0
    assert json.loads((tmp_path / "generated/acme/deep.json").read_text()) == deep


def test_every_fault_comes_at_once_and_the_old_output_stays(tellwire, tmp_path):
    make_project(tmp_path, example_table())
    assert tellwire("generate").code == 0
    before = snapshot(tmp_path / "generated")
    table = changed(example_table(), "channels next-event ceiling", "top")
    pins = {"acme": "1.0.0", "claude": "9.9", "codex": 1.5}
    make_project(tmp_path, table, settings='state = "disk"', pins=pins)
    (tmp_path / "capabilities/other-1.json").write_text("{")

    for command in (["generate"], ["generate", "--check"], ["validate"], ["matrix"]):
        ran = tellwire(*command)
        assert (ran.code, ran.out) == (2, "")
        lines = [line.split(";")[0] for line in ran.err.splitlines()]
        # Only `validate` reads a table that is not pinned.
        if command == ["validate"]:
            assert lines.pop(2).startswith("capabilities/other-1.json:1:2: not valid JSON")
        assert lines == [
            f"{EXAMPLE}:10:5: channels.next-event: a named ceiling needs evidence",
            f"{EXAMPLE}:12:7: channels.next-event.ceiling: 'top' is not known",
            "capabilities/pins.json:3:3: no table for claude '9.9'",
            "capabilities/pins.json:4:3: 1.5 is no version",
            "pyproject.toml:2:1: state: 'disk' is not known",
        ]
    assert snapshot(tmp_path / "generated") == before


def test_the_signal_needs_the_inbox():
    with pytest.raises(InputError, match="mcp-inbox is not supported"):
        parse_table(changed(built_in_table("portable"), "channels mcp-inbox", ...))


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ('hosts = ["cluade"]', [], "pyproject.toml:2:1: hosts: 'cluade' is not pinned; did you"),
        ("", ["--pin", "cluade=2.1.260"], "did you mean 'claude'? Otherwise use one of: amp,"),
        ("", ["--pin", "claude=1"], "the versions with a table are: 2.1.260"),
        ("", ["--pin", "claude"], "as HOST=VERSION"),
        ("", ["--pin", "claude=2.1.260", "--pin", "claude=1"], "two versions"),
        ('hosts = ["amp"]', ["--pin", "claude=2.1.260"], "not in the hosts setting"),
    ],
)
def test_a_misspelt_target_is_never_skipped(tellwire, tmp_path, settings, arguments, message):
    (tmp_path / "pyproject.toml").write_text(f"[tool.tellwire]\n{settings}\n")
    ran = tellwire("generate", "--check", *arguments)
    assert ran.code == 2
    assert message in ran.err


def test_annotations_under_github_actions(tellwire, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent))
    make_project(tmp_path, example_table() | {"100%\n::stop-commands::x\x1b": 1})
    (annotation,) = tellwire("validate").err.splitlines()
    assert re.match(rf"::error file={tmp_path.name}/{EXAMPLE},line=\d+,col=3::", annotation)
    assert r"unknown key '100%25\n::stop-commands::x\x1b'" in annotation


def places(value, steps=()):
    members = {dict: dict.items, list: enumerate}.get(type(value), lambda _: ())(value)
    return [steps, *(place for key, item in members for place in places(item, (*steps, key)))]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 5000) | st.text(max_size=6) | st.just("{hooks}"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)
QUICK = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@QUICK
@given(JSON, st.sampled_from([None, 1]))
def test_every_value_of_any_document_is_located(value, indent):
    text = json.dumps(value, indent=indent)
    document = parse_document("file", text, [])
    for steps in places(value):
        (problem,) = document.locate([(steps, "")])
        expected = value
        for step in steps:
            expected = expected[step]
        if steps and isinstance(steps[-1], str):
            expected = steps[-1]
        rest = "\n".join(text.split("\n")[problem.line - 1 :])[problem.column - 1 :]
        assert json.JSONDecoder().raw_decode(rest)[0] == expected


@QUICK
@given(st.sampled_from(places(example_table())[4:]), JSON | st.just(...))
def test_any_damage_to_a_table_is_refused_or_compiles(tmp_path_factory, steps, value):
    data = changed(example_table(), " ".join(map(str, steps)), value)
    try:
        table = parse_table(data)
    except InputError as error:
        assert all(problem.line and ";" in problem.message for problem in error.problems)
    else:
        empty = load_project(tmp_path_factory.getbasetemp())
        file = {empty.root / "capabilities" / table.file_name: json.dumps(data)}
        project = empty.with_files(file, {table.host: table.version})
        assert "acme/launch.sh" in render_project(project)


def test_a_flood_of_faults_is_cut_short(tellwire, tmp_path):
    make_project(tmp_path, example_table() | {f"key{number}": 0 for number in range(5000)})
    lines = tellwire("validate").err.splitlines()
    assert len(lines) == 201
    assert lines[-1].endswith("more than 200 faults; mend these to see the rest")


def test_a_shim_host_must_name_the_fields_that_the_shim_reads(tmp_path):
    table = load_project(tmp_path).table("opencode").data
    table["hooks"]["events"]["chat.message"]["context"]["field"] = "output"
    with pytest.raises(InputError, match="the shim would never read this field; write 'context'"):
        parse_table(table)


@pytest.mark.parametrize("item", ["0", "{}", '""', '{"a": 1}'])
def test_megabytes_of_junk_are_refused_before_they_are_parsed(tellwire, tmp_path, item):
    make_project(tmp_path, example_table())
    junk = ",".join([item] * (4_800_000 // (len(item) + 1)))
    (tmp_path / "capabilities/acme-1.0.0.json").write_text(f"[{junk}]")
    (line,) = tellwire("validate").err.splitlines()
    assert line.endswith("over the limit of 20,000 values; shorten it")
