"""Running a spec's example: its set-up, its placeholders and its expectation."""

import base64
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pytest

from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.catalog.specs import ToolSpec
from toolrig.testing.client import Outcome
from toolrig.testing.programs import require_program
from toolrig.text.lean import lean_text

_PLACEHOLDER = re.compile(r"\$\{([a-z]\w*)((?:\.\w+)+)\}")


def prepare(example: JsonObject, workspace: Path, request: pytest.FixtureRequest) -> JsonObject:
    """Everything that comes before the server starts. Returns the values for placeholders."""
    given = example["given"]
    for program in given.get("programs", ()):
        require_program(program)
    contents = {name: text.encode() for name, text in given.get("files", {}).items()}
    contents |= {name: base64.b64decode(text) for name, text in given.get("binary_files", {}).items()}
    for name, content in contents.items():
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_bytes(content)
    return {"fixture": request.getfixturevalue(given["fixture"])} if "fixture" in given else {}


def arguments_of(example: JsonObject, values: JsonObject, call: Callable[[str, JsonObject], Outcome]) -> JsonObject:
    """Make the example's set-up calls, and give its input with their results filled in."""
    for step in example["given"].get("calls", ()):
        before = call(step["tool"], _fill(step.get("input", {}), values))
        assert before.ok, f"the set-up call to {step['tool']} failed: {before.message}"
        values[step.get("as", "previous")] = before.data
    arguments: JsonObject = _fill(example["input"], values)
    return arguments


def run(tool: str, example: JsonObject, values: JsonObject, call: Callable[[str, JsonObject], Outcome]) -> Outcome:
    outcome = call(tool, arguments_of(example, values, call))
    assert outcome.code == example["error"], f"{tool} gave {outcome.code or 'success'}: {outcome.message}"
    if example["expect"] is not None:
        expected = _fill(example["expect"], values)
        assert matches(expected, outcome.data), f"{tool} gave {outcome.data!r}, which does not match {expected!r}"
    return outcome


def check_text(spec: ToolSpec, example: JsonObject, values: JsonObject, outcome: Outcome) -> None:
    """The same outcome as text: its template runs, its message is kept, and it is the example's `text`, if any."""
    text = outcome.message
    if spec.layout is not None:
        data = outcome.data
        if spec.result == "flat":
            data = {key: value for key, value in data.items() if key not in ("ok", "message")}
        arguments = spec.with_defaults(_fill(example["input"], values))
        text = lean_text(Result(outcome.ok, outcome.message, data), spec.layout, arguments)
        assert text.strip(), f"{spec.name} says nothing as text"
        assert outcome.message in text
    # A pack that an older release generated has no such key.
    if example.get("text") is not None:
        expected = _fill(example["text"], values)
        assert matches(expected, text), f"{spec.name} reads {text!r}, which does not match {expected!r}"


def matches(expected: Any, actual: Any) -> bool:
    """Objects by the expected keys, lists item by item, and `…` in a string for any text."""
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(
            key in actual and matches(value, actual[key]) for key, value in expected.items()
        )
    if isinstance(expected, list):
        return isinstance(actual, list) and len(actual) == len(expected) and all(map(matches, expected, actual))
    if isinstance(expected, str) and isinstance(actual, str):
        return re.fullmatch(".*".join(map(re.escape, expected.split("…"))), actual, re.DOTALL) is not None
    return bool(expected == actual) and isinstance(expected, bool) == isinstance(actual, bool)


def _fill(value: Any, values: Mapping[str, Any]) -> Any:
    def look_up(placeholder: re.Match[str]) -> Any:
        found = values[placeholder[1]]
        for key in placeholder[2].split(".")[1:]:
            found = found[int(key)] if isinstance(found, list) else found[key]
        return found

    if isinstance(value, dict):
        return {key: _fill(item, values) for key, item in value.items()}
    if isinstance(value, list):
        return [_fill(item, values) for item in value]
    if not isinstance(value, str):
        return value
    if whole := _PLACEHOLDER.fullmatch(value):
        return look_up(whole)
    return _PLACEHOLDER.sub(lambda placeholder: str(look_up(placeholder)), value)
