"""From the shapes in a spec to the JSON Schemas that clients are given."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from toolrig_codegen.documents import Steps
from toolrig_codegen.model import NamedType, Pack, Shape, Tool

UNIONS = ("anyOf", "oneOf")
# Keys that mean something to toolrig alone.
_OUR_KEYS = ("aliases", "text", "sensitive", "sub_agents", "lean", "deprecated_values")
# Types that contain each other could otherwise unfold in every order.
_MOST_NESTED_RECURSIVE_TYPES = 3
_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}


def children(shape: Shape) -> Iterator[tuple[Steps, Shape]]:
    for name, inner in shape.get("properties", {}).items():
        yield ("properties", name), inner
    for key in UNIONS:
        for index, inner in enumerate(shape.get(key, ())):
            yield (key, index), inner
    for key in ("items", "additionalProperties", "propertyNames"):
        if isinstance(shape.get(key), dict):
            yield (key,), shape[key]


def options(shape: Shape) -> list[Shape]:
    """The options of a union, or none."""
    return [option for key in UNIONS for option in shape.get(key, ())]


def values(shape: Shape) -> list[Any]:
    """The only values that a `const` or an `enum` allows, or none."""
    return [shape["const"]] if "const" in shape else shape.get("enum", [])


def types(shape: Shape) -> list[str]:
    """The types that a shape names, or else that its values have."""
    declared = shape.get("type")
    if declared is None:
        return list(dict.fromkeys(_JSON_TYPES[type(value)] for value in values(shape)))
    return [declared] if isinstance(declared, str) else declared


def discriminator(shape: Shape) -> str | None:
    declared: str | dict[str, str] | None = shape.get("discriminator")
    return declared["propertyName"] if isinstance(declared, dict) else declared


def walk(shape: Shape, steps: Steps = ()) -> Iterator[tuple[Steps, Shape]]:
    yield steps, shape
    for inner_steps, inner in children(shape):
        yield from walk(inner, (*steps, *inner_steps))


def map_children(shape: Shape, change: Callable[[Steps, Shape], Shape]) -> Shape:
    """A copy of the shape with each shape directly inside it changed."""
    copy = {key: value.copy() if key in ("properties", *UNIONS) else value for key, value in shape.items()}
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


def deprecation(advice: bool | str, subject: str = "") -> str:
    """The sentence that a model and a reader are shown."""
    start = f"{subject} is deprecated" if subject else "Deprecated"
    return f"{start}: {advice.strip()}" if isinstance(advice, str) else f"{start}."


def deprecation_notices(shape: Shape) -> list[str]:
    marks = {"": shape.get("deprecated")}
    marks |= {f"`{value}`": advice for value, advice in shape.get("deprecated_values", {}).items()}
    return [deprecation(advice, subject) for subject, advice in marks.items() if advice]


def close(shape: Shape) -> Shape:
    """Plain JSON Schema: without our own keys, and with objects closed."""
    plain = {key: value for key, value in shape.items() if key not in _OUR_KEYS}
    if notices := deprecation_notices(shape):
        plain["description"] = " ".join([shape.get("description", ""), *notices]).strip()
    if "deprecated" in plain:
        plain["deprecated"] = bool(plain["deprecated"])
    if "properties" in plain:
        plain = {"type": "object", **plain}
        plain.setdefault("additionalProperties", False)
    return plain


def inline(pack: Pack, shape: Shape, inside: tuple[str, ...] = ()) -> Shape:
    """The shape with each `$ref` written out. Where a type recurs, only its name and its JSON types remain."""
    name = shape.get("$ref")
    if name is None:
        return close(map_children(shape, lambda _, inner: inline(pack, inner, inside)))
    if name not in pack.recursive_types:
        return inline(pack, follow(pack, shape), inside)
    if name not in inside and len(inside) < _MOST_NESTED_RECURSIVE_TYPES:
        return inline(pack, {"title": name, **follow(pack, shape)}, (*inside, name))
    description = dereference(pack, shape).get("description", f"Another {name}.")
    return {**_outline(pack, shape), "title": name, "description": description}


def unfold(pack: Pack, shape: Shape, inside: tuple[str, ...] = ()) -> Shape:
    """Like `inline`, but with our own keys kept. Where a type recurs, nothing is said of it."""
    name = shape.get("$ref")
    if name is None:
        return map_children(shape, lambda _, inner: unfold(pack, inner, inside))
    if name not in pack.recursive_types:
        return unfold(pack, follow(pack, shape), inside)
    if name in inside or len(inside) >= _MOST_NESTED_RECURSIVE_TYPES:
        return {}
    return unfold(pack, follow(pack, shape), (*inside, name))


def _outline(pack: Pack, shape: Shape) -> Shape:
    """A shape that takes all that this one does, and has nothing inside it."""
    shape = close(dereference(pack, shape))
    if not options(shape):
        kinds = {"type": shape["type"]} if "type" in shape else {}
        return {**kinds, "items": {}} if "array" in types(shape) else kinds
    outlines: list[Shape] = []
    for option in options(shape):
        if (outline := _outline(pack, option)) not in outlines:
            outlines.append(outline)
    return outlines[0] if len(outlines) == 1 else {"anyOf": outlines}


def published(shape: Shape) -> Shape:
    """An inlined shape in the forms that every client accepts. It may take more than the shape does, never less."""
    plain = map_children(shape, lambda _, inner: published(inner))
    if "oneOf" in plain:
        plain["anyOf"] = plain.pop("oneOf")
    if "const" in plain:
        plain["enum"] = [plain.pop("const")]
    if "type" not in plain and len(types(plain)) == 1:
        plain = {"type": types(plain)[0], **plain}
    return {key: value for key, value in plain.items() if key not in ("discriminator", "propertyNames")}


def spare_parameters(tool: Tool) -> list[str]:
    """The tool's own parameters that the lean tool list leaves out."""
    return [name for name, shape in tool.input["properties"].items() if not shape.get("lean", True)]


