"""A group from an MCP server's tool list."""

import asyncio
import os
from collections.abc import Sequence
from typing import Any

from toolrig.base.errors import ToolrigError
from toolrig.base.model import JsonObject
from toolrig_codegen.importing.converting import Converter
from toolrig_codegen.importing.draft import Draft
from toolrig_codegen.importing.saving import save

_HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")
# toolrig works these out from the effect, unless the spec gives null.
_IMPLIED_HINTS = ("readOnlyHint", "destructiveHint", "openWorldHint")
_IMPORTED_KEYS = ("name", "title", "description", "inputSchema", "outputSchema", "annotations")
_INPUT_KEYS = ("properties", "required", "additionalProperties")
_PATIENCE_S = 60


def tools_in(saved: Any, source: str) -> list[JsonObject]:
    """From a tools/list result, the whole JSON-RPC response, or just the array."""
    for key in ("result", "tools"):
        if isinstance(saved, dict) and key in saved:
            if saved.get("nextCursor"):
                raise ToolrigError(f"{source} is only one page of the list. Join the pages, or give `-- COMMAND`.")
            saved = saved[key]
    if not isinstance(saved, list) or not all(isinstance(tool, dict) and "name" in tool for tool in saved):
        raise ToolrigError(f'{source} is not a tools/list result, which looks like {{"tools": [{{"name": ...}}]}}.')
    return saved


def ask_server(command: Sequence[str]) -> tuple[str, list[JsonObject]]:
    """Start a server on stdio, and give its name and its tools."""
    from mcp import Client, StdioServerParameters

    async def ask() -> tuple[str, list[JsonObject]]:
        launch = StdioServerParameters(command=command[0], args=list(command[1:]), env=dict(os.environ))
        tools: list[JsonObject] = []
        cursor = None
        async with asyncio.timeout(_PATIENCE_S), Client(launch) as client:
            while True:
                page = await client.list_tools(cursor=cursor)
                tools += [tool.model_dump(mode="json", by_alias=True, exclude_unset=True) for tool in page.tools]
                if not (cursor := page.next_cursor):
                    return client.server_info.name if client.server_info else "imported", tools

    try:
        return asyncio.run(ask())
    except Exception as error:
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        reason = f"no answer in {_PATIENCE_S} s" if isinstance(cause, TimeoutError) else cause
        raise ToolrigError(f"`{command[0]}` did not list its tools: {reason}") from error


def import_tools(draft: Draft, tools: Sequence[JsonObject]) -> None:
    if not tools:
        raise ToolrigError("The list has no tools.")
    for tool in tools:
        try:
            _add(draft, tool)
        except (TypeError, AttributeError, RecursionError) as error:
            raise ToolrigError(f"The tool `{tool['name']}` is malformed, so nothing was written: {error}") from error
    head = {"title": draft.group.replace("_", " ").capitalize(), "description": f"The {draft.group} tools."}
    save(draft, head, "imported/mcp.py", {})


def _add(draft: Draft, tool: JsonObject) -> None:
    name, spec = draft.add_tool(tool["name"])
    given = tool.get("annotations") or {}
    reads = given.get("readOnlyHint") is True
    if tool.get("title"):
        spec["title"] = tool["title"]
    spec["description"] = (tool.get("description") or "").strip() or tool.get("title") or name
    spec["effect"] = "read" if reads else "write"
    if not reads and given.get("destructiveHint") is True:
        spec["gated"] = True
    spec["scopes"] = [draft.scope(reads=reads)]
    spec["annotations"] = {key: given[key] for key in ("title", *_HINTS) if given.get(key) is not None}
    spec["annotations"] |= {key: None for key in _IMPLIED_HINTS if key not in spec["annotations"]}
    spec["input"] = _input(draft, name, tool.get("inputSchema") or {})
    spec |= _result(draft, name, tool.get("outputSchema"))
    spec["errors"] = ["unavailable"]
    others = {key: value for key, value in tool.items() if key not in _IMPORTED_KEYS}
    others |= {f"annotations.{key}": value for key, value in given.items() if key not in ("title", *_HINTS)}
    for key, value in others.items():
        # The second is MCP's default.
        if value and value != {"taskSupport": "forbidden"}:
            draft.lose(name, f"a spec has no `{key}`")


def _input(draft: Draft, name: str, schema: JsonObject) -> JsonObject:
    converter = Converter(draft, schema)
    converter.where = name
    shape = converter.shape(converter.references.flat(schema), name)
    for key in shape.keys() - {*_INPUT_KEYS, "type", "title", "description", "examples", "default"}:
        draft.lose(name, f"`{key}` on the arguments as a whole is left out, so the handler must check it")
    if "properties" not in shape:
        shape.setdefault("additionalProperties", True)
    return {key: shape[key] for key in _INPUT_KEYS if key in shape}


def _result(draft: Draft, name: str, schema: JsonObject | None) -> JsonObject:
    if not schema:
        return {"result": "text"}
    converter = Converter(draft, schema)
    converter.where = f"{name} result"
    output = converter.shape(converter.references.flat(schema), converter.where)
    # A flat result keeps the keys where the old server's clients look for them.
    if "properties" in output and not output["properties"].keys() & {"ok", "message"}:
        return {"result": "flat", "output": output}
    draft.lose(name, "its result cannot be flat, so it moves under `data`")
    return {"output": output}
