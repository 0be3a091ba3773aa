"""How soon a post wakes an idle agent, and what the bundle adds to `claude -p`.

    python benchmarks/wake.py

Runs the pinned Claude Code and Codex from npm, each installed by `tellwire install` in a sandbox,
with their default settings. Exits 1 on a missed target.
"""

import json
import statistics
import sys
import time
from pathlib import Path

from tellwire.probe.fake_model.script import Shell
from tellwire.probe.sandbox.box import TIME_LIMIT, Sandbox
from tellwire.probe.trial.host import RealHost
from tellwire.project.load import load_project

WAKES = 5  # within the rate limit for one minute
HEADLESS_RUNS = 9
WAKE_TARGET_S = 2.0
SETTLE_S = 3
PROJECT = load_project(Path(__file__).parent)
GREETING = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "benchmark", "version": "1"},
    },
}


def set_up(box: Sandbox, name: str, *, installed: bool = True) -> RealHost:
    table = PROJECT.table(name)
    assert table.probe
    host = RealHost(box, table.probe, table.version)
    if installed:
        box.run(["tellwire", "install", name], host.env)
    return host


def wake_times(name: str) -> list[float]:
    """Seconds from starting `tellwire post` to the woken turn's request reaching the model."""
    recipe = PROJECT.table(name).probe or {}
    with Sandbox() as box:
        host = set_up(box, name)
        screen = host.open({}, recipe["load"].get("answers"))
        screen.wait(host.transcript.turns, "end its first turn")
        return [one_wake(host, f"canary-{number}") for number in range(WAKES)]


def one_wake(host: RealHost, canary: str) -> float:
    time.sleep(SETTLE_S)
    seen, started = host.transcript, time.monotonic()
    host.sandbox.run(["tellwire", "post", canary, "--actionable"])
    if not seen.wait(lambda: seen.count(canary), TIME_LIMIT):
        sys.exit(f"{canary} never reached the model")
    return next(request.time for request in seen.of() if canary in request.text) - started


def headless_run(host: RealHost) -> tuple[float, float]:
    """Seconds for the whole run, and from the model's last request to the exit."""
    started = time.monotonic()
    last_request = host.run({"root": [Shell()]}).of()[-1].time
    ended = time.monotonic()
    return ended - started, ended - last_request


def server_start(box: Sandbox) -> float:
    (launcher,) = box.state.glob("tellwire/bundles/claude/launch.sh")
    started = time.monotonic()
    box.run(["sh", "-c", 'echo "$1" | sh "$0" serve', launcher, json.dumps(GREETING)])
    return time.monotonic() - started


def main() -> int:
    met = []
    for name in ("claude", "codex"):
        times = wake_times(name)
        met.append(max(times) <= WAKE_TARGET_S)
        print(
            f"{name} {PROJECT.pins[name]}: woken in {statistics.median(times):.2f} s, "
            f"at worst {max(times):.2f} s (target {WAKE_TARGET_S:g} s)"
        )
    with Sandbox() as plain_box, Sandbox() as box:
        plain, bundled = set_up(plain_box, "claude", installed=False), set_up(box, "claude")
        rounds = [
            (*headless_run(plain), *headless_run(bundled), server_start(box))
            for _ in range(HEADLESS_RUNS)
        ]
    before, exit_before, after, exit_after, server = map(
        statistics.median, zip(*rounds, strict=True)
    )
    met.append(exit_after - exit_before <= server)
    print(f"claude -p, a whole run: {before:.2f} s without the bundle, {after:.2f} s with it")
    print(
        f"claude -p, its exit: {exit_before:.2f} s without the bundle, {exit_after:.2f} s with it"
    )
    print(
        f"added, in server starts of {server:.2f} s: {(after - before) / server:.2f} to the run, "
        f"{(exit_after - exit_before) / server:.2f} to the exit (target 1)"
    )
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
