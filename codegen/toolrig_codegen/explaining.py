"""Why a file does not fit the meta-schema, in the words of someone who writes specs."""

from collections.abc import Iterator
from typing import Any

from jsonschema import ValidationError

from toolrig.base.errors import did_you_mean
from toolrig_codegen.documents import Document
from toolrig_codegen.problems import Problem

_NAMED_TYPES = "Put the shape under the file's `types`, and use it as {$ref: Name}."
_CONDITIONS = "Use `oneOf`, or check it in the handler."
# Keywords of JSON Schema and OpenAPI that a spec does not take.
_INSTEAD = {
    "$defs": _NAMED_TYPES,
    "definitions": _NAMED_TYPES,
    "allOf": "Write the parts as one shape.",
    "nullable": 'Add "null" to the type: type: [string, "null"].',
    "example": "Write a list: examples: [...].",
    "patternProperties": "Use `propertyNames` with `additionalProperties`.",
    "prefixItems": "Use an object, or `items` with `minItems` and `maxItems`.",
    **dict.fromkeys(("if", "then", "else", "not", "contains", "dependentRequired", "dependentSchemas"), _CONDITIONS),
    **dict.fromkeys(("$schema", "$id", "$comment", "readOnly", "writeOnly", "unevaluatedProperties"), "Leave it out."),
}
_TO_WRITE = {
    "object": "keys with values",
    "array": "a list, such as [a, b]",
    "string": "text",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "null": "null",
}
_LONGEST_ECHO = 60


def explain(document: Document, error: ValidationError) -> Iterator[Problem]:
    error = _most_telling(error)
    steps = tuple(error.absolute_path)
    schema: Any = error.schema
    instance: Any = error.instance
    if not steps and instance is None:
        needed = ", ".join(f"`{key}`" for key in schema.get("required", ()))
        advice = f"Give it {needed}, or delete it." if needed else "Delete it."
        yield Problem(document.place(()), f"the file is empty. {advice}")
    elif error.validator == "additionalProperties":
        for key in instance.keys() - schema["properties"].keys():
            yield Problem(document.place((*steps, key)), _unknown_key(key, instance[key], schema["properties"]))
    elif error.validator == "pattern" and error.absolute_schema_path[-2] == "propertyNames":
        yield Problem(document.place((*steps, instance)), f"the name {error.message}")
    else:
        key = next((f"`{step}`" for step in reversed(steps) if isinstance(step, str)), "the file")
        yield Problem(document.place(steps), f"{key}: {_cause(error)}")


def _most_telling(error: ValidationError) -> ValidationError:
    """Of a value that may take several forms: the fault in the form that it comes nearest to."""
    inside = [found for found in error.context or () if found.validator != "type" or found.relative_path]
    if not inside:
        return error.context[0] if error.context else error
    return _most_telling(max(inside, key=lambda found: len(found.relative_path)))


def _unknown_key(key: str, value: Any, known: dict[str, Any]) -> str:
    if key in _INSTEAD:
        return f"a spec does not take `{key}`. {_INSTEAD[key]}"
    # In {a: b, c}, the words after the comma become a key with no value.
    if value is None:
        return f"unknown key `{key}`. Put quotes around text that has a comma."
    hint = did_you_mean(key, known, cutoff=0.75) or f" The keys here are {', '.join(known)}."
    return f"unknown key `{key}`.{hint}"


def _cause(error: ValidationError) -> str:
    value: Any = error.instance
    wanted: Any = error.validator_value
    if error.validator == "required":
        return "it needs " + " and ".join(f"`{key}`" for key in wanted if key not in value)
    if value is None and "type" in list(error.absolute_path)[-2:]:
        return 'put quotes around "null"'
    if value is None:
        return "it has no value"
    if error.validator == "type" and list(error.absolute_path)[-1:] == ["required"]:
        return "list the required names beside `properties`, as in required: [a, b]"
    if error.validator == "type":
        kinds = [wanted] if isinstance(wanted, str) else wanted
        advice = " or ".join(_TO_WRITE[kind] for kind in kinds)
        return f"{repr(value)[:_LONGEST_ECHO]} is not of type {' or '.join(map(repr, kinds))}. Write {advice}."
    if error.validator == "format":
        return f"{value!r} is not a regular expression that Python takes: {error.cause}"
    return error.message
