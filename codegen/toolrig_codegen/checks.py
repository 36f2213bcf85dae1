"""What the meta-schema cannot see: names that lead nowhere, and values that break their own schema."""

import json
import keyword
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePath
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from toolrig.base.errors import did_you_mean
from toolrig.base.formats import format_checker
from toolrig.core.events import CallEnded, FilesChanged
from toolrig.settings import Settings
from toolrig_codegen import shapes
from toolrig_codegen.documents import Document, Steps
from toolrig_codegen.loading import SpecFiles
from toolrig_codegen.model import COMMON, SECTIONS, Example, Group, Pack, Shape, Tool
from toolrig_codegen.offer_checks import name_clashes, offer_problems
from toolrig_codegen.problems import Problem
from toolrig_codegen.python_names import RESERVED_TYPES, is_reserved
from toolrig_codegen.whole_schemas import tag_of, whole_schema

_PUBLIC_EVENTS = {CallEnded.__name__, FilesChanged.__name__}
_PLAIN_NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")


def check_names(pack: Pack, files: SpecFiles) -> Iterator[Problem]:
    documents = [*files.common, *files.groups]
    for section in (*SECTIONS, "types", "errors", "settings", "mixins"):
        yield from _defined_twice(documents, section)
    for document in documents:
        for steps, shape in all_shapes(document):
            if "$ref" in shape and shape["$ref"] not in pack.types:
                yield _unknown(document, (*steps, "$ref"), "type", shape["$ref"], pack.types)
            # An option may require a property that the shape around it defines.
            if "properties" in shape or steps[-2] not in shapes.UNIONS:
                yield from _all_known(document, (*steps, "required"), "property", shape.get("properties", {}))
            if "anyOf" in shape and "oneOf" in shape:
                yield Problem(document.place((*steps, "oneOf")), "a shape takes `anyOf` or `oneOf`, not both")
    for document, group in zip(files.groups, pack.groups, strict=True):
        yield from _group_names(pack, document, group)
    for name in pack.types.keys() & RESERVED_TYPES:
        yield Problem(pack.types[name].place, f"`{name}` is reserved; choose another type name")
    yield from _cycles(pack)
    yield from name_clashes(pack)


def check_values(pack: Pack, files: SpecFiles) -> Iterator[Problem]:
    for document in (*files.common, *files.groups):
        for steps, shape in all_shapes(document):
            yield from _shape_values(pack, document, steps, shape)
    tools = {tool.name: tool for tool in pack.tools()}
    for document, group in zip(files.groups, pack.groups, strict=True):
        for tool in group.operations:
            yield from _tool_values(pack, document, tool)
            yield from offer_problems(pack, document, tool)
            for index, example in enumerate(tool.examples):
                steps = (*tool.steps, "examples", index)
                yield from _example_values(pack, document, steps, tool, example)
                for number, call in enumerate(example.given.get("calls", ())):
                    if call["tool"] in tools:
                        where = (*steps, "given", "calls", number, "input")
                        yield from _input_fits(pack, document, where, tools[call["tool"]], call.get("input", {}))


def all_shapes(document: Document) -> Iterator[tuple[Steps, Shape]]:
    for section in ("types", "settings", "mixins"):
        for name, shape in document.data.get(section, {}).items():
            yield from shapes.walk(shape, (section, name))
    for section in SECTIONS:
        for name, tool in document.data.get(section, {}).items():
            for side in ("input", "output"):
                yield from shapes.walk(tool.get(side, {"properties": {}}), (section, name, side))


def _unknown(document: Document, steps: Steps, kind: str, name: str, known: Iterable[str]) -> Problem:
    return Problem(document.place(steps), f"unknown {kind} `{name}`.{did_you_mean(name, known)}")


def _all_known(document: Document, steps: Steps, kind: str, known: Collection[str]) -> Iterator[Problem]:
    """Check the list of names at `steps`, if the spec has one there."""
    names: Any = document.data
    for step in steps:
        names = names[step] if isinstance(step, int) else names.get(step, {})
    for index, name in enumerate(names):
        if name not in known:
            yield _unknown(document, (*steps, index), kind, name, known)


def _defined_twice(documents: Iterable[Document], section: str) -> Iterator[Problem]:
    first = dict.fromkeys(Settings.model_fields if section == "settings" else (), "the runtime")
    for document in documents:
        for name in document.data.get(section, {}):
            place = document.place((section, name))
            if first.setdefault(name, str(place)) != str(place):
                yield Problem(place, f"`{name}` is already defined in {first[name]}")


