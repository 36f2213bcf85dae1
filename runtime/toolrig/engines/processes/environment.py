"""What a child sees of the server's environment."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

_CREDENTIAL_NAME = re.compile(
    r"""
      (?:TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY)(?:_|$)
    | (?:^|_)(?:API|ACCESS|PRIVATE|SIGNING|ENCRYPTION)_KEYS?(?:_|$)
    | _(?:KEY|PASS|PWD|PAT|AUTH|DSN|COOKIE|JWT|WEBHOOK|WEBHOOK_URL|CONNECTION_STRING)$
    | ^TOOLRIG_
    """,
    re.VERBOSE,
)
_PASSWORD_IN_URL = re.compile(r"://[^/@\s:]*:[^/@\s]+@")
# Without these a download fails, or quietly comes from a public index in place of a private one.
_ROUTES_DOWNLOADS = re.compile(r"PROXY|INDEX|REGISTRY")


def scrubbed_environment(passthrough: Sequence[str] = ()) -> dict[str, str]:
    """The server's variables, PATH among them, without credentials and toolrig's own settings."""
    return {
        name: value
        for name, value in os.environ.items()
        if not _is_credential(name, value) or any(fnmatchcase(name, pattern) for pattern in passthrough)
    }


class Environment:
    """Scrubs again only when the server's variables have changed: reading them all would slow every command."""

    def __init__(self, passthrough: Sequence[str]) -> None:
        self._passthrough = passthrough
        self._source: dict[object, object] | None = None
        self._scrubbed: dict[str, str] = {}

    def copy(self) -> dict[str, str]:
        source = getattr(os.environ, "_data", os.environ)
        if source != self._source:
            self._source, self._scrubbed = dict(source.items()), scrubbed_environment(self._passthrough)
        return self._scrubbed.copy()


def _is_credential(name: str, value: str) -> bool:
    name = name.upper()
    return bool(
        _CREDENTIAL_NAME.search(name) or (_PASSWORD_IN_URL.search(value) and not _ROUTES_DOWNLOADS.search(name))
    )
