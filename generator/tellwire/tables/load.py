"""Check one table or observation, and build its model."""

import re
from collections.abc import Iterator
from pathlib import Path

from tellwire.tables.document import Document, dump_table, parse_document
from tellwire.tables.lint import lint
from tellwire.tables.model import Json, Table, build_table, file_name
from tellwire.tables.observation import Observation, build_observation
from tellwire.tables.problems import (
    Finding,
    InputError,
    Problem,
    first_of,
    quoted,
)
from tellwire.tables.schema import OBSERVED_SCHEMA, TABLE_SCHEMA, check_schema

HostVersion = tuple[str, str]


def parse_table(data: Json) -> Table:
    """Check and model a table that was made in memory."""
    problems: list[Problem] = []
    source = parse_document(file_name(data["host"], data["version"]), dump_table(data), problems)
    table = checked_table(source, problems) if source else None
    if problems or table is None:
        raise InputError(problems)
    return table


def named_by(name: str) -> HostVersion:
    host, *version = re.split(r"-(?=[0-9])", name.removesuffix(".json"), maxsplit=1)
    return host, "".join(version)


def checked_table(source: Document, problems: list[Problem]) -> Table | None:
    findings = first_of(check_schema(TABLE_SCHEMA, source.data))
    findings += first_of(lint(source.data, well_formed=not findings))
    findings += _misnamed(source)
    problems += source.locate(findings)
    return None if findings else build_table(source.data)


def checked_observation(source: Document, problems: list[Problem]) -> Observation | None:
    findings = [*first_of(check_schema(OBSERVED_SCHEMA, source.data)), *_misnamed(source)]
    problems += source.locate(findings)
    return None if findings else build_observation(source.data)


def _misnamed(source: Document) -> Iterator[Finding]:
    data, name = source.data, Path(source.file).name
    if not isinstance(data, dict):
        return
    host, version = data.get("host"), data.get("version")
    if isinstance(host, str) and isinstance(version, str) and name != file_name(host, version):
        key = "version" if named_by(name)[0] == host else "host"
        advice = f"change it, or rename the file to {quoted(file_name(host, version))}"
        yield (key,), f"{key}: {quoted(data[key])} disagrees with the file's name; {advice}"
