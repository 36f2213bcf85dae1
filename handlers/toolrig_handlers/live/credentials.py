"""Logins at /ui, the tickets that `toolrig ui` trades for one, and the MCP App's key."""

import hmac
import secrets
from typing import Literal, TypeAlias

from toolrig import Service, Tables
from toolrig.core.instances import Instance
from toolrig.http.auth.owner import Owner
from toolrig.http.auth.tokens import TOKEN_PREFIX
from toolrig.http.listener import Listener

Kind: TypeAlias = Literal["ticket", "login"]

_TABLES = Tables(
    "live_credentials",
    [
        """
        CREATE TABLE live_logins (digest TEXT PRIMARY KEY, kind TEXT NOT NULL, expires_at REAL NOT NULL);
        CREATE TABLE live_app_key (id INTEGER PRIMARY KEY CHECK (id = 1), key TEXT NOT NULL)
        """
    ],
)
_LIFETIME_S: dict[Kind, int] = {"ticket": 120, "login": 7 * 86_400}


class Credentials(Service):
    """Its methods block, so give them to `store.run` or `store.read`."""

    def issue(self, kind: Kind) -> str:
        credential, now = TOKEN_PREFIX + secrets.token_urlsafe(32), self.runtime.clock()
        record = (self._digest(kind, credential), kind, now + _LIFETIME_S[kind])
        with self.runtime.store.transaction(_TABLES) as database:
            database.execute("DELETE FROM live_logins WHERE expires_at <= ?", (now,))
            database.execute("INSERT INTO live_logins VALUES (?, ?, ?)", record)
        return credential

    def is_login(self, credential: str) -> bool:
        query = "SELECT 1 FROM live_logins WHERE digest = ? AND kind = 'login' AND expires_at > ?"
        return bool(self.runtime.store.rows(_TABLES, query, (self._digest("login", credential), self._now)))

    def spend(self, kind: Kind, credential: str) -> bool:
        """End it, and tell whether it was good."""
        query = "DELETE FROM live_logins WHERE digest = ? AND kind = ? AND expires_at > ? RETURNING 1"
        return bool(self.runtime.store.rows(_TABLES, query, (self._digest(kind, credential), kind, self._now)))

    def app_key(self) -> str:
        """Tells the app's calls from the model's. It opens nothing at /ui, and spares no approval."""
        store, query = self.runtime.store, "SELECT key FROM live_app_key"
        while (row := store.row(_TABLES, query)) is None:
            store.rows(_TABLES, "INSERT OR IGNORE INTO live_app_key VALUES (1, ?)", (secrets.token_urlsafe(32),))
        return str(row["key"])

    def is_app_key(self, attempt: str) -> bool:
        return hmac.compare_digest(attempt.encode(errors="replace"), self.app_key().encode())

    @property
    def _now(self) -> float:
        return self.runtime.clock()

    def _digest(self, kind: Kind, credential: str) -> str:
        # Keyed with the owner's secret, so that rotating it ends every login.
        secret = self.runtime.services.get(Owner).secret()
        # A passing listener's port is soon free for anyone, and a tab left open sends its login to whoever takes it.
        if kind == "login" and self.runtime.services.get(Listener).base_url is None:
            secret += self.runtime.services.get(Instance).id
        return hmac.digest(secret.encode(), credential.encode(errors="replace"), "sha256").hex()
