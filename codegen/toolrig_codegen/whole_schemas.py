"""The schemas that the server checks values with. Clients never see them, so they may use all of JSON Schema."""

from collections.abc import Sequence

from toolrig_codegen import shapes
from toolrig_codegen.model import Pack, Shape

_PROSE = ("description", "title", "examples", "deprecated", "default", "discriminator")


def whole_schema(pack: Pack, shape: Shape, *, is_result: bool = False) -> Shape:
    """Every rule of the shape, without its prose. A result may hold keys that its shape does not name."""

    def convert(shape: Shape) -> Shape:
        if shape.get("$ref") in pack.recursive_types:
            beside = {key: value for key, value in shape.items() if key != "$ref"}
            return _with_rules_beside(pack, shape, convert(beside))
        if "$ref" in shape:
            return convert(shapes.follow(pack, shape))
        rules = shapes.close(shapes.map_children(shape, lambda _, inner: convert(inner)))
        rules = {key: value for key, value in rules.items() if key not in _PROSE}
        if "const" in rules:
            rules["enum"] = [rules.pop("const")]
        if tag := tag_of(pack, shape):
            return _chosen_by_tag(pack, shape, rules, tag)
        if is_result and "oneOf" in rules:
            rules["anyOf"] = rules.pop("oneOf")
        if is_result and rules.get("additionalProperties") is False:
            del rules["additionalProperties"]
        return rules

    recursive = sorted(shapes.reachable_types(pack.types, shape) & pack.recursive_types)
    if not recursive:
        return convert(shape)
    return {**convert(shape), "$defs": {name: convert(pack.types[name].shape) for name in recursive}}


def says_more_than_published(pack: Pack, shape: Shape) -> bool:
    """Whether the published schema would let more through, or explain a fault worse."""
    used = shapes.reachable_types(pack.types, shape)
    if used & pack.recursive_types:
        return True
    parts = [inner for _, inner in shapes.walk(shapes.inline(pack, shape))]
    return any("oneOf" in part or "propertyNames" in part or tag_of(pack, part) for part in parts)


def tag_of(pack: Pack, union: Shape) -> str | None:
    """The property that tells a union's options apart: each requires it, and gives it values of its own."""
    options = [shapes.dereference(pack, option) for option in shapes.options(union)]
    if not options or any(option.get("type", "object") != "object" for option in options):
        return None
    declared = shapes.discriminator(union)
    for name in [declared] if declared else options[0].get("required", ()):
        each = [tag_values(pack, option, name) for option in options]
        together = [value for values in each for value in values]
        if all(each) and len(set(together)) == len(together):
            return name
    return None


def tag_values(pack: Pack, option: Shape, tag: str) -> Sequence[object]:
    option = shapes.dereference(pack, option)
    if tag not in option.get("required", ()):
        return []
    return shapes.values(shapes.dereference(pack, option.get("properties", {}).get(tag, {})))


def _chosen_by_tag(pack: Pack, union: Shape, rules: Shape, tag: str) -> Shape:
    """Only the option that the tag names is tried. Errors then speak of that one, and nesting costs no more."""
    each = [list(tag_values(pack, option, tag)) for option in shapes.options(union)]
    known = {"enum": [value for values in each for value in values]}
    steps: list[Shape] = [{"type": "object", "required": [tag], "properties": {tag: known}}]
    for values, option in zip(each, shapes.options(rules), strict=True):
        chosen = {"type": "object", "required": [tag], "properties": {tag: {"enum": values}}}
        steps.append({"if": chosen, "then": option})
    return {**{key: value for key, value in rules.items() if key not in shapes.UNIONS}, "allOf": steps}


def _with_rules_beside(pack: Pack, shape: Shape, beside: Shape) -> Shape:
    """A recursive type where it is used. The usual rule beside it is `type: [object, "null"]`."""
    reference = {"$ref": f"#/$defs/{shape['$ref']}"}
    own = shapes.types(shapes.close(shapes.dereference(pack, {"$ref": shape["$ref"]}))) or ["object"]
    others = [{"type": kind} for kind in shapes.types(beside) if kind not in own]
    if others:
        return {**beside, "anyOf": [reference, *others]}
    return {**beside, **reference}
