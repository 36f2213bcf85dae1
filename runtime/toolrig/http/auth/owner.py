"""The owner's secret: what a person types to approve a client or to log in."""

import hmac
import secrets
from contextlib import suppress
from typing import TYPE_CHECKING

from toolrig.base.atomic import write_atomically
from toolrig.base.errors import ToolrigError
from toolrig.base.product import product
from toolrig.core.services import Service
from toolrig.http.auth.rate_limit import RateLimit

if TYPE_CHECKING:
    from toolrig.core.runtime import Runtime

# Without the characters that look alike. 25 of them hold 123 bits.
_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"
_SHORTEST = 16


class Owner(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self._file = runtime.state_dir / "owner-secret"
        self._failures = RateLimit(runtime.clock, per_peer=5, overall=60)

    @property
    def has_secret(self) -> bool:
        return self._file.exists()

    def secret(self) -> str:
        """Made on first need, and read each time, so that a rotation reaches a running server."""
        if not self.has_secret:
            self._write(replace=False)
        secret = self._file.read_text("utf-8", "replace").strip()
        if len(secret) < _SHORTEST:
            rotate = f"{product().name} token secret --rotate"
            raise ToolrigError(f"The secret in {self._file} is too short. Run `{rotate}`.")
        return secret

    def rotate(self) -> str:
        self._write(replace=True)
        return self.secret()

    def check(self, attempt: str, peer: str) -> bool:
        """Whether this is the secret. After too many wrong ones, even the right one raises `TooManyAttempts`."""
        self._failures.check(peer)
        if hmac.compare_digest(attempt.strip().encode(errors="replace"), self.secret().encode()):
            return True
        self._failures.count(peer)
        return False

    def _write(self, *, replace: bool) -> None:
        groups = ("".join(secrets.choice(_ALPHABET) for _ in range(5)) for _ in range(5))
        secret = "-".join(groups)
        # Of two servers that start together, the first one's secret stands.
        with suppress(FileExistsError):
            write_atomically(self._file, f"{secret}\n".encode(), mode=0o600, replace=replace)
