"""Probing tables: run every scenario of each, side by side, and fold the results into records."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from types import ModuleType

from tellwire.probe.claims import (
    Claim,
    Findings,
    channel,
    described_channels,
    strength,
    undeclared,
    unknown,
    weakest,
)
from tellwire.probe.errors import HostFailed, ProbeError
from tellwire.probe.records import SECTIONS
from tellwire.probe.sandbox import packages
from tellwire.probe.sandbox.box import Sandbox
from tellwire.probe.sandbox.npm import npm_platform
from tellwire.probe.scenarios import attention, caps, decisions, delivery, sessions
from tellwire.probe.trial.run import Trial
from tellwire.tables.model import CHANNELS, Table
from tellwire.tables.observation import Observation, ProbeResult, build_observation

Progress = Callable[[str], None]


@dataclass(frozen=True)
class HostSurvey:
    """`complete` is False if a launch failed, and left its claims unknown."""

    observation: Observation
    complete: bool


@dataclass
class _Launch:
    table: Table
    scenario: ModuleType
    style: str
    findings: Findings | None = None
    failed: bool = False

    def __str__(self) -> str:
        name = self.scenario.__name__.rpartition(".")[2]
        return f"{self.table.host} {self.table.version}: {name} ({self.style})"


class Survey:
    def __init__(self, progress: Progress, *, isolated: bool = True) -> None:
        self._progress = progress
        self._isolated = isolated
        self._lock = threading.Lock()
        self._sandboxes: list[Sandbox] = []
        self._stopped = False

    def __call__(self, tables: Sequence[Table]) -> list[HostSurvey]:
        Sandbox(isolated=self._isolated).close()  # refuse before anything is downloaded
        plans = [self._plan(table) for table in tables]
        # Much of a launch is waiting, so there is one more at a time than there are cores.
        with ThreadPoolExecutor(min((os.cpu_count() or 1) + 1, 8)) as pool:
            launches = [launch for plan in plans for launch in plan]
            launches.sort(key=lambda launch: launch.scenario is not sessions)  # the longest first
            try:
                list(pool.map(self._run, launches))
            except BaseException:
                self._stop()
                raise
        return [_report(table, plan) for table, plan in zip(tables, plans, strict=True)]

    def _plan(self, table: Table) -> list[_Launch]:
        if table.probe is None:
            raise ProbeError(f"{table.host} cannot be run: its table has no probe section")
        self._progress(f"{table.host} {table.version}: getting {packages.name(table.probe)}")
        packages.install(table.probe, table.version)
        styles = list(table.probe["styles"])
        wanted = [
            (attention, styles[0]),
            *((delivery, style) for style in styles),
            (sessions, styles[0]),
            *((decisions, style) for style in styles),
            (caps, styles[0]),
        ]
        return [_Launch(table, module, style) for module, style in wanted if module.claims(table)]

    def _run(self, launch: _Launch) -> None:
        started = time.monotonic()
        with self._lock:
            if self._stopped:
                return
            sandbox = Sandbox(isolated=self._isolated)
            self._sandboxes.append(sandbox)
        try:
            with sandbox:
                table, scenario = launch.table, launch.scenario
                only_for = decisions.only_for(table) if scenario is decisions else {}
                trial = Trial(sandbox, table, launch.style, scenario.CHANNELS, only_for)
                launch.findings = scenario.settle(trial)
            self._progress(f"{launch} took {time.monotonic() - started:.1f} s")
        except HostFailed as failure:
            result = unknown(f"The run failed: {failure.reason}.")
            launch.findings = dict.fromkeys(launch.scenario.claims(launch.table), result)
            launch.failed = True
            if not self._stopped:
                self._progress(f"{launch} failed: {failure}")

    def _stop(self) -> None:
        with self._lock:
            self._stopped = True
            for sandbox in self._sandboxes:
                sandbox.halt()


def _report(table: Table, launches: list[_Launch]) -> HostSurvey:
    by_style: dict[Claim, dict[str, ProbeResult]] = {}
    for launch in launches:
        for claim in launch.scenario.claims(table):
            assert launch.findings
            results, found = by_style.setdefault(claim, {}), launch.findings[claim]
            results[launch.style] = min(results.get(launch.style, found), found, key=strength)
    findings = {channel(name): _untried(table, name) for name in CHANNELS}
    findings |= {claim: weakest(results) for claim, results in by_style.items()}
    for claim, untried in {**sessions.untried(table), **undeclared(table)}.items():
        findings[claim] = min(untried, findings.get(claim, untried), key=strength)
    for claim in [claim for claim in findings if claim.section == "caps"]:
        if not findings[Claim("events", claim.name)].result and findings[claim].result is False:
            findings[claim] = unknown("Even a little context did not arrive from this event.")
    record = {
        "format": 1,
        "host": table.host,
        "version": table.version,
        "date": datetime.now(UTC).date().isoformat(),
        "platform": "-".join(npm_platform().values()),
        **{
            section: {c.name: vars(found) for c, found in findings.items() if c.section == section}
            for section in SECTIONS
        },
    }
    return HostSurvey(build_observation(record), not any(launch.failed for launch in launches))


def _untried(table: Table, name: str) -> ProbeResult:
    if name in described_channels(table):
        return unknown("The table does not say how to start the terminal UI.")
    return unknown("The table describes no mechanism to try.")
