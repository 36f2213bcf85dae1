"""The JSON that the runtime serves and is driven by, and the examples that the contract tests run."""

from dataclasses import asdict

from toolrig.base.model import JsonObject
from toolrig_codegen import shapes
from toolrig_codegen.model import Pack, Tool
from toolrig_codegen.project import Project
from toolrig_codegen.rendering import Files, json_file


def emit_tool_json(project: Project, pack: Pack) -> Files:
    profiles = {
        profile.name: {key: getattr(profile, key) for key in ("mode", "hide_mixins", "instructions")}
        for profile in pack.profiles
    }
    vocabulary = {"scopes": pack.scopes, "every_tool_errors": pack.every_tool_errors}
    files = {
        project.generated / "profiles.json": json_file(profiles),
        project.generated / "vocabulary.json": json_file(vocabulary),
    }
    for group in pack.groups:
        records = [_record(pack, tool) for tool in group.tools]
        contracts = {tool.name: _contract(pack, tool) for tool in group.tools}
        files[project.generated / f"tools/{group.name}.json"] = json_file(records)
        files[project.generated / f"contracts/{group.name}.json"] = json_file(contracts)
    return files


def descriptor(pack: Pack, tool: Tool) -> JsonObject:
    """The tool as `tools/list` gives it."""
    effects = {policy.effect for policy in tool.policies}
    listed: JsonObject = {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": shapes.input_schema(pack, tool),
    }
    if not tool.images and (schema := shapes.result_schema(pack, tool)):
        listed["outputSchema"] = schema
    listed["annotations"] = {
        "readOnlyHint": effects == {"read"},
        "destructiveHint": bool(effects & {"write", "execute"}),
        "openWorldHint": "execute" in effects or "browser:use" in tool.scopes,
    }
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
        "sensitive": [path for path, _ in sensitive],
        "hidden_in_approvals": [path for path, mark in sensitive if mark != "log"],
        "command_parameter": tool.command_parameter,
        **({"in_plan_mode": tool.in_plan_mode} if tool.in_plan_mode else {}),
        "result": tool.result,
        "queue": tool.queue,
        "visibility": tool.visibility,
        "audit": tool.audit,
        "sub_agents": tool.sub_agents,
        "checkpoint": tool.checkpoint,
        "withheld_from_sub_agents": [name for name, shape in own_parameters if not shape.get("sub_agents", True)],
        "errors": tool.errors,
        "profiles": [profile.name for profile in pack.profiles if tool.name in profile.tools],
    }


def _contract(pack: Pack, tool: Tool) -> JsonObject:
    examples = [{key: getattr(one, key) for key in ("given", "input", "expect", "error")} for one in tool.examples]
    # A tool with images publishes no output schema, yet its results are held to one.
    return {"examples": examples, **({"result_schema": shapes.result_schema(pack, tool)} if tool.images else {})}
