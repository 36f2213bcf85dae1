"""Typed stubs: how a worker's link, or another handler, calls a tool."""

from toolrig_codegen.model import Pack
from toolrig_codegen.project import Project
from toolrig_codegen.python_names import input_class, output_annotation
from toolrig_codegen.rendering import NOTICE, Files, render


def emit_stubs(project: Project, pack: Pack) -> Files:
    folder = project.generated / "stubs"
    files = {folder / "__init__.py": f"# {NOTICE}\n"}
    for group in pack.groups:
        stubs = [(tool, input_class(tool), output_annotation(pack, tool)) for tool in group.operations]
        imports = {found for _, taken, given in stubs for found in ((group.name, taken), *given.classes)}
        files[folder / f"{group.name}.py"] = render(
            "stubs.py", package=project.generated.name, imports=sorted(imports), stubs=stubs
        )
    return files
