"""The end of an import: write the group's spec and handlers, and generate."""

from collections.abc import Mapping

from toolrig.base.errors import ToolrigError
from toolrig.base.model import JsonObject
from toolrig_codegen import output
from toolrig_codegen.building import build_pack
from toolrig_codegen.handlers import signature
from toolrig_codegen.importing.draft import Draft
from toolrig_codegen.importing.files import spec_text
from toolrig_codegen.problems import SpecError
from toolrig_codegen.python_names import input_class, output_annotation
from toolrig_codegen.rendering import render


def save(draft: Draft, head: JsonObject, template: str, values: Mapping[str, object]) -> None:
    """`head` has the spec's title and whatever else goes before its types. `template` gives the handlers."""
    project = draft.project
    draft.drop_what_does_not_fit()
    spec = {"group": draft.group, **head, "scopes": draft.scopes, "types": draft.types, "tools": draft.tools}
    draft.spec_file.parent.mkdir(parents=True, exist_ok=True)
    with draft.spec_file.open("xb") as file:
        file.write(spec_text(spec).encode(errors="replace"))
    try:
        pack = build_pack(project)
        generated = output.generate(project, pack)
    except SpecError as error:
        advice = f"{project.show(draft.spec_file)} is written, but needs mending, and has no handlers yet."
        raise ToolrigError("\n".join([advice, *map(str, error.problems)])) from error
    [group] = [group for group in pack.groups if group.name == draft.group]
    returns = {tool.name: output_annotation(pack, tool) for tool in group.tools}
    imports = {(group.name, input_class(tool)) for tool in group.tools}
    imports |= {found for annotation in returns.values() for found in annotation.classes}
    source = render(
        template,
        **values,
        group=group,
        package=project.generated.name,
        imports=sorted(imports),
        returns=returns,
        signature=lambda tool: signature(pack, tool),
    )
    [formatted] = output.formatted(project, {draft.handlers_file.relative_to(project.root): source}).values()
    draft.handlers_file.parent.mkdir(parents=True, exist_ok=True)
    with draft.handlers_file.open("xb") as file:
        file.write(formatted.encode())
    output.write(project, generated)
