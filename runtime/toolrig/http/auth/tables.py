"""What authorization keeps in the database. No credential is stored, only its digest."""

import hashlib

from toolrig.state.store import Tables

TABLES = Tables(
    "auth",
    [
        """
        CREATE TABLE auth_clients (
            id TEXT PRIMARY KEY,
            metadata TEXT NOT NULL,
            secret_digest TEXT,
            created_at REAL NOT NULL,
            approved INTEGER NOT NULL DEFAULT 0
        );
        CREATE TABLE auth_grants (
            id TEXT PRIMARY KEY,
            client_id TEXT,
            name TEXT NOT NULL,
            scopes TEXT NOT NULL,
            resource TEXT,
            created_at REAL NOT NULL
        );
        CREATE TABLE auth_tokens (
            digest TEXT PRIMARY KEY,
            grant_id TEXT NOT NULL REFERENCES auth_grants ON DELETE CASCADE,
            kind TEXT NOT NULL,
            scopes TEXT NOT NULL,
            expires_at REAL,
            spent INTEGER NOT NULL DEFAULT 0,
            binding TEXT
        );
        CREATE INDEX auth_tokens_by_grant ON auth_tokens (grant_id);
        """
    ],
)


def digest(credential: str) -> str:
    """Credentials are long and random, so a fast hash without salt is enough."""
    return hashlib.sha256(credential.encode(errors="replace")).hexdigest()
