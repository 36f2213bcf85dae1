"""Which tools have no handler yet, found by reading the handlers' source and never by importing it."""

import ast
from collections.abc import Iterator
from pathlib import Path

from toolrig_codegen.model import Pack, Tool
from toolrig_codegen.project import Project
from toolrig_codegen.python_names import input_class, output_annotation


def missing_handlers(project: Project, pack: Pack) -> Iterator[str]:
    """For each such tool, the cause, the file and the signature to write."""
    for group in pack.groups:
        package = project.root / project.handlers / group.name
        file = package / "__init__.py" if package.is_dir() else package.with_suffix(".py")
        try:
            defined = _top_level_names(file)
        except SyntaxError as error:
            yield f"{project.show(file)}:{error.lineno}: Python cannot read these handlers: {error.msg}"
            continue
        for tool in group.operations:
            statement = defined.get(tool.function)
            if statement is None:
                yield (
                    f"{tool.name} has no handler. In {project.show(file)}, with types from "
                    f"{project.generated.name}.models.{group.name}, write:\n    {signature(pack, tool)}"
                )
            elif isinstance(statement, ast.FunctionDef):
                yield (
                    f"{project.show(file)}:{statement.lineno}: {tool.function} is a plain `def`, "
                    f"but a handler must be an `async def`:\n    {signature(pack, tool)}"
                )


def signature(pack: Pack, tool: Tool) -> str:
    return f"async def {tool.function}(call: Call, args: {input_class(tool)}) -> {output_annotation(pack, tool).code}:"


def _top_level_names(file: Path) -> dict[str, ast.stmt]:
    try:
        module = ast.parse(file.read_bytes())
    except FileNotFoundError:
        return {}
    names: dict[str, ast.stmt] = {}
    # A package that loads its handlers lazily names them under `if TYPE_CHECKING`.
    conditional = [inner for outer in module.body if isinstance(outer, ast.If) for inner in outer.body]
    for statement in [*module.body, *conditional]:
        if isinstance(statement, ast.AsyncFunctionDef | ast.FunctionDef):
            names[statement.name] = statement
        elif isinstance(statement, ast.ImportFrom):
            names |= {alias.asname or alias.name: statement for alias in statement.names}
        elif isinstance(statement, ast.Assign):
            names |= {target.id: statement for target in statement.targets if isinstance(target, ast.Name)}
    return names
