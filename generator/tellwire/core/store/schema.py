"""The ledger's format. A released step never changes: a new format appends one."""

from __future__ import annotations

import sqlite3

STORE_ID = "@agent-bundle/runtime/agent-notice-ledger/v1"

_STEPS = (
    """
    CREATE TABLE meta (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
    CREATE TABLE journal (position INTEGER PRIMARY KEY, entry TEXT NOT NULL);

    CREATE TABLE notices (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        hashed_key TEXT NOT NULL, family TEXT NOT NULL, workspace TEXT NOT NULL,
        severity TEXT NOT NULL, sensitivity TEXT NOT NULL, actionable INTEGER NOT NULL,
        state TEXT NOT NULL, count INTEGER NOT NULL, sealed INTEGER NOT NULL DEFAULT 0,
        first_ms INTEGER NOT NULL, last_ms INTEGER NOT NULL, expires_ms INTEGER NOT NULL,
        lingers_ms INTEGER NOT NULL, closes_ms INTEGER, settled_ms INTEGER,
        publisher_key TEXT, publisher TEXT NOT NULL, audience TEXT NOT NULL,
        signatures TEXT NOT NULL, content TEXT NOT NULL);
    CREATE INDEX open_by_time ON notices (closes_ms) WHERE closes_ms IS NOT NULL;
    CREATE INDEX open_by_key ON notices (workspace, hashed_key, family) WHERE closes_ms IS NOT NULL;
    CREATE INDEX settled_by_time ON notices (settled_ms) WHERE settled_ms IS NOT NULL;

    CREATE TABLE workspaces (workspace TEXT PRIMARY KEY, open_rows INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE addresses (
        address TEXT, notice INTEGER, PRIMARY KEY (address, notice)) WITHOUT ROWID;
    CREATE TABLE debts (notice INTEGER, owed_to TEXT, PRIMARY KEY (notice, owed_to)) WITHOUT ROWID;

    CREATE TABLE receipts (
        notice INTEGER, caller TEXT, kind TEXT, channel TEXT, reason TEXT, at_ms INTEGER NOT NULL,
        PRIMARY KEY (notice, caller, kind, channel, reason)) WITHOUT ROWID;
    CREATE INDEX attempts_by_caller ON receipts (caller, at_ms) WHERE kind = 'attempt';
    CREATE TABLE claims (
        notice INTEGER, caller TEXT, until_ms INTEGER NOT NULL,
        PRIMARY KEY (notice, caller)) WITHOUT ROWID;

    CREATE TABLE heard (
        hashed_key TEXT, caller TEXT, signature TEXT,
        emissions INTEGER NOT NULL, hold_ms INTEGER NOT NULL, last_ms INTEGER NOT NULL,
        PRIMARY KEY (hashed_key, caller, signature)) WITHOUT ROWID;
    CREATE TABLE mutes (
        hashed_key TEXT, caller TEXT, shown_key TEXT NOT NULL, facts TEXT NOT NULL,
        count INTEGER NOT NULL, at_ms INTEGER NOT NULL,
        PRIMARY KEY (hashed_key, caller)) WITHOUT ROWID;

    CREATE TABLE agents (
        conversation TEXT PRIMARY KEY, session TEXT, facts TEXT NOT NULL, name TEXT NOT NULL,
        parent TEXT, seen_ms INTEGER NOT NULL, ended_ms INTEGER, busy INTEGER NOT NULL,
        lookalikes INTEGER NOT NULL, nudges TEXT NOT NULL, started_ms INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX agents_by_name ON agents (name);
    CREATE TABLE calls (
        host TEXT NOT NULL, call_id TEXT, digest TEXT NOT NULL, conversation TEXT NOT NULL,
        at_ms INTEGER NOT NULL)
    """,
)


def upgrade(db: sqlite3.Connection, version: int) -> None:
    """Bring a ledger from `version` (0 for a new one) to the current format, in one transaction."""
    for step in _STEPS[version:]:
        for statement in step.split(";"):
            db.execute(statement)
    db.execute(
        "INSERT OR IGNORE INTO meta VALUES ('store', ?), ('salt', hex(randomblob(16)))", (STORE_ID,)
    )
    db.execute(f"PRAGMA user_version = {len(_STEPS)}")
