"""Arguments that a schema must refuse, derived from the schema itself."""

from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator

from toolrig.base.model import JsonObject

_OF_EVERY_TYPE: tuple[Any, ...] = ("5", True, 1.5, 7, None, [[]], {"a": {}})
_LONGEST_WORTH_BUILDING = 100_000


def invalid_arguments(
    schema: JsonObject, valid: JsonObject, optional: frozenset[str]
) -> Iterator[tuple[str, JsonObject]]:
    """Each is `valid` with one fault, given with the name of the faulty field."""
    if schema.get("additionalProperties") is False:
        yield "no_such_parameter", {**valid, "no_such_parameter": 1}
    for name in schema.get("required", ()):
        if name not in optional:
            yield name, {key: value for key, value in valid.items() if key != name}
    for name, shape in schema["properties"].items():
        validator = Draft202012Validator(shape)
        for value in (*_OF_EVERY_TYPE, *_past_limits(shape)):
            if not validator.is_valid(value):
                yield name, {**valid, name: value}


def _past_limits(shape: JsonObject) -> Iterator[Any]:
    if "minimum" in shape:
        yield shape["minimum"] - 1
    if "maximum" in shape:
        yield shape["maximum"] + 1
    if shape.get("maxLength", _LONGEST_WORTH_BUILDING) < _LONGEST_WORTH_BUILDING:
        yield "x" * (shape["maxLength"] + 1)
    yield from ("", [])
