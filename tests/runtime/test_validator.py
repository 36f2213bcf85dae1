"""The compiled check must let through nothing that JSON Schema refuses."""

import math
from functools import reduce

import pytest
from jsonschema import Draft202012Validator

from toolrig.catalog.catalog import Catalog
from toolrig.core.pipeline.validate import Validator
from toolrig.packs import load_packs

SCALARS = [None, True, False, 0, 1, -1, 1.0, 1.5, 10**30, "", "1", "a", "a\n", "漢😀", "x" * 70_000]
VALUES = [*SCALARS, [], {}, *([value] for value in SCALARS), *({"a": value} for value in SCALARS), [{}], ["a"] * 200]
# Every keyword that a spec may use, also those that no built-in tool does.
SHAPES = [
    {"enum": [1, "a", None]},
    {"enum": [True]},
    {"type": "number", "exclusiveMinimum": 0, "maximum": 1},
    {"type": ["integer", "null"], "minimum": 1},
    {"type": "string", "minLength": 2, "maxLength": 2},
    {"type": "string", "pattern": "^a$"},
    {"type": "array", "items": {"type": "integer"}, "minItems": 1, "maxItems": 1},
    {"type": "object", "additionalProperties": {"type": "boolean"}, "maxProperties": 0},
    {"properties": {"a": {"type": "integer", "default": 5}}, "required": ["a"], "additionalProperties": False},
    {"anyOf": [{"type": "boolean"}, {"type": "array", "items": {"type": "string"}}]},
]


def assert_agrees(shapes):
    schema = {"type": "object", "properties": shapes, "additionalProperties": False}
    ours, reference = Validator(schema), Draft202012Validator(schema)
    for arguments in ({name: value} for name in (*shapes, "unknown") for value in VALUES):
        before = repr(arguments)
        assert (not ours.problems(arguments)) == reference.is_valid(arguments), before[:200]
        assert repr(arguments) == before


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_each_keyword(shape):
    assert_agrees({"value": shape})


@pytest.mark.parametrize(
    "shape",
    [
        {"type": "string", "pattern": "^[^$1]+$"},
        {"type": "number", "maximum": math.inf},
        {"properties": {}, "required": ["a"], "additionalProperties": False},
        reduce(lambda items, _: {"type": "array", "items": items}, range(25), {"type": "string"}),
    ],
    ids=["a dollar in a set", "no limit", "required and unknown", "deep"],
)
def test_a_schema_that_cannot_be_compiled_is_still_checked(shape):
    assert_agrees({"value": shape})


def test_each_parameter_of_the_built_in_tools():
    for tool in Catalog(load_packs(), "full").tools.values():
        assert_agrees(tool.spec.input_schema["properties"])
