"""Checks of the names that tools, resources and prompts share, and of what only the last two have."""

from collections.abc import Iterator

from toolrig_codegen import shapes
from toolrig_codegen.documents import Document
from toolrig_codegen.model import Pack, Tool
from toolrig_codegen.problems import Problem
from toolrig_codegen.python_names import input_class


def name_clashes(pack: Pack) -> Iterator[Problem]:
    owners: dict[tuple[str, str], Tool] = {}
    for tool in pack.operations():
        for name in (tool.name, *tool.aliases):
            other = owners.setdefault(("name", name), tool)
            # Two tools of one name are reported as defined twice.
            if other is not tool and other.steps != tool.steps:
                yield Problem(tool.place, f"`{name}` already names the {other.kind} in {other.place}")
        other = owners.setdefault((f"class of {tool.group}", input_class(tool)), tool)
        if other is tool:
            other = owners.setdefault(("function", tool.function), tool)
        if other.name != tool.name:
            cause = f"`{tool.name}` and `{other.name}` would have one name in Python; give one of them a `handler`"
            yield Problem(tool.place, cause)
        other = owners.setdefault(("uri", tool.uri), tool) if tool.uri else tool
        if other is not tool:
            yield Problem(tool.place, f"the resource `{other.name}` has the same `uri`")


def offer_problems(pack: Pack, document: Document, tool: Tool) -> Iterator[Problem]:
    if tool.binary and tool.output is not None:
        yield Problem(tool.place, "a `binary` resource takes no `output`")
    if tool.uri is None:
        return
    # The SDK is slow to import, and most packs have no resources.
    from mcp.shared.uri_template import InvalidUriTemplate, UriTemplate

    place = document.place((*tool.steps, "uri"))
    try:
        variables = set(UriTemplate.parse(tool.uri).variable_names)
    except InvalidUriTemplate as error:
        yield Problem(place, f"the `uri` is not a URI template: {error}")
        return
    parameters = shapes.parameters(pack, tool)["properties"].keys()
    for name in variables - parameters:
        yield Problem(place, f"the `uri` has {{{name}}}, which is not a parameter of `input`")
    for name in parameters - variables:
        yield Problem(place, f"the `uri` has no {{{name}}}, so no client could give that parameter")
