"""Grants and their tokens. A grant is one approval by the owner; revoking it ends every token that came from it."""

import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, TypeAlias

from toolrig.core.call import Caller
from toolrig.core.services import Service
from toolrig.http.auth.tables import TABLES, digest

Kind: TypeAlias = Literal["code", "access", "refresh"]

# Lets people and secret scanners tell what a leaked token is.
TOKEN_PREFIX = "trig_"


@dataclass(frozen=True, slots=True)
class Grant:
    """`client_id` and `resource` are None for a script's token, which is good at any address of this server."""

    id: str
    client_id: str | None
    name: str
    scopes: tuple[str, ...]
    resource: str | None
    created_at: float


@dataclass(frozen=True, slots=True)
class Token:
    grant: Grant
    scopes: tuple[str, ...]
    expires_at: float | None
    # A used code or refresh token is kept until it expires, so that a second use is recognised as theft.
    spent: bool
    # What a code may be redeemed with, as JSON.
    binding: str | None
    # Who signed in, if an outside issuer made the token.
    subject: str | None = None

    @property
    def caller(self) -> Caller:
        return Caller(client=self.grant.name, scopes=frozenset(self.scopes), subject=self.subject)


class Tokens(Service):
    """All methods but `verify` block, so give them to `store.run` or `store.read`."""

    @contextmanager
    def atomically(self) -> Iterator[None]:
        with self.runtime.store.transaction(TABLES):
            yield

    @contextmanager
    def granting(
        self, name: str, scopes: Iterable[str], *, client_id: str | None = None, resource: str | None = None
    ) -> Iterator[Grant]:
        """A new grant. Issue its first token inside the block: a grant without tokens is swept away."""
        grant = Grant("g_" + secrets.token_hex(6), client_id, name, tuple(scopes), resource, self.runtime.clock())
        with self.atomically():
            self.sweep()
            self._run(
                "INSERT INTO auth_grants VALUES (?, ?, ?, ?, ?, ?)",
                *(grant.id, client_id, name, " ".join(grant.scopes), resource, grant.created_at),
            )
            yield grant

    def issue(
        self,
        grant: Grant,
        kind: Kind,
        ttl_s: float | None,
        *,
        scopes: Iterable[str] | None = None,
        binding: str | None = None,
    ) -> str:
        text = TOKEN_PREFIX + secrets.token_urlsafe(32)
        expires_at = None if ttl_s is None else self.runtime.clock() + ttl_s
        self._run(
            "INSERT INTO auth_tokens VALUES (?, ?, ?, ?, ?, 0, ?)",
            *(digest(text), grant.id, kind, " ".join(grant.scopes if scopes is None else scopes), expires_at, binding),
        )
        return text

    def find(self, kind: Kind, text: str) -> Token | None:
        """The token, unless it is unknown, revoked or expired."""
        for row in self._run(
            """SELECT auth_grants.*, token.scopes AS token_scopes, expires_at, spent, binding
               FROM auth_tokens AS token JOIN auth_grants ON id = grant_id
               WHERE digest = ? AND kind = ? AND (expires_at IS NULL OR expires_at > ?)""",
            *(digest(text), kind, self.runtime.clock()),
        ):
            scopes = tuple(row["token_scopes"].split())
            return Token(_grant(row), scopes, row["expires_at"], bool(row["spent"]), row["binding"])
        return None

    async def verify(self, text: str, resource: str) -> Token | None:
        """The access token, if it is good for this resource."""
        token = await self.runtime.store.read(self.find, "access", text)
        return token if token and token.grant.resource in (None, resource) else None

    def spend(self, text: str) -> bool:
        """True for exactly one caller, however many servers try."""
        return bool(
            self._run("UPDATE auth_tokens SET spent = 1 WHERE digest = ? AND NOT spent RETURNING 1", digest(text))
        )

    def revoke(self, grant_id: str) -> bool:
        return bool(self._run("DELETE FROM auth_grants WHERE id = ? RETURNING 1", grant_id))

    def grants(self) -> list[tuple[Grant, float | None]]:
        """Each live grant, oldest first, with the time at which its last token expires."""
        self.sweep()
        rows = self._run(
            """SELECT auth_grants.*, max(expires_at) AS expires_at FROM auth_grants JOIN auth_tokens ON id = grant_id
               WHERE NOT spent GROUP BY id ORDER BY created_at"""
        )
        return [(_grant(row), row["expires_at"]) for row in rows]

    def sweep(self) -> None:
        with self.atomically():
            self._run("DELETE FROM auth_tokens WHERE expires_at <= ?", self.runtime.clock())
            self._run("DELETE FROM auth_grants WHERE id NOT IN (SELECT grant_id FROM auth_tokens)")

    def _run(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        return self.runtime.store.rows(TABLES, sql, parameters)


def _grant(row: sqlite3.Row) -> Grant:
    scopes = tuple(row["scopes"].split())
    return Grant(row["id"], row["client_id"], row["name"], scopes, row["resource"], row["created_at"])
