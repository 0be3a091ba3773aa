"""What the runtime knows of a plugin: its name, its state's lifetime and where that is kept."""

from __future__ import annotations

import os

from tellwire.core.errors import NoticeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MIB = 1024 * 1024
LONGEST = 365 * DAY

_UNITS = {"ms": 1, "s": SECOND, "m": MINUTE, "h": HOUR, "d": DAY}


def parse_duration(text: str) -> int:
    """Milliseconds in a duration such as `90s`, `10m` or `1.5h`."""
    import re

    match = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?(ms|s|m|h|d)", text.strip().lower())
    length = round(float(match[1]) * _UNITS[match[2]]) if match else 0
    if not 0 < length <= LONGEST:
        raise NoticeError(
            f"{text[:40]!r} is not a duration from 1ms to 365d; write it like 30s, 10m, 2h or 7d"
        )
    return length


class Retention:
    """How long rows stay open, and how much history is kept."""

    def __init__(
        self,
        open_ms: int = DAY,
        settled_ms: int = 7 * DAY,
        max_settled: int = 500,
        journal_bytes: int = 16 * MIB,
    ) -> None:
        self.open_ms = open_ms
        self.settled_ms = settled_ms
        self.max_settled = max_settled
        self.journal_bytes = journal_bytes


class Plugin:
    """The settings that matter at run time.

    With no `retention`, the policy last stated to the ledger holds, so a script that runs outside
    the author's project does not prune by the defaults. `silent_hosts` declare no channel.
    """

    def __init__(
        self,
        name: str = "tellwire",
        state: str = "workspace-durable",
        retention: Retention | None = None,
        extension: str | None = None,
        silent_hosts: Container[object] = (),
        max_sensitivity: str = "secret",
    ) -> None:
        self.name = name
        self.state = state
        self.retention = retention
        self.extension = extension
        self.silent_hosts = silent_hosts
        self.max_sensitivity = max_sensitivity

    @property
    def durable(self) -> bool:
        return self.state == "workspace-durable"

    @property
    def shown_ceiling(self) -> str:
        """What commands, toasts and the publisher view disclose."""
        return "public" if self.max_sensitivity == "public" else "internal"


def state_folder(name: str) -> str:
    """Where a plugin's ledger lives. launch.sh spells out the same rule."""
    if (
        name.startswith(".")
        or not name.replace("-", "").replace("_", "").replace(".", "").isalnum()
    ):
        raise NoticeError(f"{name!r} is not a plugin name; use letters, digits and hyphens")
    base = os.environ.get("TELLWIRE_STATE_DIR") or os.path.expanduser("~/.local/state/tellwire")
    return os.path.abspath(os.path.join(base, name))
