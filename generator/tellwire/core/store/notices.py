"""The rows, whom the open ones are addressed to, and whom each still waits for."""

from __future__ import annotations

import json

from tellwire.core.model.callers import Caller
from tellwire.core.model.notices import Content, Row
from tellwire.core.rules import matching
from tellwire.core.store.connection import Connection, slots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from tellwire.core.model.kinds import State
    from tellwire.core.model.notices import Recipient

# Every query for rows binds the asking caller's label as ?1.
_ROWS = """
    SELECT number, hashed_key, family, severity, sensitivity, actionable, state, count, first_ms,
        last_ms, expires_ms, closes_ms IS NOT NULL, publisher_key, publisher, audience, signatures,
        (SELECT group_concat(kind || ':' || channel) FROM receipts
         WHERE notice = number AND caller = ?1)
    FROM notices n
"""
_NOT_MUTED = "NOT EXISTS (SELECT 1 FROM mutes WHERE hashed_key = n.hashed_key AND caller = ?1)"
_NOT_REFUSED = """NOT EXISTS (SELECT 1 FROM receipts
    WHERE notice = number AND caller = ?1 AND reason = 'refused')"""
_UNREAD = """NOT EXISTS (SELECT 1 FROM receipts
        WHERE notice = number AND caller = ?1 AND kind IN ('attempt', 'acknowledgement'))
    AND NOT EXISTS (SELECT 1 FROM claims WHERE notice = number AND caller = ?1 AND until_ms > ?2)"""


