"""Arguments are checked against the JSON Schema itself: pydantic alone would take "5" and true as integers."""

import json
import math
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pydantic_core import PydanticSerializationError, to_json

from toolrig.base.errors import ToolError
from toolrig.base.formats import FORMAT_EXAMPLES, format_checker
from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.catalog.specs import ToolSpec
from toolrig.core.call import Call
from toolrig.core.pipeline.parameter_names import about_unknown, without_aliases
from toolrig.core.pipeline.stage import Next
from toolrig.core.pipeline.unions import UNIONS, faults_in_nearest_option, wanted_types
from toolrig.core.services import Service

if TYPE_CHECKING:
    from jsonschema import ValidationError

    from toolrig.core.runtime import Runtime

_MOST_PROBLEMS = 5
_LONGEST_ECHO = 80
_DEEPEST = 64
# Keywords on which the compiled code can disagree with the full library. A property of such a name has a `{`.
_JUDGED_OTHERWISE = re.compile(r'"(format|uniqueItems|multipleOf|oneOf|\$ref)": [^{]')


class Validator:
    """Compiled code lets good arguments through. The full library, twenty times slower, judges the rest."""

    def __init__(self, schema: JsonObject) -> None:
        import fastjsonschema

        self._schema = schema
        self._accept: Callable[[JsonObject], object] | None = None
        # It fails in many ways on schemas that are valid, such as one with `[$]` in a pattern.
        with suppress(Exception):
            if not _JUDGED_OTHERWISE.search(json.dumps(schema)):
                self._accept = fastjsonschema.compile(schema, use_default=False, detailed_exceptions=False)

    def problems(self, arguments: Any) -> list[str]:
        if self._accept:
            try:
                self._accept(arguments)
            except Exception:
                pass
            else:
                return []
        from jsonschema import Draft202012Validator

        errors = Draft202012Validator(self._schema, format_checker=format_checker()).iter_errors(arguments)
        return list(dict.fromkeys(problem for error in errors for problem in _explain(error)))


class Validators(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self._built: dict[str, Validator] = {}

    def of(self, spec: ToolSpec) -> Validator:
        if spec.name not in self._built:
            # A mixin's parameter may be listed as required, yet leaving it out means null.
            schema = spec.whole_input or spec.input_schema
            required = [name for name in schema.get("required", ()) if name not in spec.mixin_parameters]
            self._built[spec.name] = Validator({**schema, "required": required})
        return self._built[spec.name]


async def validate(call: Call, proceed: Next) -> Result:
    shapes = call.spec.input_schema["properties"]
    aliases = call.spec.parameter_aliases
    named = without_aliases(call.arguments, [alias for alias in aliases if not alias.at])
    call.arguments = {name: _decode_json_text(value, shapes.get(name)) for name, value in named.items()}
    call.arguments = without_aliases(call.arguments, [alias for alias in aliases if alias.at])
    problems = [f"`{name}` {flaw}." for name, value in call.arguments.items() if (flaw := _flaw(value))]
    if problems := problems or call.service(Validators).of(call.spec).problems(call.arguments):
        raise ToolError("invalid_argument", f"Bad arguments for {call.name}: {' '.join(problems[:_MOST_PROBLEMS])}")
    return await proceed(call)


def _types(shape: JsonObject) -> list[str]:
    declared = shape.get("type", [])
    own = [declared] if isinstance(declared, str) else declared
    return [*own, *(kind for option in shape.get("anyOf", ()) for kind in _types(option))]


def _decode_json_text(value: Any, shape: JsonObject | None) -> Any:
    """Some clients send an array or object as JSON text. Where a string is allowed, it stays a string."""
    if not isinstance(value, str) or shape is None or shape.get("type") == "string":
        return value
    types = _types(shape)
    if "string" in types or not ("array" in types or "object" in types):
        return value
    try:
        decoded = json.loads(value)
    except (ValueError, RecursionError):
        return value
    return decoded if isinstance(decoded, list | dict) else value


def _flaw(value: Any, depth: int = 0) -> str | None:
    """What JSON Schema cannot see, and no handler should meet."""
    if isinstance(value, str) and not value.isascii():
        try:
            to_json(value)
        except PydanticSerializationError:
            return "holds a lone surrogate, which is not text"
    elif isinstance(value, float) and not math.isfinite(value):
        return "is not a finite number"
    elif isinstance(value, int) and abs(value) > sys.float_info.max:
        return "is too large a number"
    elif isinstance(value, dict | list):
        if depth >= _DEEPEST:
            return f"is nested more than {_DEEPEST} levels deep"
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return next((flaw for item in items if (flaw := _flaw(item, depth + 1))), None)
    return None


def _explain(error: "ValidationError") -> Iterator[str]:
    schema: Any = error.schema
    instance: Any = error.instance
    limit: Any = error.validator_value

    def field(*last: str) -> str:
        steps = [f"[{step}]" if isinstance(step, int) else f".{step}" for step in (*error.absolute_path, *last)]
        return f"`{''.join(steps).removeprefix('.')[:_LONGEST_ECHO] or 'data'}`"

    if list(error.absolute_schema_path)[-2:-1] == ["propertyNames"]:
        yield f"{field()} may not have the key {_echo(instance)}: a key's {error.validator} is {limit}."
    elif error.validator == "additionalProperties":
        known = schema.get("properties", {})
        for name in [name for name in instance if name not in known][:_MOST_PROBLEMS]:
            yield f"{field(name)} is unknown.{about_unknown(name, known)}"
    elif error.validator == "required":
        yield from (f"{field(name)} is required." for name in limit if name not in instance)
    elif error.validator == "oneOf" and not error.context:
        yield f"{field()} fits more than one of its options, and must fit exactly one."
    elif error.validator in UNIONS and (faults := faults_in_nearest_option(error)):
        yield from (problem for fault in faults for problem in _explain(fault))
    elif error.validator in ("type", *UNIONS):
        yield f"{field()} must be {' or '.join(wanted_types(error))}, not {_echo(instance)}."
    elif error.validator == "format":
        yield f'{field()} must have the format {limit}, as "{FORMAT_EXAMPLES[limit]}" has, not {_echo(instance)}.'
    elif error.validator == "uniqueItems":
        yield f"{field()} may not have the same item twice."
    elif error.validator == "enum":
        yield f"{field()} must be one of {json.dumps(limit)}, not {_echo(instance)}."
    else:
        yield f"{field()} breaks its limit: {error.validator} is {limit}."


def _echo(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return text if len(text) <= _LONGEST_ECHO else text[:_LONGEST_ECHO] + "…"
