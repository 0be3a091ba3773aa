"""Observation files: where they go, and how two of them compare."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tellwire.emit.writer import Change
from tellwire.probe.claims import Claim, Findings, feature
from tellwire.tables.document import dump_table
from tellwire.tables.model import Json, file_name
from tellwire.tables.observation import Observation, ProbeResult

SECTIONS = ("channels", "events", "caps", "features")
WORDS = {True: "true", False: "false", None: "unknown"}


@dataclass(frozen=True)
class Disagreement:
    """A side is None if its record does not hold the claim."""

    claim: Claim
    old: ProbeResult | None
    new: ProbeResult | None

    @property
    def is_loss(self) -> bool:
        worked = self.old is not None and self.old.result is True
        return worked and self.claim != feature("context-on-disk")

    def __str__(self) -> str:
        old, new = (WORDS[side.result] if side else "not probed" for side in (self.old, self.new))
        return f"{self.claim}: was {old}, is {new}. {self.new.reason if self.new else ''}".strip()


def findings_of(observation: Observation) -> Findings:
    return {
        Claim(section, name): found
        for section in SECTIONS
        for name, found in getattr(observation, section).items()
    }


def differences(old: Observation, new: Observation) -> Iterator[Disagreement]:
    """Results only: the date, the platform and the wording of reasons may differ."""
    was, now = findings_of(old), findings_of(new)
    for claim in {**was, **now}:
        if claim not in was or claim not in now or was[claim].result != now[claim].result:
            yield Disagreement(claim, was.get(claim), now.get(claim))


def saving(root: Path, observation: Observation) -> Change:
    name = file_name(observation.host, observation.version)
    return json_change(root / "capabilities" / "observed" / name, observation.data)


def json_change(path: Path, data: Json) -> Change:
    return Change(path, path.read_bytes() if path.exists() else None, dump_table(data).encode())
