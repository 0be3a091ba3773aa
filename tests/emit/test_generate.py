"""`generate` is repeatable, `--check` finds drift, and neither touches what is not theirs."""

import json
import os
import subprocess
import sys

import pytest
from support.projects import (
    EXAMPLE,
    built_in_table,
    changed,
    example_table,
    make_project,
    snapshot,
    write_json,
)

START, END = "<!-- tellwire:matrix -->", "<!-- /tellwire:matrix -->"


@pytest.fixture
def out(tellwire, tmp_path):
    make_project(tmp_path, example_table(), built_in_table("portable"))
    assert tellwire("generate").code == 0
    return tmp_path / "generated"


def test_the_same_bytes_under_any_time_zone_locale_hash_seed_and_folder(tmp_path):
    machines = [
        {"TZ": "UTC", "LC_ALL": "C.UTF-8", "PYTHONHASHSEED": "1"},
        {"TZ": "Pacific/Kiritimati", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONHASHSEED": "2"},
    ]
    outputs = []
    for index, machine in enumerate(machines):
        folder = tmp_path / f"machine {index}"
        folder.mkdir()
        (folder / "pyproject.toml").write_bytes('[tool.tellwire]\nauthor = "Ünïon ✓"\n'.encode())
        (folder / "ruff.toml").write_text(f"line-length = {40 + index}\n")
        command = [sys.executable, "-m", "tellwire", "generate"]
        subprocess.run(command, cwd=folder, env=os.environ | machine, check=True)
        outputs.append(snapshot(folder / "generated"))
    assert outputs[0] == outputs[1]
    assert not any(os.fsencode(tmp_path) in data for data in outputs[0].values() if data)


def test_a_second_run_touches_nothing(tellwire, out):
    def stamps():
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in out.rglob("*")}

    before = stamps()
    assert tellwire("generate").out.startswith("generated: 0 written, 0 removed.")
    assert tellwire("generate", "--check") == (0, "generated is up to date.\n", "")
    assert stamps() == before


def test_inputs_saved_with_a_byte_order_mark_and_crlf_give_the_same_output(tellwire, tmp_path, out):
    for name in (EXAMPLE, "capabilities/pins.json", "pyproject.toml"):
        file = tmp_path / name
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert tellwire("generate", "--out", "again").code == 0
    assert snapshot(tmp_path / "again") == snapshot(out)


def test_a_crlf_checkout_passes_and_generate_makes_it_runnable(tellwire, out):
    before = snapshot(out)
    for name, data in before.items():
        if data:
            (out / name).write_bytes(data.replace(b"\n", b"\r\n"))
    assert tellwire("generate", "--check").code == 0
    tellwire("generate")
    assert snapshot(out) == before


def test_check_reports_edited_and_missing_files_and_writes_nothing(tellwire, out):
    whole = snapshot(out)
    manifest = out / "acme/acme-plugin.json"
    manifest.write_text(manifest.read_text().replace("0.1.0", "6.6.6"))
    (out / "docs/matrix.md").write_bytes(b"\xff\x1b[2J\n" * 5000)
    (out / "portable/mcp.json").unlink()
    drifted = snapshot(out)

    ran = tellwire("generate", "--check")
    assert ran.code == 1
    assert "generated/acme/acme-plugin.json:3:1: changed" in ran.err
    assert '-  "version": "6.6.6",\n    +  "version": "0.1.0",' in ran.err
    assert "generated/portable/mcp.json: missing" in ran.err
    assert ran.err.endswith("run: tellwire generate\n")
    assert len(ran.err.splitlines()) < 30
    assert "\x1b" not in ran.err
    assert snapshot(out) == drifted
    tellwire("generate")
    assert snapshot(out) == whole


def test_dropping_a_host_fails_the_check_and_generate_cleans_up(tellwire, tmp_path, out):
    (out / "acme/__pycache__").mkdir()
    make_project(tmp_path, example_table())
    ran = tellwire("generate", "--check")
    assert ran.code == 1
    assert "generated/portable/plugin.json: orphaned" in ran.err
    tellwire("generate")
    assert not [path for path in out.rglob("*") if "portable" in path.name]
    assert tellwire("generate", "--check").code == 0


