"""Keeping a server's stored secrets out of what it sends back, as some echo their environment."""

import json
import os
import re
from typing import Any
from urllib.parse import unquote

from toolrig.engines.processes.environment import is_credential
from toolrig.text.secrets import MARKER
from toolrig.text.urls import keys_in_urls
from toolrig_handlers.gateway.registry import Launch

# Shorter values, such as `1` or `debug`, turn up in any text by chance.
_SHORTEST = 8
_URL_PASSWORD = re.compile(r"://[^/:@]*:([^/]+)@")
_SEPARATORS = re.compile(r"[-_./:,@]+")
_WORD_OR_NUMBER = re.compile(r"[A-Z]?[a-z]{0,15}\d{0,2}|[A-Z]{1,15}|\d{1,5}|\w{1,3}")


class Mask:
    def __init__(self, launch: Launch) -> None:
        values = {value for name, value in (launch.env | launch.headers).items() if _may_be_secret(name, value)}
        # The token of `Bearer TOKEN` may come back by itself.
        values |= {value.rpartition(" ")[2] for value in launch.headers.values() if value in values}
        keys = keys_in_urls(" ".join([launch.url or "", *launch.args, *launch.env.values()]))
        values |= {*keys, *map(unquote, keys)}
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


def _may_be_secret(name: str, value: str) -> bool:
    """False for a plain setting, such as `production` or `us-east-1`, under a name that is no credential's."""
    if name.lower().endswith("authorization") or is_credential("_" + name.replace("-", "_"), value):
        return True
    is_plain = all(map(_WORD_OR_NUMBER.fullmatch, _SEPARATORS.split(value)))
    return not is_plain or _URL_PASSWORD.search(value) is not None


def _names(key: str, item: Any) -> bool:
    """A schema may have a property called `name`, which is an object and holds more than names."""
    return key in ("name", "required", "$ref") and not isinstance(item, dict)


def _is_path(value: str) -> bool:
    return os.path.isabs(value) and os.path.exists(value)
