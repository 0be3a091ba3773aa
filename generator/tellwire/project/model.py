"""Everything that one run compiles, once it is read and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from tellwire.core.model.errors import TellwireError
from tellwire.project.bundle import Bundle, Extension, Part, resolve
from tellwire.project.settings import Settings
from tellwire.tables.load import HostVersion
from tellwire.tables.model import Table, version_order
from tellwire.tables.observation import Observation
from tellwire.tables.problems import Problem, choose_from, quoted


@dataclass(frozen=True)
class Project:
    root: Path
    settings: Settings
    tables: Mapping[HostVersion, Table]
    pins: Mapping[str, str]
    """As in pins.json, after overrides. The `hosts` setting selects among them."""
    observations: Mapping[HostVersion, Observation] = field(default_factory=dict)
    extension: Extension | None = None
    warnings: tuple[Problem, ...] = ()
    """Where a probe disputes a table."""
    advice: tuple[Problem, ...] = ()
    """What is likely to be a mistake in the settings or the extension, but stops nothing."""
    parts: tuple[Part, ...] = ()

    @property
    def pinned(self) -> list[Table]:
        """The tables that are compiled, by host name."""
        return [self.table(host) for host in sorted(self.settings.hosts or self.pins)]

    def history(self, host: str) -> list[Table]:
        """Every table of a host, oldest first."""
        tables = [table for table in self.tables.values() if table.host == host]
        return sorted(tables, key=lambda table: version_order(table.version))

    def table(self, host: str, version: str | None = None) -> Table:
        """One table; the pinned one if no version is given."""
        version = version or self.pins.get(host)
        if version is None or (host, version) not in self.tables:
            raise TellwireError(no_table(host, version, list(self.tables)))
        return self.tables[host, version]

    def observation(self, table: Table) -> Observation | None:
        return self.observations.get((table.host, table.version))

    def bundle(self, host: str) -> Bundle:
        silent = tuple(table.host for table in self.pinned if table.silent)
        return resolve(self.table(host), self.settings, self.extension, silent, self.parts)

    def with_table(self, table: Table) -> "Project":
        """The project with this table added, or replaced, and pinned."""
        tables = {**self.tables, (table.host, table.version): table}
        return replace(self, tables=tables, pins={**self.pins, table.host: table.version})

    def with_observation(self, observation: Observation) -> "Project":
        key = (observation.host, observation.version)
        return replace(self, observations={**self.observations, key: observation})


def no_table(host: str, version: str | None, known: list[HostVersion]) -> str:
    """Why there is no such table, and which there are."""
    versions = sorted((number for name, number in known if name == host), key=version_order)
    if not versions:
        hosts = sorted({name for name, _ in known})
        return f"no table for the host {quoted(host)}; {choose_from(host, hosts)}"
    missing = f"no table for {host} {quoted(version)}" if version else f"{host} is not pinned"
    return f"{missing}; the versions with a table are: {', '.join(versions)}"
