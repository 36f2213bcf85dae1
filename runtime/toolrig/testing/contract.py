"""Tests that come from the specs. Subclass `Contract` as `TestContract` and name the pack."""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any, ClassVar

import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st
from hypothesis_jsonschema import from_schema
from jsonschema import Draft202012Validator
from pydantic import ValidationError

from toolrig.base.formats import FORMAT_EXAMPLES
from toolrig.base.model import JsonObject
from toolrig.catalog.catalog import without_parameters
from toolrig.catalog.packs import CORE_PACK, Tool, load_packs
from toolrig.core.pipeline.validate import Validator
from toolrig.mcp.offers import as_text, from_texts
from toolrig.testing import examples
from toolrig.testing.client import Session, contract_of
from toolrig.testing.invalid import invalid_arguments


class Contract:
    pack: ClassVar[str]

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        tools = load_packs([self.pack])[-1].operations
        if "example" in metafunc.fixturenames:
            cases = [
                pytest.param(tool, example, id=f"{tool.spec.name}-{number}")
                for tool in tools
                for number, example in enumerate(contract_of(tool)["examples"], 1)
            ]
            metafunc.parametrize(("tool", "example"), cases)
        elif "tool" in metafunc.fixturenames:
            metafunc.parametrize("tool", tools, ids=[tool.spec.name for tool in tools])

    def server_for(self, tool: Tool, make_rig: Callable[..., Session]) -> Session:
        listing = (name for name, profile in tool.pack.profiles.items() if tool.spec.name in profile.tools)
        return make_rig(packs=[self.pack], profile=next(listing, None), mode="auto")

    def test_example(
        self,
        tool: Tool,
        example: JsonObject,
        workspace: Path,
        make_rig: Callable[..., Session],
        request: pytest.FixtureRequest,
    ) -> None:
        values = examples.prepare(example, workspace, request)
        session = self.server_for(tool, make_rig)
        outcome = examples.run(tool.spec.name, example, values, lambda name, given: session.call(name, **given))
        if tool.spec.kind == "tool":
            examples.check_text(tool.spec, example, values, outcome)

    def test_invalid_arguments_are_refused_by_name(self, tool: Tool, make_rig: Callable[..., Session]) -> None:
        spec = tool.spec
        known = contract_of(tool)["examples"]
        if not known and "EXAMPLE_MISSING" in contract_of(tool).get("waived", ()):
            pytest.skip("its example is waived")
        assert known, f"{spec.name} has no example"
        session = self.server_for(tool, make_rig)
        for field, arguments in invalid_arguments(spec.input_schema, known[0]["input"], spec.mixin_parameters):
            if spec.kind == "tool" or _can_be_sent_as_text(tool, field, arguments):
                assert f"`{field}" in session.fails("invalid_argument", spec.name, **arguments).message

    def test_model_agrees_with_schema(self, tool: Tool) -> None:
        schema = without_parameters(tool.spec.input_schema, tool.spec.mixin_parameters)
        model = tool.binding.stub.input_type
        whole = Validator({**(tool.spec.whole_input or schema), "required": schema.get("required", [])})

        @settings(
            max_examples=15,
            derandomize=True,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(from_schema(_with_sample_formats(schema)), st.data())
        def agree(valid: Any, data: st.DataObject) -> None:
            if tool.spec.whole_input:
                assume(not whole.problems(valid))
            parsed = model.model_validate(valid, strict=True).model_dump()
            defaults = {name: shape.get("default") for name, shape in schema["properties"].items()}
            assert _same(defaults | valid, parsed)
            faulty = list(invalid_arguments(_as_far_as_models_go(schema), valid, frozenset()))
            if not faulty:
                return
            name, invalid = data.draw(st.sampled_from(faulty))
            # A model cannot tell a null from a value left out. The pipeline's schema check, which runs first, does.
            if invalid.get(name, "") is not None:
                with pytest.raises(ValidationError):
                    model.model_validate(invalid, strict=True)

        agree()

    def test_published_schemas_suit_every_client(self, tool: Tool) -> None:
        descriptor = tool.spec.descriptor
        waived = contract_of(tool).get("waived", ())
        assert len(descriptor["name"]) <= 40 or "TOOL_NAME_TOO_LONG" in waived
        assert re.fullmatch(r"[a-z0-9_]+" if self.pack == CORE_PACK else r"[A-Za-z0-9_.-]+", descriptor["name"])
        for schema in (descriptor[key] for key in ("inputSchema", "outputSchema") if key in descriptor):
            Draft202012Validator.check_schema(schema)
            assert schema["type"] == "object"
            assert not schema.keys() & {"anyOf", "oneOf", "allOf"}
            for path, shape in _shapes(schema, descriptor["name"]):
                assert not shape.keys() & {"$ref", "$defs", "$schema", "oneOf", "const"}, path
                assert "items" in shape or "array" not in shape.get("type", ""), f"{path} has no `items`"
                for name, inner in shape.get("properties", {}).items():
                    assert inner.get("description") or "DESCRIPTION_MISSING" in waived, (
                        f"{path}.{name} has no description"
                    )
        action = descriptor["inputSchema"]["properties"].get("action")
        assert action is None or "enum" in action or "ACTION_NOT_ENUM" in waived


def _can_be_sent_as_text(tool: Tool, field: str, arguments: JsonObject) -> bool:
    """Whether the fault survives in a resource's URI or a prompt's arguments, where 7 and "7" are the same."""
    schema = tool.spec.input_schema
    if field not in arguments or field not in schema["properties"]:
        return tool.spec.kind == "prompt"
    value = arguments[field]
    if value in (None, "") or isinstance(value, list):
        return False
    return from_texts(schema, {field: as_text(value)}) == {field: value}


def _with_sample_formats(schema: JsonObject) -> JsonObject:
    """A copy in which text of a format has one spelling: that in which a model gives it back."""
    copy = deepcopy(schema)
    for _, shape in _shapes(copy, ""):
        name = shape.pop("format", None)
        if name in FORMAT_EXAMPLES and "enum" not in shape:
            shape["enum"] = [FORMAT_EXAMPLES[name], None]
    return copy


def _as_far_as_models_go(schema: JsonObject) -> JsonObject:
    """Without the rules that the schema check alone applies."""
    properties = {}
    for name, shape in schema["properties"].items():
        left_out = {"multipleOf", "minProperties"}
        if any(isinstance(value, float) for value in shape.get("enum", ())):
            left_out.add("enum")
        properties[name] = {key: value for key, value in shape.items() if key not in left_out}
    return {**schema, "properties": properties}


def _shapes(shape: JsonObject, path: str) -> Iterator[tuple[str, JsonObject]]:
    yield path, shape
    for name, inner in shape.get("properties", {}).items():
        yield from _shapes(inner, f"{path}.{name}")
    for inner in (*shape.get("anyOf", ()), shape.get("items"), shape.get("additionalProperties")):
        if isinstance(inner, dict):
            yield from _shapes(inner, path)


def _same(sent: Any, parsed: Any) -> bool:
    """Whether the model kept every value that was sent. It may add defaults and leave out nulls."""
    if isinstance(sent, dict):
        return all(_same(value, parsed.get(key)) for key, value in sent.items())
    if isinstance(sent, list):
        return len(sent) == len(parsed) and all(map(_same, sent, parsed))
    return bool(sent == parsed or (isinstance(parsed, float) and float(sent) == parsed))
