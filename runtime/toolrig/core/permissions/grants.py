"""Standing approvals: what a person has allowed beyond one call.

They are in the database, because a Logical Session outlives a server, and any server's page can list and revoke them.
"""

import os
import sqlite3
from dataclasses import dataclass

from toolrig.base.errors import ToolError
from toolrig.core.asking import Offer
from toolrig.core.call import Call, Caller
from toolrig.core.entries import new_entry
from toolrig.core.instances import Instance
from toolrig.core.permissions.offers import describe
from toolrig.core.services import Service
from toolrig.jail.workspace import printable
from toolrig.state.store import Tables
from toolrig.text.loggable import clip

# A grant has either a Logical Session or an `instance`: the server with which it ends.
_TABLES = Tables(
    "grants",
    [
        """
        CREATE TABLE grants (
            id TEXT PRIMARY KEY, kind TEXT NOT NULL, value TEXT NOT NULL, machine TEXT,
            logical_session_id TEXT, instance TEXT, given_at REAL NOT NULL, workspace TEXT NOT NULL
        )
        """
    ],
)


@dataclass(frozen=True, slots=True)
class Grant:
    id: str
    offer: Offer
    machine: str | None
    logical_session_id: str | None
    given_at: float

    @property
    def description(self) -> str:
        return describe(self.offer) + (f", on {self.machine}" if self.machine else "")


class Grants(Service):
    """Its methods block, so give them to `store.run`."""

    def give(self, call: Call, offer: Offer) -> Grant:
        """Allow what the offer names, on the call's machine."""
        session_id = call.logical_session_id if offer.lasts == "session" else None
        grant = Grant("g_" + os.urandom(6).hex(), offer, call.machine, session_id, self.runtime.clock())
        instance = None if session_id else self._instance.id
        values = (grant.id, offer.kind, offer.value, grant.machine, session_id, instance, grant.given_at)
        self.runtime.store.rows(
            _TABLES, "INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*values, self._workspace)
        )
        self._record("grant_given", Caller(call.caller.client, "person"), grant, parent=call.id)
        return grant

    def in_force(self, call: Call) -> list[Grant]:
        """Those that hold for this call's workspace, machine, server and Logical Session."""
        query = "SELECT * FROM grants WHERE workspace = ? AND machine IS ? AND (instance = ? OR logical_session_id = ?)"
        place = (self._workspace, call.machine, self._instance.id, call.logical_session_id)
        rows = self.runtime.store.rows(_TABLES, query, place)
        return [_grant(row) for row in rows]

    def all(self) -> list[Grant]:
        """Those of every server on the state folder, oldest first."""
        standing = []
        for row in self.runtime.store.rows(_TABLES, "SELECT * FROM grants ORDER BY rowid"):
            if row["instance"] is None or self._instance.is_alive(row["instance"]):
                standing.append(_grant(row))
            else:
                self.runtime.store.rows(_TABLES, "DELETE FROM grants WHERE id = ?", (row["id"],))
        return standing

    def revoke(self, grant_id: str, person: Caller) -> Grant:
        row = self.runtime.store.row(_TABLES, "DELETE FROM grants WHERE id = ? RETURNING *", (clip(grant_id),))
        if row is None:
            raise ToolError("not_found", "There is no such grant. It may have ended with its task or its server.")
        grant = _grant(row)
        self._record("grant_revoked", person, grant)
        return grant

    def end_with(self, logical_session_id: str) -> None:
        self.runtime.store.rows(_TABLES, "DELETE FROM grants WHERE logical_session_id = ?", (logical_session_id,))

    @property
    def _instance(self) -> Instance:
        return self.runtime.services.get(Instance)

    @property
    def _workspace(self) -> str:
        # One state folder may serve several, and a folder or a command means something else in each.
        return printable(str(self.runtime.workspace.root))

    def _record(self, event: str, person: Caller, grant: Grant, parent: str | None = None) -> None:
        details = {
            "ok": True,
            "grant": grant.id,
            "message": clip(grant.description),
            "logical_session_id": grant.logical_session_id,
            "machine": grant.machine,
            "parent": parent,
        }
        entry = new_entry(self.runtime, event, person)
        self.runtime.audit.append(entry | {key: value for key, value in details.items() if value})


def _grant(row: sqlite3.Row) -> Grant:
    offer = Offer(row["kind"], row["value"], "session" if row["logical_session_id"] else "server")
    return Grant(row["id"], offer, row["machine"], row["logical_session_id"], row["given_at"])
