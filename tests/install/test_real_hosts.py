"""`install`, `doctor` and `uninstall` on each real host, as its user would go about it."""

import json
import tomllib

import pytest
from support.real_hosts import built_in_project

from tellwire.probe.fake_model.script import Say, Shell
from tellwire.probe.trial.host import RealHost

pytestmark = pytest.mark.real_host

TOUCH = 'touch "$HOME/own-hook-ran"'
HOOKS = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": TOUCH}]}]}}
USERS_OWN = {
    "claude": {".claude/settings.json": {**HOOKS, "cleanupPeriodDays": 99}},
    "codex": {".codex/hooks.json": HOOKS},
    "copilot": {
        ".copilot/hooks/own.json": {
            "version": 1,
            "hooks": {"sessionStart": [{"type": "command", "bash": TOUCH}]},
        },
        ".copilot/settings.json": {"banner": "never"},
    },
    "gemini": {".gemini/settings.json": HOOKS},
    "opencode": {
        ".config/opencode/plugins/own.js": f"export default async ({{ $ }}) => "
        f"(await $`sh -c ${{{json.dumps(TOUCH)}}}`, {{}});"
    },
    "qwen": {".qwen/settings.json": HOOKS},
}


def set_up(machine, name):
    table = built_in_project().table(name)
    host = RealHost(machine.box, table.probe, table.version)
    # A user's shell does not trust every folder, as the scripted runs do.
    machine.env = {key: value for key, value in host.env.items() if "TRUST" not in key}
    for path, content in USERS_OWN[name].items():
        file = machine.box.home / path
        if isinstance(content, dict):
            content = json.dumps({**(parsed(file) if file.exists() else {}), **content})
        machine.write(path, content)
    return host, [
        machine.box.home / path for path in (*table.probe.get("files", ()), *USERS_OWN[name])
    ]


def parsed(file):
    return {".json": json.loads, ".toml": tomllib.loads}.get(file.suffix, str)(file.read_text())


def part_of(whole, shape):
    """What `whole` has at the keys of `shape`. Hosts add their own keys to their settings."""
    if isinstance(whole, dict) and isinstance(shape, dict):
        return {key: part_of(whole.get(key), shape[key]) for key in shape}
    return whole


def accept_hook_review(host):
    ui = host.open({"root": [Say()]}, answers={"Trust all and continue": "\x1b[B\r"})
    ui.wait(host.transcript.turns, "end a turn")
    ui.press("/exit\r")
    ui.process.wait(60)


def times_told(machine, host, text):
    script = {"root": [lambda: machine.tellwire("post", text), Shell(), Shell()]}
    return host.run(script).count(text)


@pytest.mark.parametrize("name", USERS_OWN)
def test_install_delivers_and_uninstall_leaves_the_users_own(machine, name):
    host, settings = set_up(machine, name)
    before = {file: parsed(file) for file in settings}

    said = machine.tellwire("install", name)
    if name == "codex":
        assert "review" in said
        problems = machine.problems()
        assert problems.keys() == {"trust"}
        assert "untrusted" in problems["trust"] and "review" in problems["trust"]
        accept_hook_review(host)
    assert times_told(machine, host, "the build broke") == 1
    checks = machine.doctor()
    assert {check["status"] for check in checks.values() if check["name"] != "limit"} == {"ok"}
    assert checks.keys() >= {"version", "bundle", "last-hook", "canary", "server", "tools"}

    machine.tellwire("uninstall", name)
    (machine.box.home / "own-hook-ran").unlink()
    assert times_told(machine, host, "the build broke again") == 0
    assert (machine.box.home / "own-hook-ran").exists()
    assert {file: part_of(parsed(file), was) for file, was in before.items()} == before


def test_a_host_that_caches_by_version_gets_a_change_at_the_same_version(machine):
    set_up(machine, "codex")
    machine.tellwire("install", "codex")
    machine.configure('description = "Changed"')
    assert machine.problems()["bundle"].startswith("stale")
    machine.tellwire("install", "codex")
    (cached,) = machine.box.home.glob(".codex/plugins/cache/**/plugin.json")
    assert parsed(cached)["description"] == "Changed"


def test_a_marketplace_of_the_users_is_not_taken_over(machine):
    host, (*_, settings) = set_up(machine, "claude")
    market = {"name": "tellwire", "owner": {"name": "me"}, "plugins": []}
    machine.write("mine/.claude-plugin/marketplace.json", json.dumps(market))
    host.command("plugin", "marketplace", "add", str(machine.box.home / "mine"))
    before = settings.read_text()
    assert "a marketplace named tellwire" in machine.tellwire("install", "claude", status=2)
    assert settings.read_text() == before
