"""One capabilities/ folder. A file is read when it is first needed, and only once."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from tellwire.tables import releases
from tellwire.tables.document import Document, parse_document, read_document
from tellwire.tables.load import HostVersion, checked_observation, named_by
from tellwire.tables.model import Json
from tellwire.tables.observation import Observation, build_observation
from tellwire.tables.problems import InputError, Problem, first_of
from tellwire.tables.schema import OBSERVED_SCHEMA, TABLE_SCHEMA, Checker


class RefusedError(InputError):
    """A file may not be read. Nothing more of its project should be, and none of its code run."""


@dataclass(frozen=True)
class ReleaseList:
    document: Document | None
    lines: list[Json]
    tables: Mapping[str, int]
    """For each version that shares another's table, the index of its line."""


@dataclass(eq=False)
class Folder:
    path: Path
    tables: Mapping[HostVersion, Path]
    observed: Mapping[HostVersion, Path]
    release_lists: Mapping[str, Path]
    is_own: bool
    """Whether it is the project's, rather than one that came with Tellwire."""
    is_checked: bool
    """False for files that were validated before they were shipped."""
    refusal: Callable[[Path], Problem | None] = lambda path: None
    unwritten: Mapping[Path, str] = field(default_factory=dict)
    table_schema: Checker = field(default_factory=lambda: Checker(TABLE_SCHEMA))
    _record_schema: Checker = field(default_factory=lambda: Checker(OBSERVED_SCHEMA))
    _lists: dict[str, ReleaseList] = field(default_factory=dict, init=False)
    _records: dict[HostVersion, Observation] = field(default_factory=dict, init=False)

    def with_files(self, texts: Mapping[Path, str]) -> "Folder":
        """The folder as it will be once these tables, records and lists are written in it."""

        def within(folder: Path) -> dict[HostVersion, Path]:
            return {named_by(path.name): path for path in texts if path.parent == folder}

        lists = {path.stem: path for path in within(self.path / releases.FOLDER).values()}
        return replace(
            self,
            tables={**self.tables, **within(self.path)},
            observed={**self.observed, **within(self.path / "observed")},
            release_lists={**self.release_lists, **lists},
            unwritten={**self.unwritten, **texts},
        )

    def read(self, path: Path, problems: list[Problem]) -> Document:
        """Faults that leave something to check go to `problems`."""
        if not self.is_checked:
            text = path.read_text(encoding="utf-8")
            return Document(str(path), text, json.loads(text))
        if path in self.unwritten:
            document = parse_document(str(path), self.unwritten[path], problems)
        elif refusal := self.refusal(path):
            raise RefusedError([refusal])
        else:
            document = read_document(path, problems)
        if document is None:
            raise InputError(problems)
        return document

    def releases(self, host: str) -> ReleaseList:
        if host not in self._lists:
            self._lists[host] = self._release_list(host)
        return self._lists[host]

    def _release_list(self, host: str) -> ReleaseList:
        if host not in self.release_lists:
            return ReleaseList(None, [], {})
        problems: list[Problem] = []
        document = self.read(self.release_lists[host], problems)
        if problems := problems + document.locate(first_of(releases.faults(document))):
            raise InputError(problems)
        lines = document.data["releases"]
        tables = {line["version"]: index for index, line in enumerate(lines) if "table" in line}
        return ReleaseList(document, lines, tables)

    def record(self, key: HostVersion) -> Observation:
        """The observation that has a file of its own."""
        if key not in self._records:
            problems: list[Problem] = []
            document = self.read(self.observed[key], problems)
            if self.is_checked:
                seen = checked_observation(document, self._record_schema, problems)
            else:
                seen = build_observation(document.data)
            if problems or seen is None:
                raise InputError(problems)
            self._records[key] = seen
        return self._records[key]
