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

_LIMITS = ("minimum", "exclusiveMinimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "pattern")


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
        "group_of": {tool.name: tool.group for tool in pack.tools()},
        "profiles": lambda tool: [profile.name for profile in pack.profiles if tool.name in profile.tools],
        "parameters": lambda tool: list(rows(shapes.input_schema(pack, tool))),
        "results": lambda tool: list({row.name: row for row in rows(shapes.inline(pack, tool.output))}.values()),
        "settings": lambda group: list(rows(shapes.inline(pack, {"properties": dict(group.settings)}))),
        "json": _json,
    }
    pages = {f"{group.name}.md": render("group.md", group=group, **values) for group in pack.groups}
    return {"index.md": render("index.md", **values), **pages}


def rows(shape: Shape, prefix: str = "") -> Iterator[Row]:
    """One row per property, nested ones as `edits[].old`."""
    for steps, inner in shapes.children(shape):
        if steps[0] != "properties":
            yield from rows(inner, prefix + {"anyOf": "", "items": "[]"}.get(str(steps[0]), ".*"))
            continue
        name = f"{prefix}.{steps[1]}".removeprefix(".")
        yield Row(
            name=name,
            type=_type_name(inner),
            required=steps[1] in shape.get("required", ()),
            default=_json(inner["default"]) if "default" in inner else None,
            limits=", ".join(f"{key} {inner[key]}" for key in _LIMITS if key in inner),
            description=inner.get("description", ""),
        )
        yield from rows(inner, name)


def _type_name(shape: Shape) -> str:
    if "enum" in shape:
        return " | ".join(map(_json, shape["enum"]))
    if "anyOf" in shape:
        return " | ".join(dict.fromkeys(map(_type_name, shape["anyOf"])))
    declared = shape.get("type", "any")
    kinds = [declared] if isinstance(declared, str) else declared
    return " | ".join(f"array[{_type_name(shape.get('items', {}))}]" if kind == "array" else kind for kind in kinds)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