def _group_names(pack: Pack, document: Document, group: Group) -> Iterator[Problem]:
    if group.name != PurePath(document.name).stem:
        yield Problem(group.place, f"the group `{group.name}` must be in a file named {group.name}.yaml")
    if group.name in (COMMON, "index", "settings") or keyword.iskeyword(group.name):
        yield Problem(group.place, f"`{group.name}` is reserved; choose another group name")
    for index in range(len(group.guide)):
        yield from _all_known(document, ("guide", index, "use"), "tool", [tool.name for tool in pack.operations()])
    for kind, declared in group.hooks.items():
        for target in declared.values() if isinstance(declared, dict) else [declared]:
            if any(not name.isidentifier() or keyword.iskeyword(name) for name in target.replace(":", ".").split(".")):
                yield Problem(document.place(("hooks", kind)), f"Python cannot import `{target}`")
    # A pack may have events of its own, so only a near miss of a public one is surely a slip.
    for event in group.hooks.get("events", {}).keys() - _PUBLIC_EVENTS:
        if hint := did_you_mean(event, _PUBLIC_EVENTS, cutoff=0.85):
            yield Problem(document.place(("hooks", "events", event)), f"unknown event `{event}`.{hint}")
    for tool in group.operations:
        here = tool.steps
        beside_core = tool.kind == "tool" and not pack.standalone
        if is_reserved(tool.function) or (beside_core and is_reserved(tool.name)):
            yield Problem(tool.place, f"`{tool.name}` cannot name a Python function; choose another tool name")
        if beside_core and not _PLAIN_NAME.fullmatch(tool.name):
            cause = (
                f"the name `{tool.name}` does not match {_PLAIN_NAME.pattern}; only a standalone server's may differ"
            )
            yield Problem(tool.place, cause)
        yield from _all_known(document, (*here, "mixins"), "mixin", pack.mixins)
        yield from _all_known(document, (*here, "errors"), "error code", pack.errors)
        yield from _all_known(document, (*here, "scopes"), "scope", pack.scopes)
        for value in tool.policy_cases:
            case = (*here, "cases", str(tool.policy_parameter), value, "scopes")
            yield from _all_known(document, case, "scope", pack.scopes)
        replaced = [("in_plan_mode", name) for name in tool.in_plan_mode]
        replaced += [("preview", name) for name in tool.preview.get("lines", ())]
        deciding = tool.policy_parameter and tool.policy_parameter.partition(".")[0]
        for key, parameter in (("cases", deciding), ("command", tool.command_parameter), *replaced):
            if parameter is not None and parameter not in tool.input["properties"]:
                yield _unknown(document, (*here, key), "parameter", parameter, tool.input["properties"])


def _cycles(pack: Pack) -> Iterator[Problem]:
    uses = {name: set(_stands_for(named.shape)) & pack.types.keys() for name, named in pack.types.items()}
    imports: dict[str, set[str]] = {}
    for owner, shape in (
        *((named.owner, named.shape) for named in pack.types.values()),
        *((tool.group, side) for tool in pack.operations() for side in (tool.input, tool.output or {})),
    ):
        others = {pack.types[name].owner for name in shapes.references(shape) if name in pack.types}
        imports.setdefault(owner, set()).update(others - {owner})
    places = {name: named.place for name, named in pack.types.items()} | {g.name: g.place for g in pack.groups}
    for graph, cause in (
        (uses, "a type can contain itself only inside an object or an array"),
        (imports, "these files use each other's types; move the shared ones to common.yaml"),
    ):
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            cycle = error.args[1]
            yield Problem(next(places[name] for name in cycle if name in places), f"{' -> '.join(cycle)}: {cause}")


def _stands_for(shape: Shape) -> Iterator[str]:
    """The types that a value of this shape may itself be, as opposed to those that it may hold."""
    if "$ref" in shape:
        yield shape["$ref"]
    for option in shapes.options(shape):
        yield from _stands_for(option)


def _shape_values(pack: Pack, document: Document, steps: Steps, shape: Shape) -> Iterator[Problem]:
    if "discriminator" in shape and not tag_of(pack, shape):
        cause = f"each option of `oneOf` must require `{shapes.discriminator(shape)}`, with a `const` of its own"
        yield Problem(document.place((*steps, "discriminator")), cause)
    if "deprecated_values" in shape:
        allowed = shapes.values(shapes.dereference(pack, shape))
        known = [value if isinstance(value, str) else json.dumps(value) for value in allowed]
        for value in shape["deprecated_values"].keys() - set(known):
            yield _unknown(document, (*steps, "deprecated_values", value), "enum value", value, known)
    given = [("default", "the default", shape["default"])] if "default" in shape else []
    given += [("enum", "an enum value", value) for value in shape.get("enum", ())]
    given += [("const", "the constant", shape["const"])] if "const" in shape else []
    given += [("examples", "an example", value) for value in shape.get("examples", ())]
    if not given:
        return
    validator = Draft202012Validator(whole_schema(pack, shape), format_checker=format_checker())
    for key, what, value in given:
        if error := best_match(validator.iter_errors(value)):
            yield Problem(document.place((*steps, key)), f"{what} does not fit: {error.message}")


