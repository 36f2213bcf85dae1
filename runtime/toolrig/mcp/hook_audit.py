"""Audit entries for the resources and prompts that no spec declares. The pipeline records those of the specs."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server.lowlevel import Server

from toolrig.core.call import Caller
from toolrig.core.entries import new_entry
from toolrig.core.runtime import Runtime
from toolrig.mcp.offers import Context, Offers
from toolrig.text.loggable import clip

# By method: its parameters, the one that names what is asked for, and the entry's event.
_AUDITED = {
    "resources/read": (types.ReadResourceRequestParams, "uri", "resource_read"),
    "prompts/get": (types.GetPromptRequestParams, "name", "prompt_get"),
}


def audit_hooks(server: Server[Any], runtime: Runtime, identify: Callable[[Context], Caller]) -> None:
    """Call it after the hooks are joined, so that a request has one entry however many hooks it is offered to."""
    declared = Offers(runtime, identify)

    async def answer(method: str, serve: Callable[..., Awaitable[Any]], context: Context, params: Any) -> Any:
        _, key, event = _AUDITED[method]
        name = getattr(params, key)
        if declared.find(method, {key: name}):
            return await serve(context, params)
        started = time.perf_counter()
        code = None
        try:
            return await serve(context, params)
        except BaseException as error:
            code = _code_of(error)
            raise
        finally:
            # No arguments: without a spec, nothing says which of them are sensitive.
            entry = new_entry(runtime, event, identify(context))
            entry |= {"tool": clip(name), "ok": code is None}
            entry["duration_ms"] = round((time.perf_counter() - started) * 1000, 1)
            if code:
                entry["code"] = code
            runtime.audit.append(entry)

    for method, (params_type, _, _) in _AUDITED.items():
        if found := server.get_request_handler(method):
            server.add_request_handler(method, params_type, partial(answer, method, found.handler))


def _code_of(error: BaseException) -> str:
    if isinstance(error, asyncio.CancelledError):
        return "cancelled"
    if not isinstance(error, MCPError) or error.code == types.INTERNAL_ERROR:
        return "internal"
    if isinstance(error.data, dict) and "code" in error.data:
        return clip(str(error.data["code"]))
    return "invalid_argument"
