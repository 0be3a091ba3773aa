"""What a newer Tellwire knows about hosts does not fail a project's drift check."""

import json
import shutil

import pytest
from support.projects import built_in_table, example_table, made_up_observation, write_json

from tellwire.project import table_files
from tellwire.tables.packaged import CAPABILITIES

PINNED = built_in_table("portable")


@pytest.fixture
def built_in(tmp_path_factory, monkeypatch):
    """A stand-in for Tellwire's own capabilities/, with one host."""
    folder = tmp_path_factory.mktemp("tellwire") / "capabilities"
    write_json(folder / "pins.json", {"portable": "1.0.0"})
    shutil.copy(CAPABILITIES / "portable-1.0.0.json", folder)
    monkeypatch.setattr(table_files, "CAPABILITIES", folder)
    return folder


def new_release(folder):
    write_json(folder / "portable-2.json", {"extends": "portable@1.0.0", "title": "New"})
    write_json(folder / "pins.json", {"portable": "2"})


def new_host(folder):
    write_json(folder / "acme-1.0.0.json", example_table())
    write_json(folder / "pins.json", {"acme": "1.0.0", "portable": "1.0.0"})


def older_table(folder):
    write_json(folder / "portable-0.5.json", {"extends": "portable@1.0.0"})


def new_record(folder):
    seen = made_up_observation(PINNED, channels={"mcp-inbox": True})
    write_json(folder / "observed/portable-1.0.0.json", seen)


@pytest.mark.parametrize("has_pins", [True, False])
@pytest.mark.parametrize("upgrade", [new_release, new_host, older_table, new_record])
def test_an_upgrade_is_no_drift_but_an_edit_still_is(
    tellwire, tmp_path, built_in, upgrade, has_pins
):
    if has_pins:
        write_json(tmp_path / "capabilities/pins.json", {"portable": "1.0.0"})
    (tmp_path / "README.md").write_text("<!-- tellwire:matrix -->\n<!-- /tellwire:matrix -->\n")
    assert tellwire("generate").code == 0
    upgrade(built_in)

    ran = tellwire("generate", "--check")
    assert (ran.code, ran.err) == (0, "")
    is_news = not has_pins or upgrade in (older_table, new_record)
    assert ("run: tellwire generate" in ran.out) == is_news

    for name in ("docs/matrix.md", "portable/plugin.json"):
        file = tmp_path / "generated" / name
        text = file.read_text()
        file.write_text(text + "edited\n")
        assert tellwire("generate", "--check").code == 1
        file.write_text(text)


def test_the_projects_own_record_is_drift_even_beside_an_upgrade(tellwire, tmp_path, built_in):
    assert tellwire("generate").code == 0
    older_table(built_in)
    new_record(tmp_path / "capabilities")
    assert tellwire("generate", "--check").code == 1


def test_generate_follows_the_built_in_pins_and_an_override_does_not_stick(
    tellwire, tmp_path, built_in
):
    assert tellwire("generate").code == 0
    new_release(built_in)
    assert tellwire("generate").code == 0
    assert json.loads((tmp_path / "generated/manifest.json").read_text())["pins"] == {
        "portable": "2"
    }
    assert tellwire("generate", "--pin=portable=1.0.0").code == 0
    assert tellwire("generate", "--check", "--pin=portable=1.0.0").code == 0
    assert tellwire("generate", "--check").code == 1
