"""A stable import path, which generated models use."""

from toolrig.base.format_types import JsonDate, JsonDateTime, JsonIPv4, JsonIPv6, JsonTime, JsonUuid

__all__ = ["JsonDate", "JsonDateTime", "JsonIPv4", "JsonIPv6", "JsonTime", "JsonUuid"]