def _tool_values(pack: Pack, document: Document, tool: Tool) -> Iterator[Problem]:
    here = tool.steps
    if (tool.output is None) != (tool.result in ("text", "content")):
        needs = "needs an" if tool.output is None else "takes no"
        yield Problem(tool.place, f"a tool whose result is `{tool.result}` {needs} `output`")
    elif tool.output is not None and tool.result == "flat" and "properties" not in shapes.inline(pack, tool.output):
        yield Problem(document.place((*here, "output")), "a flat result must be an object with `properties`")
    elif tool.output is not None and tool.result == "flat":
        for name in shapes.inline(pack, tool.output)["properties"].keys() & {"ok", "message"}:
            yield Problem(document.place((*here, "output", "properties", name)), f"a flat result has its own `{name}`")
    for name in shapes.mixin_parameters(pack, tool).keys() & tool.input["properties"].keys():
        yield Problem(document.place((*here, "input", "properties", name)), f"a mixin already adds `{name}`")
    added = Counter(name for mixin in set(tool.mixins) for name in pack.mixins[mixin]["properties"])
    for name in (name for name, count in added.items() if count > 1):
        yield Problem(document.place((*here, "mixins")), f"two mixins add `{name}`; keep one")
    parameters = shapes.inline(pack, tool.input)["properties"]
    for name, value in tool.in_plan_mode.items():
        if error := best_match(Draft202012Validator(parameters[name]).iter_errors(value)):
            yield Problem(document.place((*here, "in_plan_mode", name)), f"`{name}` does not fit: {error.message}")
    if tool.policy_parameter is not None:
        name, _, key = tool.policy_parameter.partition(".")
        deciding = parameters[name]
        if key:
            deciding = deciding.get("items", {}).get("properties", {}).get(key, {})
        if key and len(tool.policy_cases) > 1:
            yield Problem(document.place((*here, "cases")), "a list can hold several values at once; keep one case")
        values = [str(value) for value in deciding.get("enum", ())]
        for value in tool.policy_cases.keys() - set(values):
            yield _unknown(document, (*here, "cases", tool.policy_parameter, value), "enum value", value, values)


def _example_values(pack: Pack, document: Document, steps: Steps, tool: Tool, example: Example) -> Iterator[Problem]:
    yield from _input_fits(pack, document, (*steps, "input"), tool, example.input)
    if example.error is not None:
        known = [*tool.errors, *pack.every_tool_errors]
        if example.error not in known:
            yield _unknown(document, (*steps, "error"), f"error code of {tool.name},", example.error, known)
    elif example.expect is None:
        yield Problem(example.place, "an example needs `expect` or `error`")
    elif tool.output is not None:
        expected = _partial(shapes.published(shapes.inline(pack, tool.output)))
        yield from _fits(document, (*steps, "expect"), expected, example.expect)


def _input_fits(pack: Pack, document: Document, steps: Steps, tool: Tool, value: Any) -> Iterator[Problem]:
    schema = whole_schema(pack, {**shapes.parameters(pack, tool), "required": tool.input.get("required", [])})
    return _fits(document, steps, schema, value)


def _fits(document: Document, steps: Steps, schema: Shape, value: Any) -> Iterator[Problem]:
    for found in Draft202012Validator(schema, format_checker=format_checker()).iter_errors(value):
        error = best_match([found])
        if not _is_filled_in_later(error):
            place = document.place((*steps, *error.absolute_path))
            yield Problem(place, f"the example's `{steps[-1]}` breaks its schema: {error.message}")


def _is_filled_in_later(error: ValidationError) -> bool:
    return isinstance(error.instance, str) and error.instance.startswith("${")


def _partial(shape: Shape) -> Shape:
    """`expect` names only the keys that matter."""
    loose = shapes.map_children(shape, lambda _, inner: _partial(inner))
    return {
        key: value
        for key, value in loose.items()
        if key not in ("required", "pattern", "format", "minProperties", "uniqueItems")
    }
