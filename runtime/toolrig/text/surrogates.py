"""Lone surrogates, which Python's strings can hold and UTF-8 cannot."""

from typing import Any


def without_surrogates(value: Any) -> Any:
    """The same JSON value, with the replacement character for each lone surrogate."""
    if isinstance(value, str) and not value.isascii():
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {without_surrogates(key): without_surrogates(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_surrogates(item) for item in value]
    return value
