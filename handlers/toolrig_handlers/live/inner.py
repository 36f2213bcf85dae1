"""The calls that the page's tools make for it."""

from toolrig import Call, JsonObject, Result, ToolError
from toolrig.catalog.packs import Tool


def offered(call: Call, name: str) -> Tool:
    """The profile binds an MCP client here as anywhere. It does not bind the owner at /ui."""
    catalog = call.runtime.catalog
    if not (call.caller.is_proven_person or name in catalog.listed):
        raise ToolError("unavailable", f"The `{catalog.profile.name}` profile does not list {name}. Use `toolrig ui`.")
    return catalog.tools[name]


async def read_quietly(call: Call, tool: Tool, arguments: JsonObject) -> Result:
    """Call a tool without an audit entry, which only a read may do."""
    if tool.spec.policy_for(arguments).effect != "read":
        raise ToolError("invalid_argument", f"With these `arguments`, {tool.spec.name} is not a read.")
    if mixed_in := sorted(arguments.keys() & tool.spec.mixin_parameters):
        raise ToolError("invalid_argument", f"`arguments` cannot hold `{mixed_in[0]}`.")
    result = await call.runtime.invoke(tool.spec.name, arguments, call.caller, parent=call, recorded=False)
    result.raise_if_failed()
    return result
