"""Keeping a server's stored values out of what it sends back, as some echo their environment."""

import json
import os
import re
from typing import Any
from urllib.parse import unquote

from toolrig.text.secrets import MARKER
from toolrig_handlers.gateway.registry import Launch

# Shorter values, such as `1` or `debug`, turn up in any text by chance.
_SHORTEST = 8
_URL_PASSWORD = re.compile(r"://[^/:@]*:([^/]+)@")


class Mask:
    def __init__(self, launch: Launch) -> None:
        values = {*launch.env.values(), *launch.headers.values()}
        # The token of `Bearer TOKEN` may come back by itself.
        values |= {value.rpartition(" ")[2] for value in launch.headers.values()}
        passwords = {password for value in values for password in _URL_PASSWORD.findall(value)}
        values |= passwords | set(map(unquote, passwords))
        # A folder that a server is given is part of every path that it returns.
        private = {value for value in values if len(value) >= _SHORTEST and not _is_path(value)}
        spellings = private | {json.dumps(value, ensure_ascii=False)[1:-1] for value in private}
        longest_first = sorted(spellings, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first))) if private else None

    def __call__(self, value: Any) -> Any:
        if self._pattern is None:
            return value
        if isinstance(value, str):
            return self._pattern.sub(MARKER, value)
        if isinstance(value, dict):
            return {self(key): self(item) for key, item in value.items()}
        return [self(item) for item in value] if isinstance(value, list) else value

    def keeping_names(self, value: Any) -> Any:
        """For descriptors. A user named `postgres` must not make the tool `postgres_query` impossible to call."""
        if isinstance(value, dict):
            return {key: item if _names(key, item) else self.keeping_names(item) for key, item in value.items()}
        return [self.keeping_names(item) for item in value] if isinstance(value, list) else self(value)


def _names(key: str, item: Any) -> bool:
    """A schema may have a property called `name`, which is an object and holds more than names."""
    return key in ("name", "required", "$ref") and not isinstance(item, dict)


def _is_path(value: str) -> bool:
    return os.path.isabs(value) and os.path.exists(value)
