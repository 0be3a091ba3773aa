"""`doctor`, on a made-up host."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from support.installing import BY_COMMANDS, BY_COPYING

# Root may write anywhere unless it gives that up.
OBEYING_MODES = (
    [shutil.which("setpriv"), "--bounding-set=-dac_override", "--inh-caps=-all"]
    if os.geteuid() == 0
    else []
)
REINSTALL = "-> run `tellwire install acme`"


@pytest.fixture
def installed(machine):
    machine.with_acme(BY_COMMANDS).tellwire("install", "acme")
    return machine


def ledger_rows(machine):
    with closing(sqlite3.connect(machine.state / "ledger.sqlite3")) as database:
        return list(database.iterdump())


def test_a_sound_install_passes_and_the_canary_leaves_no_trace(machine):
    machine.with_acme(BY_COMMANDS, server=True).tellwire("install", "acme")
    machine.tellwire("post", "for anyone", "--to", "host=acme")
    before = ledger_rows(machine), machine.files()
    checks = machine.doctor()
    assert {name for name, check in checks.items() if check["status"] == "ok"} == {
        *("runtime", "ledger", "faults", "version", "bundle", "trust", "canary", "server")
    }
    assert checks["last-hook"]["detail"] == "no hook has fired yet"
    assert (ledger_rows(machine), machine.files()) == before
    assert not list(machine.box.tmp.iterdir())


def test_nothing_installed(machine):
    machine.with_acme(BY_COMMANDS)
    assert "run `tellwire install HOST` (on PATH: acme)" in machine.tellwire("doctor", status=1)
    assert machine.problems("acme")["bundle"] == f"not installed {REINSTALL}"
    assert not machine.state.exists()


def test_a_missing_runtime_is_named_and_install_mends_it(installed):
    installed.write(installed.state / "runtime", "/gone/python\n/gone/packages\n")
    problems = installed.problems()
    assert problems.keys() == {"runtime", "canary"}
    assert problems["runtime"] == (
        f"the recorded runtime /gone/python is missing, and tellwire is not on PATH {REINSTALL}"
    )
    installed.tellwire("install", "acme")
    assert "No problems found." in installed.tellwire("doctor")


def test_a_stale_bundle_another_version_and_untrusted_hooks(installed):
    installed.configure('version = "2.0.0"')
    installed.write(".acme/version", "1.1.0-rc.1")
    installed.write(".acme/trust", "withheld")
    problems = installed.problems()
    assert problems.keys() == {"bundle", "version", "trust"}
    assert problems["bundle"].startswith("stale")
    assert problems["bundle"].endswith(f".acme/cache/acme-plugin.json {REINSTALL}")
    assert problems["version"].startswith("1.1.0-rc.1 differs from the pin, 1.0.0")
    assert "tellwire bump acme 1.1.0-rc.1" in problems["version"]
    assert problems["trust"] == (
        "1 of 1 hooks are untrusted or turned off -> Review the hooks in Acme."
    )


def test_the_canary_goes_through_the_command_that_is_installed(installed):
    hooks = installed.box.home / ".acme/cache/acme-plugin.json"
    hooks.write_text(hooks.read_text().replace("/launch.sh", "/lunch.sh"))
    installed.write(".acme/enabled", "false")
    problems = installed.problems()
    assert "lunch.sh" in problems["canary"]
    assert problems["bundle"] == f"disabled in Acme Agent {REINSTALL}"


def test_an_unwritable_or_corrupt_ledger(installed):
    installed.tellwire("post", "anything")
    ledger = installed.state / "ledger.sqlite3"
    for path, cause in ((ledger, f"{ledger} is read-only"), (installed.state, "Permission denied")):
        path.chmod(0o500)
        problems = installed.problems(wrapper=OBEYING_MODES)
        path.chmod(0o700)
        assert problems.keys() == {"ledger"}
        assert "not writable" in problems["ledger"] and cause in problems["ledger"]

    ledger.write_bytes(b"not a database" * 100)
    assert "is corrupt" in installed.problems()["ledger"]
    assert ledger.read_bytes() == b"not a database" * 100


def test_hook_faults_are_counted_and_a_fired_hook_is_seen(installed):
    hook = 'echo "$0" | sh ~/.acme/cache/launch.sh hook begin'
    for payload in ('{"run": {"id": "r"}}', "broken", "broken"):
        installed.box.run(["sh", "-c", hook, payload])
    checks = installed.doctor(status=1)
    assert checks["last-hook"]["detail"].startswith("fired ")
    assert checks["faults"]["detail"].startswith(
        "acme hook begin: the payload (7 bytes) is not a JSON object (x2, "
    )


def test_a_host_that_fails_is_a_finding(installed):
    installed.write("fail", "plugins")
    assert "out of cheese" in installed.problems()["host"]


AUTHORS_MODULE = """
from pathlib import Path
from tellwire import plugin

@plugin.on("after-tool")
def note(event):
    (Path.home() / "handled").touch()

def authorize(phase, caller, notice):
    return False
"""


def test_an_authors_plugin_is_checked_from_anywhere_and_its_handlers_do_not_run(machine):
    (machine.box.workspace / "extra.py").write_text(AUTHORS_MODULE)
    machine.with_acme(BY_COPYING, settings='name = "lint"\nextension = "extra.py"')
    machine.tellwire("install", "acme")
    machine.configure("")
    checks = machine.doctor("--plugin", "lint")
    assert "authorizer held it back" in checks["canary"]["detail"]
    assert not (machine.box.home / "handled").exists()


def test_an_extension_that_no_longer_loads_is_named(machine):
    needed = machine.write("needed", "")
    (machine.box.workspace / "extra.py").write_text(f"open({str(needed)!r}).close()\n")
    machine.with_acme(BY_COPYING, settings='name = "lint"\nextension = "extra.py"', server=True)
    machine.tellwire("install", "acme")
    machine.configure("")
    needed.unlink()
    assert "FileNotFoundError" in machine.problems("--plugin", "lint")["server"]
