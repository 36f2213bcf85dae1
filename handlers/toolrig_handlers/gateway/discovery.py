"""The tools that answer from the cache, and so start no server."""

import asyncio

from toolrig import Call, JsonObject, Reply, ToolError
from toolrig.base.errors import did_you_mean
from toolrig_generated.models.gateway import (
    DownstreamTool,
    McpListInput,
    McpListOutput,
    McpToolInspectInput,
    McpToolInspectOutput,
    McpToolSearchInput,
    McpToolSearchOutput,
)
from toolrig_handlers.gateway.ranking import ranked
from toolrig_handlers.gateway.registry import Offer, Registry, split_name

_SUMMARY_CHARACTERS = 240


async def mcp_tool_search(call: Call, args: McpToolSearchInput) -> Reply[McpToolSearchOutput]:
    offers, unrefreshed = await _offers(call, args.server)
    tools = [
        DownstreamTool(
            name=f"{server}:{tool['name']}",
            server=server,
            tool=tool["name"],
            title=tool.get("title"),
            description=tool.get("description", ""),
        )
        for server, offer in offers.items()
        for tool in offer.tools
    ]
    matches = await asyncio.to_thread(ranked, tools, args.query)
    shown = [tool.model_copy(update={"description": _summary(tool.description)}) for tool in matches[: args.limit]]
    output = McpToolSearchOutput(
        tools=shown, count=len(shown), total_matches=len(matches), unrefreshed_servers=unrefreshed
    )
    return Reply(output, _advice(call, offers, unrefreshed))


async def mcp_tool_inspect(call: Call, args: McpToolInspectInput) -> McpToolInspectOutput:
    server_name, tool_name = split_name(args.name)
    server = await call.service(Registry).enabled(server_name)
    tools = {tool["name"]: tool for tool in server.offer.tools} if server.offer else {}
    if tool_name not in tools:
        hint = did_you_mean(tool_name, tools) or " Refresh the server with mcp_manage."
        raise ToolError("not_found", f"The cache of `{server_name}` has no tool `{tool_name}`.{hint}")
    return McpToolInspectOutput(name=args.name, server=server.public(), tool=tools[tool_name])


async def mcp_list(call: Call, args: McpListInput) -> Reply[McpListOutput]:
    offers, unrefreshed = await _offers(call, args.server)
    output = McpListOutput(tools=[], resources=[], prompts=[], unrefreshed_servers=unrefreshed)
    for server, offer in offers.items():
        output.tools += [
            {**_row(server, tool, "inputSchema"), "name": f"{server}.{tool['name']}"} for tool in offer.tools
        ]
        output.resources += [_row(server, resource, "uri", "uriTemplate", "mimeType") for resource in offer.resources]
        output.prompts += [_row(server, prompt, "arguments") for prompt in offer.prompts]
    return Reply(output, _advice(call, offers, unrefreshed))


async def _offers(call: Call, only: str | None) -> tuple[dict[str, Offer], list[str]]:
    """The enabled servers' caches, and the names of those that have none."""
    registry = call.service(Registry)
    if only:
        servers = [await registry.enabled(only)]
    else:
        servers = [server for server in await registry.all() if server.enabled]
    offers = {server.name: server.offer for server in servers if server.offer}
    return offers, [server.name for server in servers if not server.offer]


def _advice(call: Call, offers: dict[str, Offer], unrefreshed: list[str]) -> str:
    advice = call.service(Registry).advice
    if unrefreshed:
        return f"Nothing is cached for {', '.join(unrefreshed)}. {advice('refresh')}"
    return "" if offers else f"No downstream server is enabled. {advice('register')}"


def _row(server: str, descriptor: JsonObject, *keys: str) -> JsonObject:
    row = {"server": server, "name": descriptor["name"], "description": _summary(descriptor.get("description", ""))}
    return row | {key: descriptor[key] for key in keys if key in descriptor}


def _summary(description: str) -> str:
    text = " ".join(description.split())
    return text if len(text) <= _SUMMARY_CHARACTERS else text[:_SUMMARY_CHARACTERS] + "…"
