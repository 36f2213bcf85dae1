"""The JSON that the runtime serves and is driven by, and the examples that the contract tests run."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from toolrig.base.model import JsonObject
from toolrig_codegen import shapes
from toolrig_codegen.model import Pack, Tool
from toolrig_codegen.parameter_aliases import aliases_in
from toolrig_codegen.project import Project
from toolrig_codegen.rendering import Files, json_file
from toolrig_codegen.text_layouts import layout_of
from toolrig_codegen.whole_schemas import says_more_than_published, whole_schema


def emit_tool_json(project: Project, pack: Pack) -> Files:
    profiles = {
        profile.name: {
            key: getattr(profile, key) for key in ("mode", "hide_mixins", "instructions", "text_instructions")
        }
        for profile in pack.profiles
    }
    vocabulary = {"scopes": pack.scopes, "every_tool_errors": pack.every_tool_errors}
    files = {
        project.generated / "profiles.json": json_file(profiles),
        project.generated / "vocabulary.json": json_file(vocabulary),
    }
    for group in pack.groups:
        records = [_record(pack, tool) | _preview(project, tool) for tool in group.operations]
        contracts = {tool.name: _contract(pack, tool) for tool in group.operations}
        files[project.generated / f"tools/{group.name}.json"] = json_file(records)
        files[project.generated / f"contracts/{group.name}.json"] = json_file(contracts)
    return files


def descriptor(pack: Pack, tool: Tool) -> JsonObject:
    """The tool as `tools/list` gives it."""
    effects = {policy.effect for policy in tool.policies}
    listed: JsonObject = {"name": tool.name}
    if tool.title:
        listed["title"] = tool.title
    listed["description"] = tool.description
    if tool.deprecated:
        listed["description"] = f"{shapes.deprecation(tool.deprecated)} {tool.description}"
    listed["inputSchema"] = shapes.input_schema(pack, tool)
    if tool.kind == "prompt":
        return listed
    if tool.kind == "resource":
        return {**listed, "uri": tool.uri, "mimeType": tool.mime_type}
    if not tool.images and (schema := shapes.result_schema(pack, tool)):
        listed["outputSchema"] = schema
    implied = {
        "readOnlyHint": effects == {"read"},
        "destructiveHint": bool(effects & {"write", "execute"}),
        "openWorldHint": "execute" in effects or "browser:use" in tool.scopes,
    }
    listed["annotations"] = {key: hint for key, hint in {**implied, **tool.annotations}.items() if hint is not None}
    ui = {
        **({"resourceUri": tool.ui} if tool.ui else {}),
        **({"visibility": ["app"]} if tool.visibility == "app" else {}),
    }
    # ChatGPT reads this. Under OAuth the server repeats it at the top level, from where the SDK would drop it.
    scopes = list(dict.fromkeys(scope for policy in tool.policies for scope in policy.scopes))
    meta = {"securitySchemes": [{"type": "oauth2", "scopes": scopes}], **({"ui": ui} if ui else {})}
    return {**listed, "_meta": meta}


def _record(pack: Pack, tool: Tool) -> JsonObject:
    sensitive = list(shapes.sensitive_paths(pack, tool.input))
    own_parameters = tool.input["properties"].items()
    return {
        "descriptor": descriptor(pack, tool),
        "policy": asdict(tool.policy),
        "policy_parameter": tool.policy_parameter,
        "policy_cases": {value: asdict(policy) for value, policy in tool.policy_cases.items()},
        "remote": tool.remote,
        "mixin_parameters": list(shapes.mixin_parameters(pack, tool)),
        "sensitive": [path for path, mark in sensitive if mark != "person"],
        "hidden_in_approvals": [path for path, mark in sensitive if mark not in ("log", "person")],
        "command_parameter": tool.command_parameter,
        **({"in_plan_mode": tool.in_plan_mode} if tool.in_plan_mode else {}),
        "result": tool.result,
        "layout": layout_of(pack, tool),
        "images": tool.images,
        "queue": tool.queue,
        "visibility": tool.visibility,
        "audit": tool.audit,
        "sub_agents": tool.sub_agents,
        "checkpoint": tool.checkpoint,
        "withheld_from_sub_agents": [name for name, shape in own_parameters if not shape.get("sub_agents", True)],
        "errors": tool.errors,
        "profiles": [profile.name for profile in pack.profiles if tool.name in profile.tools],
        **_only_where_needed(pack, tool),
    }


def _only_where_needed(pack: Pack, tool: Tool) -> JsonObject:
    keys: JsonObject = {"aliases": tool.aliases, "deprecations": list(_deprecations(pack, tool))}
    keys["parameter_aliases"] = list(aliases_in(shapes.unfold(pack, tool.input)))
    keys["spare_parameters"] = shapes.spare_parameters(tool)
    keys["sensitive_from_a_person"] = [
        path for path, mark in shapes.sensitive_paths(pack, tool.input) if mark == "person"
    ]
    if tool.kind != "tool":
        keys["kind"] = tool.kind
    if says_more_than_published(pack, tool.input):
        keys["whole_input"] = whole_schema(pack, shapes.parameters(pack, tool))
    if tool.output is not None:
        # As text: it takes one line of the file, and is parsed only when the tool is first called.
        keys["whole_output"] = json.dumps(whole_schema(pack, tool.output, is_result=True), separators=(",", ":"))
    return {key: value for key, value in keys.items() if value}


def _deprecations(pack: Pack, tool: Tool) -> Iterator[JsonObject]:
    """What to tell a caller who uses the tool, one of its parameters, or a value of one."""
    if tool.deprecated:
        yield {"notice": shapes.deprecation(tool.deprecated, f"`{tool.name}`")}
    for name, declared in tool.input["properties"].items():
        shape = shapes.dereference(pack, declared)
        if shape.get("deprecated"):
            yield {"parameter": name, "notice": shapes.deprecation(shape["deprecated"], f"`{name}`")}
        enum = shapes.dereference(pack, shape.get("items", shape))
        for value, advice in enum.get("deprecated_values", {}).items():
            if advice:
                yield {"parameter": name, "value": value, "notice": shapes.deprecation(advice, f"`{name}: {value}`")}


def _preview(project: Project, tool: Tool) -> JsonObject:
    recipe = dict(tool.preview)
    if "function" in recipe:
        recipe["function"] = f"{project.handlers.name}.{recipe['function']}"
    return {"preview": recipe} if recipe else {}


def _contract(pack: Pack, tool: Tool) -> JsonObject:
    keys = ("given", "input", "expect", "error", "text")
    examples = [{key: getattr(one, key) for key in keys} for one in tool.examples]
    contract: JsonObject = {"examples": examples}
    # A tool with images publishes no output schema, yet its results are held to one.
    if tool.images:
        contract["result_schema"] = shapes.result_schema(pack, tool)
    # A waiver for a named type may concern any tool.
    owners = {tool.name, *pack.types}
    waived = {waiver.rule for waiver in pack.waivers if any(f"{waiver.subject}.".startswith(f"{o}.") for o in owners)}
    if waived:
        contract["waived"] = sorted(waived)
    return contract