class Notices:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def addressed_to(self, caller: Caller, now: int, *, unread: bool) -> list[Row]:
        """The open rows that match a caller, less those that it muted or was refused."""
        addresses = matching.addresses(caller)
        return self._select(
            f"""closes_ms > ?2 AND {_NOT_MUTED} AND {_NOT_REFUSED} AND {_UNREAD if unread else 1}
            AND number IN (SELECT notice FROM addresses WHERE address IN ({slots(addresses)}))
            ORDER BY number""",
            [caller.label, now, *addresses],
        )

    def still_unread(self, caller: Caller, numbers: list[int], now: int) -> list[Row]:
        return self._select(
            f"closes_ms > ?2 AND {_UNREAD} AND number IN ({slots(numbers)}) ORDER BY number",
            [caller.label, now, *numbers],
        )

    def attempted_since(self, caller: Caller, since: int) -> list[Row]:
        return self._select(
            f"""state != 'withdrawn' AND {_NOT_MUTED} AND number IN (
                SELECT notice FROM receipts WHERE caller = ?1 AND at_ms >= ?2 AND kind = 'attempt')
            ORDER BY number""",
            [caller.label, since],
        )

    def get(self, number: int, caller: Caller | None = None) -> Row | None:
        found = self._select("number = ?2", [caller and caller.label, number])
        return found[0] if found else None

    def everything(self) -> list[Row]:
        return self._select("1 ORDER BY number", [None])

    def open_under(self, workspace: str, hashed_key: str) -> list[Row]:
        return self._select(
            "workspace = ?2 AND hashed_key = ?3 AND closes_ms IS NOT NULL",
            [None, workspace, hashed_key],
        )

    def collapsible(self, workspace: str, hashed_key: str, family: str, now: int) -> Row | None:
        found = self._select(
            """workspace = ?2 AND hashed_key = ?3 AND family = ?4 AND closes_ms > ?5 AND NOT sealed
            ORDER BY number DESC LIMIT 1""",
            [None, workspace, hashed_key, family, now],
        )
        return found[0] if found else None

    def overdue(self, now: int, most: int) -> list[Row]:
        return self._select("closes_ms <= ?2 ORDER BY closes_ms LIMIT ?3", [None, now, most])

    def any_open(self) -> bool:
        return bool(self._db.query("SELECT 1 FROM notices WHERE closes_ms IS NOT NULL LIMIT 1"))

    def count_open(self, workspace: str) -> int:
        """Kept as a running count: counting 10,000 rows would double the cost of a post."""
        sql = "SELECT open_rows FROM workspaces WHERE workspace = ?"
        return int(self._db.value(sql, [workspace]) or 0)

    def content(self, row: Row) -> Content:
        stored = self._db.value("SELECT content FROM notices WHERE number = ?", [row.number])
        return Content(**json.loads(stored))

    def contents(self, rows: list[Row]) -> dict[int, Content]:
        """By number, for those of the rows that are still stored."""
        numbers = [row.number for row in rows]
        sql = f"SELECT number, content FROM notices WHERE number IN ({slots(numbers)})"
        found = self._db.query(sql, numbers)
        return {number: Content(**json.loads(stored)) for number, stored in found}

    def insert(self, audience: list[Recipient], content: Content, **columns: object) -> int:
        columns.update(audience=json.dumps(audience), content=_encode(content))
        values = list(columns.values())
        self._db.change(
            f"INSERT INTO notices ({','.join(columns)}) VALUES ({slots(values)})", values
        )
        number = int(self._db.value("SELECT last_insert_rowid()"))
        self._count(number, +1)
        for recipient in audience:
            self._db.change(
                "INSERT INTO addresses VALUES (?, ?)", [matching.address(recipient), number]
            )
        return number

    def update(self, number: int, content: Content | None = None, **columns: object) -> None:
        if content:
            columns["content"] = _encode(content)
        changes = ",".join(f"{name} = ?" for name in columns)
        self._db.change(
            f"UPDATE notices SET {changes} WHERE number = ?", [*columns.values(), number]
        )

    def state(self, number: int) -> str | None:
        state: str | None = self._db.value("SELECT state FROM notices WHERE number = ?", [number])
        return state

    def advance(self, number: int, state: State) -> None:
        """To `attempted` or `acknowledged`; never backwards, and never out of an ending."""
        self._db.change(
            """UPDATE notices SET state = ?
            WHERE number = ? AND state IN ('pending', 'attempted')""",
            [state, number],
        )

    def settle(self, row: Row, state: State, now: int) -> None:
        self.update(row.number, state=state, closes_ms=None, settled_ms=now)
        self._count(row.number, -1)
        for recipient in row.audience:
            self._db.change(
                "DELETE FROM addresses WHERE address = ? AND notice = ?",
                [matching.address(recipient), row.number],
            )
        self._db.change("DELETE FROM debts WHERE notice = ?", [row.number])

    def wait_for(self, number: int, readers: list[str]) -> None:
        for reader in readers:
            self._db.change("INSERT OR IGNORE INTO debts VALUES (?, ?)", [number, reader])

    def awaited(self, number: int) -> set[str]:
        found = self._db.query("SELECT owed_to FROM debts WHERE notice = ?", [number])
        return {owed_to for (owed_to,) in found}

    def waiting_for(self, key: str) -> list[Row]:
        return self._select("number IN (SELECT notice FROM debts WHERE owed_to = ?1)", [key])

    def stop_waiting_for(self, number: int, readers: list[str]) -> None:
        """Once a row waits for nobody, it stays open only while it lingers for newcomers."""
        self._db.change(
            f"DELETE FROM debts WHERE notice = ? AND owed_to IN ({slots(readers)})",
            [number, *readers],
        )
        self._db.change(
            """UPDATE notices SET closes_ms = min(closes_ms, lingers_ms)
            WHERE number = ?1 AND NOT EXISTS (SELECT 1 FROM debts WHERE notice = ?1)""",
            [number],
        )

    def prune(self, settled_before: int, keep: int) -> list[tuple[int, int]]:
        """Forget settled rows that are too old or too many, and give each number and time."""
        found = self._db.query(
            """SELECT number, settled_ms FROM notices WHERE settled_ms < ? UNION SELECT * FROM (
                SELECT number, settled_ms FROM notices WHERE settled_ms IS NOT NULL
                ORDER BY settled_ms DESC, number DESC LIMIT -1 OFFSET ?)""",
            [settled_before, keep],
        )
        for number, _ in found:
            self._db.change("DELETE FROM notices WHERE number = ?", [number])
            self._db.change("DELETE FROM receipts WHERE notice = ?", [number])
            self._db.change("DELETE FROM claims WHERE notice = ?", [number])
        return found

    def _count(self, number: int, step: int) -> None:
        self._db.change(
            """INSERT INTO workspaces SELECT workspace, ?2 FROM notices WHERE number = ?1
            ON CONFLICT (workspace) DO UPDATE SET open_rows = open_rows + ?2""",
            [number, step],
        )
        if step < 0:
            self._db.change("DELETE FROM workspaces WHERE open_rows = 0")

    def _select(self, condition: str, values: Sequence[object]) -> list[Row]:
        return [Row(columns) for columns in self._db.query(f"{_ROWS} WHERE {condition}", values)]


def _encode(content: Content) -> str:
    return json.dumps(vars(content), ensure_ascii=False)
