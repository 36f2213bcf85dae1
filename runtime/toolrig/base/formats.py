"""JSON Schema's `format`: how each is checked, and which have a type in the models.

The check and the type share one parser, so a model takes whatever has passed the check.
"""

import re
from collections.abc import Callable
from datetime import date, time, timedelta
from functools import cache, partial
from ipaddress import IPv4Address, IPv6Address
from typing import TYPE_CHECKING, Any
from uuid import UUID

from pydantic import AwareDatetime, TypeAdapter

if TYPE_CHECKING:
    from jsonschema import FormatChecker

_DATE = r"\d{4}-\d\d-\d\d"
_TIME = r"\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)"
_LABEL = r"(?!-)[A-Za-z0-9-]{1,63}(?<!-)"
# pydantic judges the value. It also reads other spellings, such as a number for a date, which the pattern keeps out.
_PARSED: dict[str, tuple[str, Any]] = {
    "date-time": (f"{_DATE}[Tt]{_TIME}", AwareDatetime),
    "date": (_DATE, date),
    "time": (_TIME, time),
    "duration": (r"P[\dYMWDTHS.]+", timedelta),
    "uuid": (r"[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}", UUID),
    "ipv4": (r".+", IPv4Address),
    "ipv6": (r"[^%]+", IPv6Address),
    "email": (r"[^@\s]+@[^@\s]+", str),
    "hostname": (rf"(?=.{{1,253}}$){_LABEL}(\.{_LABEL})*\.?", str),
}
# Each format that is checked, with a value for error messages.
FORMAT_EXAMPLES = {
    "date-time": "2026-01-31T09:30:00Z",
    "date": "2026-01-31",
    "time": "09:30:00Z",
    "duration": "PT1H30M",
    "uuid": "3f2b8c1e-7a4d-4e9b-8c55-0d1e2f3a4b5c",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "email": "name@example.com",
    "hostname": "example.com",
    "uri": "https://example.com/page",
    "uri-reference": "/page",
    "regex": "^a+$",
}
# The name of each format's type in `toolrig.formats`. Text in any other format stays a `str`.
TYPED_FORMATS = {
    "date-time": "JsonDateTime",
    "date": "JsonDate",
    "time": "JsonTime",
    "uuid": "JsonUuid",
    "ipv4": "JsonIPv4",
    "ipv6": "JsonIPv6",
}


def parse(name: str, value: object) -> object:
    """Text in this format as a Python value, or `ValueError`. What is not text is passed on as it is."""
    if not isinstance(value, str):
        return value
    if not re.fullmatch(_PARSED[name][0], value, re.ASCII):
        raise ValueError(f"not a {name}, such as {FORMAT_EXAMPLES[name]}")
    return _parser(name)(value)


@cache
def format_checker() -> "FormatChecker":
    from jsonschema import FormatChecker

    checker = FormatChecker(name for name in FORMAT_EXAMPLES if name in FormatChecker.checkers)
    for name in _PARSED:
        checker.checks(name, raises=ValueError)(partial(_parses, name))
    return checker


def _parses(name: str, value: object) -> bool:
    parse(name, value)
    return True


@cache
def _parser(name: str) -> Callable[[str], object]:
    return TypeAdapter(_PARSED[name][1]).validate_python
