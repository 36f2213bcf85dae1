"""Leaving malformed entries out of a server's lists. The SDK would refuse a whole list for one of them."""

from typing import Any

from mcp.client import ClientSession, MCPMessage, SendNext
from mcp_types.methods import validate_server_result
from pydantic import ValidationError

from toolrig import JsonObject

# The key in a page's `_meta` that says what was left out, and why.
LEFT_OUT = "toolrig/leftOut"

_LISTS = {
    "tools/list": ("tools", "tool"),
    "prompts/list": ("prompts", "prompt"),
    "resources/list": ("resources", "resource"),
    "resources/templates/list": ("resourceTemplates", "resource template"),
}


async def leave_out_malformed(message: MCPMessage[ClientSession], call_next: SendNext) -> JsonObject:
    """A middleware for the SDK's client."""
    page = await call_next(message)
    version = message.context.protocol_version
    if message.method not in _LISTS or version is None:
        return page
    field, kind = _LISTS[message.method]
    if not isinstance(page.get(field), list):
        return page
    # A fault of the page itself is not to be blamed on its entries.
    validate_server_result(message.method, version, {**page, field: []})
    kept, left_out = [], []
    for entry in page[field]:
        try:
            validate_server_result(message.method, version, {**page, field: [entry]})
        except ValidationError as error:
            left_out.append(f"the {kind} {_name_of(entry)} ({_first_flaw(error)})")
        else:
            kept.append(entry)
    return {**page, field: kept, "_meta": {**(page.get("_meta") or {}), LEFT_OUT: left_out}}


def _name_of(entry: Any) -> str:
    if isinstance(entry, dict) and "name" in entry:
        return f"`{entry['name']}`"
    return "without a name"


def _first_flaw(error: ValidationError) -> str:
    first = error.errors()[0]
    # The place starts with the list and the index in it.
    place = ".".join(map(str, first["loc"][2:]))
    return f"{place}: {first['msg']}" if place else first["msg"]
