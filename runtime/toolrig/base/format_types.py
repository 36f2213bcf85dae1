"""The types that generated models give to text of a `format`. In JSON each is text again."""

from datetime import date, time
from ipaddress import IPv4Address, IPv6Address
from typing import Annotated, TypeAlias
from uuid import UUID

from pydantic import AwareDatetime, BeforeValidator, PlainSerializer
from pydantic_core import to_jsonable_python

from toolrig.base.formats import parse


def _from_text(name: str) -> BeforeValidator:
    return BeforeValidator(lambda value: parse(name, value))


_AS_TEXT = PlainSerializer(lambda value: to_jsonable_python(value), return_type=str)

JsonDateTime: TypeAlias = Annotated[AwareDatetime, _from_text("date-time"), _AS_TEXT]
JsonDate: TypeAlias = Annotated[date, _from_text("date"), _AS_TEXT]
JsonTime: TypeAlias = Annotated[time, _from_text("time"), _AS_TEXT]
JsonUuid: TypeAlias = Annotated[UUID, _from_text("uuid"), _AS_TEXT]
JsonIPv4: TypeAlias = Annotated[IPv4Address, _from_text("ipv4"), _AS_TEXT]
JsonIPv6: TypeAlias = Annotated[IPv6Address, _from_text("ipv6"), _AS_TEXT]
