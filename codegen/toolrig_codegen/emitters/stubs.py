"""Typed stubs, by which a handler calls another tool, and the client, by which a program outside does.

A group's part of the client is in its stubs' module, so that a new tool changes no further file.
"""

import keyword
from dataclasses import dataclass

from toolrig_codegen import shapes
from toolrig_codegen.model import Pack, Tool
from toolrig_codegen.project import Project
from toolrig_codegen.python_names import Annotation, input_class, output_annotation, pascal, plain_annotation
from toolrig_codegen.rendering import NOTICE, Files, render

# What a client has of its own, and the types that its methods' signatures use.
_TAKEN_IN_CLIENT = ("stdio", "http", "last_result", "bytes")


@dataclass(frozen=True, slots=True)
class _Stub:
    tool: Tool
    input: str
    output: Annotation
    method: str
    needs_arguments: bool
    # The annotation of each parameter that a mixin adds.
    mixed_in: dict[str, str]


def emit_stubs(project: Project, pack: Pack) -> Files:
    folder = project.generated / "stubs"
    package = project.generated.name
    parts = {group.name: f"{pascal(group.name)}Methods" for group in pack.groups}
    files = {
        folder / "__init__.py": f"# {NOTICE}\n",
        project.generated / "client.py": render("client.py", package=package, parts=parts, serve=_serve(project)),
    }
    for group in pack.groups:
        stubs = [_stub(pack, tool) for tool in group.operations]
        imports = {found for stub in stubs for found in ((group.name, stub.input), *stub.output.classes)}
        files[folder / f"{group.name}.py"] = render(
            "stubs.py", package=package, imports=sorted(imports), stubs=stubs, part=parts[group.name]
        )
    return files


def _stub(pack: Pack, tool: Tool) -> _Stub:
    mixed_in = {name: shapes.dereference(pack, shape) for name, shape in shapes.mixin_parameters(pack, tool).items()}
    return _Stub(
        tool=tool,
        input=input_class(tool),
        output=output_annotation(pack, tool),
        method=f"{tool.function}_" if tool.function in _TAKEN_IN_CLIENT else tool.function,
        needs_arguments=bool(tool.input.get("required")),
        mixed_in={name: plain_annotation(shape) for name, shape in mixed_in.items() if _is_free(name)},
    )


def _is_free(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name) and name not in ("self", "args", "stub", "form")


def _serve(project: Project) -> tuple[str, ...]:
    if project.standalone:
        return ("-P", "-m", project.generated.name, "serve")
    if project.is_core:
        return ("-P", "-m", "toolrig", "serve")
    return ("-P", "-m", "toolrig", "serve", "--pack", project.pack)
