"""From the shapes in a spec to the JSON Schemas that clients are given."""

from collections.abc import Callable, Iterator
from typing import Any

from toolrig_codegen.documents import Steps
from toolrig_codegen.model import Pack, Shape, Tool


def children(shape: Shape) -> Iterator[tuple[Steps, Shape]]:
    for name, inner in shape.get("properties", {}).items():
        yield ("properties", name), inner
    for index, inner in enumerate(shape.get("anyOf", ())):
        yield ("anyOf", index), inner
    for key in ("items", "additionalProperties"):
        if isinstance(shape.get(key), dict):
            yield (key,), shape[key]


def walk(shape: Shape, steps: Steps = ()) -> Iterator[tuple[Steps, Shape]]:
    yield steps, shape
    for inner_steps, inner in children(shape):
        yield from walk(inner, (*steps, *inner_steps))


def map_children(shape: Shape, change: Callable[[Steps, Shape], Shape]) -> Shape:
    """A copy of the shape with each shape directly inside it changed."""
    copy = {key: value.copy() if key in ("properties", "anyOf") else value for key, value in shape.items()}
    for steps, inner in children(shape):
        holder: Any = copy[str(steps[0])] if len(steps) == 2 else copy
        holder[steps[-1]] = change(steps, inner)
    return copy


def references(shape: Shape) -> Iterator[str]:
    return (inner["$ref"] for _, inner in walk(shape) if "$ref" in inner)


def follow(pack: Pack, shape: Shape) -> Shape:
    """A `$ref` replaced by its type, which may be another `$ref`. Keys beside it, such as a description, win."""
    beside = {key: value for key, value in shape.items() if key != "$ref"}
    return {**pack.types[shape["$ref"]].shape, **beside}


def dereference(pack: Pack, shape: Shape) -> Shape:
    return dereference(pack, follow(pack, shape)) if "$ref" in shape else shape


def close(shape: Shape) -> Shape:
    """Plain JSON Schema: without our own keys, and with objects closed."""
    plain = {key: value for key, value in shape.items() if key not in ("sensitive", "sub_agents")}
    if "properties" in plain:
        plain = {"type": "object", **plain}
        plain.setdefault("additionalProperties", False)
    return plain


def inline(pack: Pack, shape: Shape) -> Shape:
    return close(map_children(dereference(pack, shape), lambda _, inner: inline(pack, inner)))


def mixin_parameters(pack: Pack, tool: Tool) -> dict[str, Shape]:
    return {name: shape for mixin in tool.mixins for name, shape in pack.mixins[mixin]["properties"].items()}


def parameters(pack: Pack, tool: Tool) -> Shape:
    """The tool's own parameters, then its mixins'."""
    parts = [tool.input, *(pack.mixins[mixin] for mixin in tool.mixins)]
    required = [name for part in parts for name in part.get("required", ())]
    properties = {name: shape for part in parts for name, shape in part["properties"].items()}
    return {"type": "object", "properties": properties, **({"required": required} if required else {})}


def input_schema(pack: Pack, tool: Tool) -> Shape:
    return inline(pack, parameters(pack, tool))


def result_schema(pack: Pack, tool: Tool) -> Shape | None:
    """What every result of the tool fits, failures included. None for a text or content result."""
    if tool.output is None:
        return None
    output = _open(inline(pack, tool.output))
    envelope = pack.types["Envelope"].shape["properties"]
    outcome = {name: envelope[name] for name in ("ok", "message")}
    if tool.result == "flat":
        return {"type": "object", "properties": {**outcome, **output["properties"]}, "required": [*outcome]}
    options = [*output.get("anyOf", [output]), _open(inline(pack, {"$ref": "Failure"}))]
    data = {**envelope["data"], "anyOf": options}
    return {"type": "object", "properties": {**outcome, "data": data}, "required": [*outcome, "data"]}


def _open(shape: Shape) -> Shape:
    """Results may gain keys, and a client that kept an older schema must still take them."""
    opened = map_children(shape, lambda _, inner: _open(inner))
    return {key: value for key, value in opened.items() if key != "additionalProperties" or isinstance(value, dict)}


def sensitive_paths(
    pack: Pack, shape: Shape, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], bool | str]]:
    """Property names that lead to each `sensitive` value, and how it is marked. Arrays on the way add no step."""
    shape = dereference(pack, shape)
    if mark := shape.get("sensitive"):
        yield path, mark
        return
    for steps, inner in children(shape):
        yield from sensitive_paths(pack, inner, (*path, str(steps[1])) if steps[0] == "properties" else path)