def mixin_parameters(pack: Pack, tool: Tool) -> dict[str, Shape]:
    return {name: shape for mixin in tool.mixins for name, shape in pack.mixins[mixin]["properties"].items()}


def parameters(pack: Pack, tool: Tool) -> Shape:
    """The tool's own parameters, then its mixins'."""
    parts = [tool.input, *(pack.mixins[mixin] for mixin in tool.mixins)]
    required = [name for part in parts for name in part.get("required", ())]
    properties = {name: shape for part in parts for name, shape in part["properties"].items()}
    joined: Shape = {"type": "object", "properties": properties}
    if required:
        joined["required"] = required
    if "additionalProperties" in tool.input:
        joined["additionalProperties"] = tool.input["additionalProperties"]
    return joined


def input_schema(pack: Pack, tool: Tool) -> Shape:
    return published(inline(pack, parameters(pack, tool)))


def result_schema(pack: Pack, tool: Tool) -> Shape | None:
    """What every result of the tool fits, failures included. None for a text or content result."""
    if tool.output is None:
        return None
    output = _open(published(inline(pack, tool.output)))
    envelope = pack.types["Envelope"].shape["properties"]
    outcome = {name: envelope[name] for name in ("ok", "message")}
    if tool.result == "flat":
        return {"type": "object", "properties": {**outcome, **output["properties"]}, "required": [*outcome]}
    forms = [*output.get("anyOf", [output]), _open(inline(pack, {"$ref": "Failure"}))]
    data = {**envelope["data"], "anyOf": forms}
    return {"type": "object", "properties": {**outcome, "data": data}, "required": [*outcome, "data"]}


def _open(shape: Shape) -> Shape:
    """Results may gain keys, and a client that kept an older schema must still take them."""
    opened = map_children(shape, lambda _, inner: _open(inner))
    return {key: value for key, value in opened.items() if key != "additionalProperties" or isinstance(value, dict)}


def sensitive_paths(
    pack: Pack, shape: Shape, path: tuple[str, ...] = (), inside: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], bool | str]]:
    """Property names that lead to each `sensitive` value, and how it is marked. Arrays on the way add no step."""
    if mark := dereference(pack, shape).get("sensitive"):
        yield path, mark
    elif "$ref" not in shape:
        for steps, inner in children(shape):
            if steps[0] != "properties":
                yield from sensitive_paths(pack, inner, path, inside)
                continue
            # A call that is refused early is logged under the names that its caller used.
            for name in (str(steps[1]), *inner.get("aliases", ())):
                yield from sensitive_paths(pack, inner, (*path, name), inside)
    elif shape["$ref"] not in pack.recursive_types:
        yield from sensitive_paths(pack, follow(pack, shape), path, inside)
    elif shape["$ref"] not in inside and len(inside) < _MOST_NESTED_RECURSIVE_TYPES:
        yield from sensitive_paths(pack, follow(pack, shape), path, (*inside, shape["$ref"]))
    else:
        # No list of paths reaches every depth, so all of a nested value is hidden if any part would be.
        parts = (pack.types[name].shape for name in reachable_types(pack.types, shape))
        marks = {inner["sensitive"] for part in parts for _, inner in walk(part) if inner.get("sensitive")}
        if marks:
            yield path, "log" if marks == {"log"} else True


def reachable_types(named: Mapping[str, NamedType], shape: Shape) -> set[str]:
    """The types that a shape uses, directly or through others."""
    found: set[str] = set()
    waiting = list(references(shape))
    while waiting:
        name = waiting.pop()
        if name in named and name not in found:
            found.add(name)
            waiting.extend(references(named[name].shape))
    return found
