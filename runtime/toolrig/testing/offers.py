"""A spec's resource or prompt, requested through a real client as a test calls a tool."""

import json
from typing import Any

import mcp_types as types
from mcp import Client

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.catalog.packs import Tool
from toolrig.mcp.offer_requests import get_prompt, read_resource


async def request(client: Client, tool: Tool, arguments: JsonObject) -> Result:
    """The data is a resource's text, JSON value or base64, or the text of a prompt's messages."""
    try:
        return Result.success(await _data(client, tool, arguments))
    except ToolError as error:
        declared = {*tool.spec.errors, *tool.pack.read("vocabulary.json")["every_tool_errors"]} - {"internal"}
        assert error.code in declared, f"{tool.spec.name} gave `{error.code}`, not in its spec's errors: {error}"
        return Result.failure(error)


async def _data(client: Client, tool: Tool, arguments: JsonObject) -> Any:
    if tool.spec.kind == "prompt":
        blocks = [message.content for message in await get_prompt(client, tool.spec.name, arguments)]
        return "\n".join(block.text for block in blocks if isinstance(block, types.TextContent))
    content = await read_resource(client, tool.spec.descriptor["uri"], arguments)
    if isinstance(content, types.BlobResourceContents):
        return content.blob
    return content.text if tool.spec.result == "text" else json.loads(content.text)
