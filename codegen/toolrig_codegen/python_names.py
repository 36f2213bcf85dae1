"""The Python names of a spec's shapes."""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass

from toolrig_codegen import shapes
from toolrig_codegen.model import Pack, Shape, Tool

_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
# Names that the generated modules use themselves, so that a spec's own would hide them.
RESERVED_TYPES = frozenset(
    {"Annotated", "Any", "BaseModel", "ConfigDict", "Field", "JsonObject", "Literal", "Model", "RootModel", "Settings"}
    | {"StringConstraints", "Stub", "TypeAliasType", "False", "None", "True"}
)
RESERVED_TOOLS = frozenset({"bool", "dict", "float", "int", "list", "object", "str"})


def pascal(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split(r"[\W_]", name))


def function_name(name: str) -> str:
    """The Python function for any name that MCP allows: `API-getUser` gives `api_get_user`."""
    function = name
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)
        function = re.sub(r"[^a-z0-9]+", "_", words.lower()).strip("_")
    if not function[:1].isalpha():
        function = f"tool_{function}"
    return f"{function}_" if is_reserved(function) else function


def is_reserved(function: str) -> bool:
    return keyword.iskeyword(function) or function in RESERVED_TOOLS


def is_class(shape: Shape) -> bool:
    return "properties" in shape


def other_types(shape: Shape) -> list[str]:
    """What else a class's shape allows, such as the null of `type: [object, "null"]`."""
    return [kind for kind in shapes.types(shape) if kind != "object"]


def nested_name(parent: str, shape: Shape, steps: tuple[str | int, ...]) -> str:
    """The class name of an unnamed object inside `shape`, whose own name is `parent`."""
    if steps[0] == "properties":
        return parent + pascal(str(steps[1]))
    if steps[0] not in shapes.UNIONS:
        return parent + "Item"
    option = shape[str(steps[0])][steps[1]]
    tags = shapes.values(option.get("properties", {}).get(shapes.discriminator(shape), {}))
    return parent + (pascal(str(tags[0])) if tags else f"Option{int(steps[1]) + 1}")


def input_class(tool: Tool) -> str:
    return pascal(tool.function) + "Input"


def output_class(tool: Tool) -> str:
    return pascal(tool.function) + "Output"


@dataclass(frozen=True, slots=True)
class Annotation:
    code: str
    # Each class in it, with the models module that holds it.
    classes: tuple[tuple[str, str], ...] = ()


def output_annotation(pack: Pack, tool: Tool) -> Annotation:
    if tool.kind == "prompt":
        return Annotation("str | list[JsonObject]")
    if tool.binary:
        return Annotation("bytes")
    if tool.output is None:
        return Annotation("str" if tool.result == "text" else "list[JsonObject]")
    return _annotation(pack, tool.output, output_class(tool), tool.group)


def _annotation(pack: Pack, shape: Shape, name: str, module: str, inside: tuple[str, ...] = ()) -> Annotation:
    if "$ref" in shape:
        named = pack.types[shape["$ref"]]
        if named.name in inside:
            return Annotation("object")
        return _annotation(pack, shapes.follow(pack, shape), named.name, named.owner, (*inside, named.name))
    if is_class(shape):
        others = _plain_types({"type": other_types(shape)}, "object")
        return Annotation(" | ".join([name, *others]), ((module, name),))
    inner = [
        _annotation(pack, child, nested_name(name, shape, steps), module, inside)
        for steps, child in shapes.children(shape)
        if steps != ("propertyNames",)
    ]
    classes = tuple(found for annotation in inner for found in annotation.classes)
    if shapes.options(shape):
        return Annotation(" | ".join(dict.fromkeys(annotation.code for annotation in inner)), classes)
    return Annotation(" | ".join(_plain_types(shape, inner[0].code if inner else "object")), classes)


def plain_annotation(shape: Shape) -> str:
    """For an optional value, without any class."""
    return " | ".join(dict.fromkeys([*_plain_types(shape, "object"), "None"]))


def _plain_types(shape: Shape, item: str) -> Iterator[str]:
    declared = shape.get("type", "any")
    for kind in [declared] if isinstance(declared, str) else declared:
        yield {**_SCALARS, "array": f"list[{item}]", "object": f"dict[str, {item}]"}.get(kind, "object")
