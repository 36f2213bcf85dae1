"""TypeScript declarations of the tools, for callers and for an MCP App."""

import json

from toolrig_codegen import shapes
from toolrig_codegen.model import Pack, Shape, Tool
from toolrig_codegen.project import Project
from toolrig_codegen.rendering import NOTICE, Files

_SCALARS = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"}
_INDENT = "  "


def emit_typescript(project: Project, pack: Pack) -> Files:
    named = [f"export type {name} = {_type(found.shape, '')};" for name, found in sorted(pack.types.items())]
    signatures = {tool.name: _signature(pack, tool) for tool in pack.tools()}
    tools = f"export interface Tools {_members({'properties': signatures, 'required': list(signatures)}, '')}"
    return {project.generated / "tools.d.ts": "\n\n".join([f"// {NOTICE}", *named, tools]) + "\n"}


def _signature(pack: Pack, tool: Tool) -> Shape:
    parameters = shapes.parameters(pack, tool)
    # A mixin's parameter may always be left out, though the schema lists it as required.
    parameters["required"] = tool.input.get("required", [])
    output = tool.output or ({"type": "string"} if tool.result == "text" else {})
    return {"type": "object", "properties": {"input": parameters, "output": output}, "required": ["input", "output"]}


def _type(shape: Shape, indent: str) -> str:
    if "$ref" in shape:
        return f"{shape['$ref']} | null" if "null" in shapes.types(shape) else str(shape["$ref"])
    if values := shapes.values(shape):
        return " | ".join(json.dumps(value) for value in values)
    if shapes.options(shape) and "properties" not in shape:
        return " | ".join(_type(option, indent) for option in shapes.options(shape))
    kinds = shape.get("type", "object" if "properties" in shape else "unknown")
    return " | ".join(_of_kind(kind, shape, indent) for kind in ([kinds] if isinstance(kinds, str) else kinds))


def _of_kind(kind: str, shape: Shape, indent: str) -> str:
    if kind == "array":
        return f"Array<{_type(shape.get('items', {}), indent)}>"
    if kind != "object":
        return _SCALARS.get(kind, "unknown")
    if "properties" in shape:
        return _members(shape, indent)
    values = shape.get("additionalProperties")
    if not isinstance(values, dict):
        return "Record<string, unknown>"
    # Unlike `Record`, this form lets a type contain itself.
    return f"{{ [key: string]: {_type(values, indent)} }}"


def _members(shape: Shape, indent: str) -> str:
    inner, required = indent + _INDENT, shape.get("required", ())
    lines = [
        f"{inner}{name if name.isidentifier() else json.dumps(name)}{'' if name in required else '?'}: "
        f"{_type(member, inner)};"
        for name, member in shape["properties"].items()
    ]
    if shape.get("additionalProperties", False) is not False:
        lines.append(f"{inner}[key: string]: unknown;")
    return "\n".join(["{", *lines, indent + "}"])
