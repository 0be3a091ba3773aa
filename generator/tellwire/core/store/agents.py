"""The roster, and the tool calls that hooks saw on their way to our MCP server."""

from __future__ import annotations

import json

from tellwire.core.model.agents import RosterEntry
from tellwire.core.store.connection import Connection

_COLUMNS = "facts, name, parent, seen_ms, ended_ms, busy, lookalikes, nudges, started_ms"


class Agents:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def get(self, conversation: str | None) -> RosterEntry | None:
        found = self._select("conversation = ?", conversation)
        return found[0] if found else None

    def everyone(self) -> list[RosterEntry]:
        return self._select("1")

    def named(self, name: str) -> list[RosterEntry]:
        """Sessions may choose one name. People mean the newest that has not ended: it is first."""
        bearers = self._select("name = ?", name)
        return sorted(bearers, key=lambda agent: (agent.ended_ms is not None, -agent.started_ms))

    def in_session(self, session: str) -> list[RosterEntry]:
        return self._select("session = ?", session)

    def live(self, seen_since: int) -> list[RosterEntry]:
        return self._select("ended_ms IS NULL AND seen_ms >= ?", seen_since)

    def save(self, agent: RosterEntry) -> None:
        caller = agent.caller
        identity = [caller.conversation, caller.session, json.dumps(caller.facts()), agent.name]
        activity = [agent.seen_ms, agent.ended_ms, agent.busy, agent.lookalikes]
        self._db.change(
            f"""INSERT OR REPLACE INTO agents (conversation, session, {_COLUMNS})
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            [*identity, agent.parent, *activity, json.dumps(agent.nudges), agent.started_ms],
        )

    def begin_call(
        self, host: str, call_id: str | None, digest: str, conversation: str, now: int
    ) -> None:
        self._db.change(
            "INSERT INTO calls VALUES (?, ?, ?, ?, ?)", [host, call_id, digest, conversation, now]
        )

    def end_call(self, conversation: str, call_id: str | None, digest: str) -> None:
        self._db.change(
            """DELETE FROM calls WHERE rowid = (SELECT rowid FROM calls
                WHERE conversation = ?1 AND (call_id = ?2 OR digest = ?3)
                ORDER BY call_id IS ?2 DESC LIMIT 1)""",
            [conversation, call_id, digest],
        )

    def end_calls(self, conversation: str | None) -> None:
        self._db.change("DELETE FROM calls WHERE conversation = ?", [conversation])

    def making_call(self, host: str, call_id: str) -> list[RosterEntry]:
        condition = (
            "conversation IN (SELECT conversation FROM calls WHERE host = ? AND call_id = ?)"
        )
        return self._select(condition, host, call_id)

    def making_call_like(self, host: str, digest: str, since: int) -> list[RosterEntry]:
        return self._select(
            """conversation IN (
                SELECT conversation FROM calls WHERE host = ? AND digest = ? AND at_ms >= ?)""",
            host,
            digest,
            since,
        )

    def prune(self, before: int) -> None:
        self._db.change("DELETE FROM agents WHERE seen_ms < ?", [before])
        self._db.change("DELETE FROM calls WHERE at_ms < ?", [before])

    def _select(self, condition: str, *values: object) -> list[RosterEntry]:
        sql = f"SELECT {_COLUMNS} FROM agents WHERE {condition} ORDER BY seen_ms DESC, name"
        return [RosterEntry(columns) for columns in self._db.query(sql, values)]
