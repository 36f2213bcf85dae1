"""What an agent may call. It is judged by the specs' data, so the tools of other packs are judged alike."""

from toolrig import JsonObject
from toolrig.catalog.catalog import without_parameters
from toolrig.catalog.packs import Tool
from toolrig.catalog.specs import Policy
from toolrig_generated.models.agents import AgentMode

# The scopes that a call of each effect may need. Notes are missing, as the task's state is the parent's.
_READING = {"read": frozenset({"shell:read", "browser:use"})}
_SCOPES: dict[AgentMode, dict[str, frozenset[str]]] = {
    "explore": _READING,
    "plan": {
        **_READING,
        "write": frozenset({"shell:read", "shell:write"}),
        "execute": frozenset({"shell:read", "shell:execute"}),
    },
}


def scopes_of(mode: AgentMode, granted: frozenset[str] | None) -> frozenset[str]:
    usable = frozenset[str]().union(*_SCOPES[mode].values())
    return usable if granted is None else usable & granted


def allows(tool: Tool, policy: Policy, mode: AgentMode, scopes: frozenset[str]) -> bool:
    spec, needed = tool.spec, set(policy.scopes)
    return (
        spec.sub_agents
        # Tools of an MCP App are for a person to look at.
        and "ui" not in spec.descriptor["_meta"]
        # The delegation's approval would cover a gated call, which nobody would then have seen.
        and not policy.gated
        # Without shell:read, a tool works on something other than the workspace, such as the parent's browser.
        and "shell:read" in needed
        and needed <= scopes & _SCOPES[mode].get(policy.effect, frozenset())
        # Whatever else executes is no foreground command.
        and (policy.effect != "execute" or spec.queue == "commands")
    )


def withheld_parameters(tool: Tool) -> frozenset[str]:
    """The mixins hold `machine`, and the Logical Session, which is the parent's."""
    return tool.spec.mixin_parameters | tool.spec.withheld_from_sub_agents


def schema_of(tool: Tool) -> JsonObject:
    return without_parameters(tool.spec.input_schema, withheld_parameters(tool))


def offered_schema(tool: Tool, mode: AgentMode, scopes: frozenset[str]) -> JsonObject | None:
    """The tool's input without the parameters and actions that would be refused. None if no call is allowed."""
    spec = tool.spec
    schema = schema_of(tool)
    name = spec.policy_parameter
    # A case for the items of a list is refused only when it is called.
    if name is None or "." in name:
        return schema if allows(tool, spec.policy, mode, scopes) else None
    shape = dict(schema["properties"][name])
    shape["enum"] = [value for value in shape["enum"] if allows(tool, spec.policy_for({name: value}), mode, scopes)]
    if "default" in shape and shape["default"] not in shape["enum"]:
        del shape["default"]
        schema["required"] = [*schema.get("required", ()), name]
    schema["properties"][name] = shape
    return schema if shape["enum"] else None
