"""Read a project's settings, tables, pins and observations, and report every fault at once."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from tellwire.project.extension import read_extension
from tellwire.project.model import Project, no_table
from tellwire.project.parts import read_parts
from tellwire.project.settings import Settings, problem_at, read_nearest
from tellwire.project.table_files import PINS, overlaid
from tellwire.project.tool_names import overlong
from tellwire.tables.document import read_document
from tellwire.tables.load import HostVersion, checked_observation, checked_table, named_by
from tellwire.tables.model import Json
from tellwire.tables.observation import disputes
from tellwire.tables.problems import (
    Finding,
    InputError,
    Problem,
    choose_from,
    first_of,
    quoted,
)


def load_project(start: Path, pins: Mapping[str, str] | None = None) -> Project:
    """The project around `start`. Its capabilities/ overlays the built-in one, file by file."""
    settings, problems = read_nearest(start)
    root = settings.root or start.absolute()
    files, observed = overlaid(root, has_settings=settings.root is not None)
    pins_file = files.pop(PINS)
    # A table with faults is still a table: its pin is not a second fault.
    known = [named_by(name) for name in files]
    pinned = _read_pins(pins_file, known, pins or {}, problems)
    problems += _check_hosts(settings, pinned, pins or {}, known)

    sources = [read_document(path, problems) for path in files.values()]
    tables = [(s, table) for s in sources if s and (table := checked_table(s, problems))]
    observations = {
        (seen.host, seen.version): seen
        for path in observed.values()
        if (source := read_document(path, problems))
        and (seen := checked_observation(source, problems))
    }
    advice: list[Problem] = []
    extension = read_extension(settings, problems, advice)
    parts = read_parts(settings, problems, advice)
    if problems or pinned is None:
        raise InputError(problems)

    # A built-in table that is not compiled is history, and nothing that this project can mend.
    compiled = {(host, pinned[host]) for host in settings.hosts or pinned}
    own_folder = root / "capabilities"
    warnings = [
        warning
        for source, table in tables
        if (table.host, table.version) in compiled or Path(source.file).parent == own_folder
        if (seen := observations.get((table.host, table.version)))
        for warning in source.locate(disputes(table, seen))
    ]
    by_version = {(table.host, table.version): table for _, table in tables}
    project = Project(root, settings, by_version, pinned, observations, extension, tuple(warnings))
    advice += [p for table in project.pinned for p in overlong(project.bundle(table.host))]
    return replace(project, advice=tuple(advice), parts=parts)


def _read_pins(
    path: Path, known: list[HostVersion], overrides: Mapping[str, str], problems: list[Problem]
) -> dict[str, str] | None:
    for host, version in overrides.items():
        if (host, version) not in known:
            problems.append(Problem("--pin", no_table(host, version, known)))
    source = read_document(path, problems)
    if source is None:
        return None
    if not isinstance(source.data, dict) or not source.data:
        problems += source.locate([((), 'no host is pinned; write {"HOST": "VERSION", ...}')])
        return None
    in_force = {host: version for host, version in source.data.items() if host not in overrides}
    problems += source.locate(first_of(_bad_pins(in_force, known)))
    return {**source.data, **overrides}


def _bad_pins(pins: Json, known: list[HostVersion]) -> Iterator[Finding]:
    for host, version in pins.items():
        if not isinstance(version, str):
            yield (host,), f"{quoted(version)} is no version; write it in quotes"
        elif (host, version) not in known:
            yield (host,), no_table(host, version, known)


def _check_hosts(
    settings: Settings,
    pins: Mapping[str, str] | None,
    overrides: Mapping[str, str],
    known: list[HostVersion],
) -> Iterator[Problem]:
    if pins is None or settings.hosts is None or settings.root is None:
        return
    with_table = {host for host, _ in known}
    for host in settings.hosts:
        if host not in pins:
            advice = f"add it to {PINS}" if host in with_table else choose_from(host, sorted(pins))
            yield problem_at(settings.root, "hosts", f"{quoted(host)} is not pinned; {advice}")
    for host in overrides:
        if host in with_table and host not in settings.hosts:
            yield Problem("--pin", f"{host} is not in the hosts setting; add it there")
