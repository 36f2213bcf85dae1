"""Asking a server for all that it lists, page by page."""

from collections.abc import Awaitable, Callable
from typing import Any

import mcp_types as types
from mcp import Client, MCPError

from toolrig import Call, JsonObject, ToolError
from toolrig.text.loggable import clip
from toolrig_handlers.gateway.connections import Connections
from toolrig_handlers.gateway.malformed import LEFT_OUT
from toolrig_handlers.gateway.masking import Mask
from toolrig_handlers.gateway.registry import Offer, Server

_MOST_ITEMS = 10_000
_MOST_NAMED = 20


async def fetch_offer(call: Call, server: Server) -> tuple[Offer, str]:
    """The offer, and a sentence on what is missing from it, if anything is."""
    left_out: list[str] = []

    async def everything(client: Client) -> dict[str, list[JsonObject]]:
        left_out.clear()
        offered = client.server_capabilities
        return {
            "tools": await _all_pages(client.list_tools, "tools", left_out) if offered.tools else [],
            "resources": [
                *await _all_pages(client.list_resources, "resources", left_out),
                *await _all_pages(client.list_resource_templates, "resource_templates", left_out),
            ]
            if offered.resources
            else [],
            "prompts": await _all_pages(client.list_prompts, "prompts", left_out) if offered.prompts else [],
        }

    connections = call.service(Connections)
    lists = await connections.exchange(server, everything)
    mask = Mask(server.launch)
    offer = Offer(
        tools=mask.keeping_names(lists["tools"]),
        resources=mask(lists["resources"]),
        prompts=mask.keeping_names(lists["prompts"]),
        refreshed_at=call.runtime.clock(),
        fell_back_to_sse=connections.fell_back_to_sse(server),
    )
    if not left_out:
        return offer, ""
    named = "; ".join(clip(mask(entry)) for entry in left_out[:_MOST_NAMED])
    return offer, f"Left out {len(left_out)} that the server describes wrongly: {named}."


async def _all_pages(list_page: Callable[..., Awaitable[Any]], field: str, left_out: list[str]) -> list[JsonObject]:
    """Adds to `left_out` the entries that were malformed."""
    items: list[JsonObject] = []
    cursors: set[str | None] = set()
    cursor = None
    while cursor not in cursors and len(items) <= _MOST_ITEMS:
        cursors.add(cursor)
        try:
            page = await list_page(cursor=cursor)
        except MCPError as error:
            # Many servers with resources have no templates, and say so this way.
            if error.code == types.METHOD_NOT_FOUND and cursor is None:
                return []
            raise
        items += [item.model_dump(mode="json", by_alias=True, exclude_none=True) for item in getattr(page, field)]
        left_out += (page.meta or {}).get(LEFT_OUT, [])
        cursor = page.next_cursor
        if not cursor:
            return items
    raise ToolError(
        "downstream_error", f"The server's list of {field} repeats a page, or has over {_MOST_ITEMS} items."
    )
