"""The tools reference: an index with the selection guide, and a page per group."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from toolrig_codegen import shapes
from toolrig_codegen.i18n.prose import PHRASES
from toolrig_codegen.model import Pack, Shape
from toolrig_codegen.project import Project
from toolrig_codegen.rendering import Files, render
from toolrig_codegen.text_examples import example_text

_LIMITS = (
    *("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "minProperties", "pattern"),
)


@dataclass(frozen=True, slots=True)
class Row:
    name: str
    type: str
    required: bool
    default: str | None
    limits: str
    description: str


def emit_reference(project: Project, pack: Pack) -> Files:
    return {project.reference / name: text for name, text in reference_pages(pack, PHRASES).items()}


def reference_pages(pack: Pack, words: Mapping[str, str]) -> dict[str, str]:
    values = {
        "pack": pack,
        "words": words,
        "group_of": {tool.name: tool.group for tool in pack.operations()},
        "profiles": lambda tool: [profile.name for profile in pack.profiles if tool.name in profile.tools],
        "parameters": lambda tool: list(rows(shapes.inline(pack, shapes.parameters(pack, tool)))),
        "results": lambda tool: list({row.name: row for row in rows(shapes.inline(pack, tool.output))}.values()),
        "settings": lambda group: list(rows(shapes.inline(pack, {"properties": dict(group.settings)}))),
        "json": _json,
        "as_text": lambda tool, example: example_text(pack, tool, example),
        "deprecation": shapes.deprecation,
    }
    pages = {f"{group.name}.md": render("group.md", group=group, **values) for group in pack.groups}
    return {"index.md": render("index.md", **values), **pages}


def rows(shape: Shape, prefix: str = "") -> Iterator[Row]:
    """One row per property: nested ones as `edits[].old`, and those of a union as `change(kind=close).reason`."""
    for steps, inner in shapes.children(shape):
        if steps[0] in shapes.UNIONS:
            label = _option_label(shape, int(steps[1]))
            # The forms of a whole result mostly share their keys, so only a tag sets them apart.
            yield from rows(inner, prefix + label if prefix or "=" in label else "")
        elif steps[0] == "items":
            yield from rows(inner, prefix + "[]")
        elif steps[0] == "additionalProperties":
            yield from rows(inner, prefix + ".*")
        elif steps[0] == "properties":
            name = f"{prefix}.{steps[1]}".removeprefix(".")
            yield Row(
                name=name,
                type=_type_name(inner),
                required=steps[1] in shape.get("required", ()),
                default=_json(inner["default"]) if "default" in inner else None,
                limits=", ".join(_limits(inner)),
                description=inner.get("description", ""),
            )
            yield from rows(inner, name)


def _limits(shape: Shape) -> Iterator[str]:
    yield from (f"{key} {shape[key]}" for key in _LIMITS if key in shape)
    if shape.get("uniqueItems"):
        yield "uniqueItems"
    if "propertyNames" in shape:
        yield from (f"propertyNames {limit}" for limit in _limits(shape["propertyNames"]))
    if "examples" in shape:
        yield f"examples {_json(shape['examples'])}"


def _option_label(union: Shape, index: int) -> str:
    """Tells one object of a union from the others: by its tag, or else by its number."""
    options = shapes.options(union)
    if "properties" not in options[index] or sum("properties" in option for option in options) < 2:
        return ""
    for name, member in options[index]["properties"].items():
        if shapes.discriminator(union) in (name, None) and len(shapes.values(member)) == 1:
            return f"({name}={shapes.values(member)[0]})"
    return f"({index + 1})"


def _type_name(shape: Shape) -> str:
    if values := shapes.values(shape):
        return " | ".join(map(_json, values))
    if options := shapes.options(shape):
        names = [_type_name(option) + _option_label(shape, index) for index, option in enumerate(options)]
        return " | ".join(dict.fromkeys(names))
    return " | ".join(_kind_name(kind, shape) for kind in shapes.types(shape) or ["any"])


def _kind_name(kind: str, shape: Shape) -> str:
    if kind == "array":
        return f"array[{_type_name(shape.get('items', {}))}]"
    if kind == "object" and "properties" not in shape and isinstance(shape.get("additionalProperties"), dict):
        keys = _type_name({"type": "string", **shape.get("propertyNames", {})})
        return f"map[{keys}, {_type_name(shape['additionalProperties'])}]"
    if kind == "object":
        return str(shape.get("title", kind))
    if kind != "null" and "format" in shape:
        return f"{kind} ({shape['format']})"
    return kind


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