def test_a_file_that_the_manifest_does_not_list_is_reported_but_never_deleted(tellwire, out):
    (out / "acme/notes.txt").write_text("mine")
    (out / "acme/__pycache__").mkdir()
    (out / "acme/__pycache__/adapter.pyc").touch()
    assert tellwire("generate").code == 0
    assert (out / "acme/notes.txt").read_text() == "mine"
    ran = tellwire("generate", "--check")
    assert ran.code == 1
    assert ran.err == "generated/acme/notes.txt: orphaned: not in the manifest; delete it\n"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("acme/adapter.py", "not overwritten, since manifest.json does not list it"),
        ("manifest.json", "Tellwire did not write this file"),
        ("acme", "the generator needs a folder here"),
        ("acme/adapter.py/inner", "the generator needs a file here"),
    ],
)
def test_generate_refuses_to_overwrite_what_it_does_not_own(tellwire, tmp_path, name, message):
    make_project(tmp_path, example_table())
    write_json(tmp_path / "mine" / name, {"files": ["acme"]})
    before = snapshot(tmp_path)
    ran = tellwire("generate", "--out", "mine")
    assert ran.code == 2
    assert message in ran.err
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", ["acme", "acme/adapter.py", "manifest.json"])
def test_generate_never_writes_through_a_link(tellwire, tmp_path, out, name):
    (out / name).rename(tmp_path / "elsewhere")
    (out / name).symlink_to(tmp_path / "elsewhere")
    make_project(tmp_path, example_table(), settings='name = "renamed"')
    before = snapshot(tmp_path)
    ran = tellwire("generate")
    assert ran.code == 2
    assert f"generated/{name}: a link could lead out" in ran.err
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("entry", ["../pyproject.toml", "{folder}/pyproject.toml", "", 5])
def test_a_manifest_cannot_have_other_files_deleted(tellwire, tmp_path, out, entry):
    manifest = json.loads((out / "manifest.json").read_text())
    manifest["files"].append(entry.format(folder=tmp_path) if isinstance(entry, str) else entry)
    write_json(out / "manifest.json", manifest)
    ran = tellwire("generate")
    assert ran.code == 2
    assert "is not in the output folder" in ran.err
    assert (tmp_path / "pyproject.toml").exists()


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("step", [0, 3, 8])
def test_a_write_that_fails_midway_is_undone(tellwire, tmp_path, out, monkeypatch, fault, step):
    make_project(tmp_path, example_table(), built_in_table("cursor"), settings='name = "renamed"')
    before = snapshot(tmp_path)
    calls, replace = iter(range(1000)), os.replace

    def failing(source, target):
        if next(calls) == step:
            raise fault
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    assert tellwire("generate").code != 0
    assert snapshot(tmp_path) == before


def test_the_readme_matrix_is_kept_in_step(tellwire, tmp_path, out):
    readme = tmp_path / "README.md"
    head, tail = f"caf\xe9\r\n{START}\r\n".encode("latin-1"), f"{END}\r\nrest".encode()
    readme.write_bytes(head + b"stale\r\n" + tail)
    tellwire("generate", "--out", "elsewhere")
    assert "README.md:3:1: changed" in tellwire("generate", "--check").err

    tellwire("generate")
    text = readme.read_bytes()
    assert text.startswith(head) and text.endswith(tail)
    assert b"Acme Agent" in text and b"stale" not in text
    assert text.count(b"\n") == text.count(b"\r\n")
    assert tellwire("generate", "--check").code == 0

    make_project(tmp_path, changed(example_table(), "channels next-event", ...))
    assert "README.md" in tellwire("generate", "--check").err
    readme.write_bytes(head)
    assert tellwire("generate").err.startswith("README.md:2:1: the matrix has no end")


def test_a_projects_table_overlays_the_built_in_one_from_any_subfolder(tellwire, tmp_path):
    table = changed(built_in_table("portable"), "title", "Mine")
    make_project(tmp_path, table, pins={"portable": "1.0.0", "codex": "0.147.0"})
    os.chdir(tmp_path / "capabilities")
    assert tellwire("generate").code == 0
    printed = tellwire("matrix", "--json").out
    assert (tmp_path / "generated/docs/matrix.json").read_text() == printed
    titles = {host: found["title"] for host, found in json.loads(printed)["hosts"].items()}
    assert titles == {"codex": "Codex", "portable": "Mine"}


def test_the_extension_is_copied_as_written(tellwire, tmp_path):
    source = "from tellwire import plugin\n@plugin.on( 'after-tool' )\ndef seen(event):  pass\n"
    (tmp_path / "mine.py").write_text(source)
    make_project(tmp_path, example_table(), settings='extension = "mine"')
    assert tellwire("generate").code == 0
    assert (tmp_path / "generated/acme/extension.py").read_text() == source
    hooks = json.loads((tmp_path / "generated/acme/acme-plugin.json").read_text())["on"]
    assert (hooks["afterCall"][0]["limit"], hooks["begin"][0]["limit"]) == (120_000, 10_000)

    (tmp_path / "mine.py").write_text("import os\nos.nothing\n")
    ran = tellwire("generate")
    assert ran.code == 2
    assert ran.err.startswith("mine.py:2:1: the extension cannot be imported")

    (tmp_path / "mine.py").write_text(
        "from tellwire import plugin\n@plugin.tool\ndef post(): ...\n"
    )
    assert tellwire("validate").err.startswith("mine.py:2:1: there is already a tool named post")


def test_json_on_standard_output_is_clean_utf8_whatever_the_terminal_or_extension(tmp_path):
    (tmp_path / "mine.py").write_text("print('loading')\n")
    make_project(tmp_path, example_table() | {"title": "驳 ✓"}, settings='extension = "mine"')
    command = [sys.executable, "-m", "tellwire", "matrix", "--json"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment)
    assert json.loads(printed)["hosts"]["acme"]["title"] == "驳 ✓"


def test_joined_emoji_stay_whole_in_pages_and_terminal_codes_are_spelt_out(tellwire, tmp_path):
    make_project(tmp_path, example_table() | {"title": "👨\u200d🔬 \x1b[31m"})
    tellwire("generate")
    page = (tmp_path / "generated/docs/hosts/acme.md").read_text(encoding="utf-8")
    assert "👨\u200d🔬" in page
    assert "\x1b" not in page
