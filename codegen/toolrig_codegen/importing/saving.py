"""The end of an import: write the group's spec and handlers, and generate."""

from collections.abc import Mapping

from toolrig.base.errors import ToolrigError
from toolrig.base.model import JsonObject
from toolrig_codegen import output
from toolrig_codegen.building import build_pack
from toolrig_codegen.findings import waiver_entries
from toolrig_codegen.handlers import signature
from toolrig_codegen.importing.draft import Draft
from toolrig_codegen.importing.files import spec_text
from toolrig_codegen.lint import lint
from toolrig_codegen.model import Pack
from toolrig_codegen.problems import SpecError
from toolrig_codegen.python_names import input_class, output_annotation
from toolrig_codegen.rendering import render

# What only the author can write. Other findings are about what a client may reject, so they stand.
_PROSE_RULES = ("EXAMPLE_MISSING", "DESCRIPTION_MISSING", "DESCRIPTION_TOO_LONG")


def save(draft: Draft, head: JsonObject, template: str, values: Mapping[str, object]) -> None:
    """`head` has the spec's title and whatever else goes before its types. `template` gives the handlers."""
    project = draft.project
    draft.drop_what_does_not_fit()
    spec = {"group": draft.group, **head, "scopes": draft.scopes, "types": draft.types, "tools": draft.tools}
    draft.spec_file.parent.mkdir(parents=True, exist_ok=True)
    with draft.spec_file.open("xb") as file:
        file.write(spec_text(spec).encode(errors="replace"))
    try:
        pack = _with_prose_waived(draft)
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


def _with_prose_waived(draft: Draft) -> Pack:
    """The pack, after the new spec has got a waiver for each example and description that is still to write."""
    pack = build_pack(draft.project)
    findings = [found for found in lint(pack) if found.place.file == draft.project.show(draft.spec_file)]
    unwritten = [found for found in findings if found.rule in _PROSE_RULES]
    draft.has_waivers = bool(unwritten)
    draft.open_findings = len(findings) - len(unwritten)
    if not unwritten:
        return pack
    heading = "# Still to write. Delete each line once it is done."
    with draft.spec_file.open("ab") as file:
        file.write(f"\n{heading}\n{waiver_entries(unwritten, 'As imported.')}\n".encode(errors="replace"))
    return build_pack(draft.project)
