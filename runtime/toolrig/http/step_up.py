"""Telling a client which scopes a tool needs, so that it can ask the owner for more.

The pipeline enforces scopes. It runs after the response has begun, though, and a challenge must be in its headers.
"""

from collections.abc import Iterable

import mcp_types as types
from mcp.server.context import CallNext, HandlerResult
from pydantic_core import from_json
from starlette.responses import JSONResponse, Response

from toolrig.base.model import JsonObject
from toolrig.core.call import Call
from toolrig.core.pipeline.scopes import scope_refusal
from toolrig.core.runtime import Runtime
from toolrig.http.auth.scopes import known_scopes
from toolrig.http.auth.tokens import Token
from toolrig.http.endpoints import token_of
from toolrig.http.guards import challenge
from toolrig.http.site import Site
from toolrig.mcp.offers import Offers
from toolrig.mcp.server import Context, local_owner


class StepUp:
    def __init__(self, runtime: Runtime, site: Site) -> None:
        self._runtime = runtime
        self._site = site
        self._offers = Offers(runtime, local_owner)
        self._scopes = list(known_scopes(runtime.catalog.packs))

    def may_need_more(self, token: Token) -> bool:
        return any(scope not in token.scopes for scope in self._scopes)

    async def refusal(self, token: Token, body: bytes) -> Response | None:
        """The 403 for a request that lacks a scope. Anything else, malformed requests too, is left to the SDK."""
        try:
            message = from_json(body)
        except ValueError:
            return None
        match message:
            case {"method": "tools/call", "id": int() | str() as request_id, "params": {"name": str(name)} as params}:
                tool, arguments = self._runtime.catalog.find_listed(name), params.get("arguments") or {}
            case {"method": str(method), "id": int() | str() as request_id, "params": dict(params)}:
                tool, arguments = self._offers.find(method, params) or (None, {})
            case _:
                return None
        if tool is None or not isinstance(arguments, dict) or _comes_from_chatgpt(params):
            return None
        call = Call(self._runtime, tool, token.caller, arguments)
        refusal = scope_refusal(call)
        if refusal is None:
            return None
        result = await self._runtime.pipeline.refuse(call, refusal)
        error = {"code": types.INVALID_REQUEST, "message": result.message, "data": result.data}
        header = {"WWW-Authenticate": self._challenge(token, tool.spec.scopes_for(arguments))}
        return JSONResponse({"jsonrpc": "2.0", "id": request_id, "error": error}, 403, header)

    async def for_chatgpt(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        """ChatGPT reads scopes from a key of the descriptor that the SDK drops, and the challenge from the result."""
        result = await call_next(ctx)
        if not isinstance(result, dict):
            return result
        if ctx.method == "tools/list":
            return {**result, "tools": [_with_security_schemes(tool) for tool in result["tools"]]}
        if ctx.method == "tools/call" and result.get("isError") and ctx.request:
            structured = result.get("structuredContent") or {}
            failure = structured.get("data", structured)
            token = token_of(ctx.request)
            if token and (needed := self._lacking(ctx, token, failure)):
                meta = {**(result.get("_meta") or {}), "mcp/www_authenticate": [self._challenge(token, needed)]}
                return {**result, "_meta": meta}
        return result

    def _lacking(self, context: Context, token: Token, failure: object) -> list[str]:
        """The failure names the scopes when a tool that this one called was refused. A text result names none."""
        params = context.params or {}
        tool = self._runtime.catalog.find_listed(params.get("name", ""))
        needed = list(tool.spec.scopes_for(params.get("arguments") or {})) if tool else []
        if isinstance(failure, dict) and failure.get("code") == "insufficient_scope":
            needed += failure.get("required_scopes", [])
        return [scope for scope in self._scopes if scope in needed and scope not in token.scopes]

    def _challenge(self, token: Token, needed: Iterable[str]) -> str:
        # With the scopes that it has, or a client that asks for exactly these would lose them.
        wanted = dict.fromkeys([*token.scopes, *needed])
        missing = " and ".join(scope for scope in wanted if scope not in token.scopes)
        return challenge(self._site, wanted, "insufficient_scope", f"This call needs the scope {missing}.")


def _comes_from_chatgpt(params: JsonObject) -> bool:
    meta = params.get("_meta")
    return isinstance(meta, dict) and any(key.startswith("openai/") for key in meta)


def _with_security_schemes(tool: JsonObject) -> JsonObject:
    schemes = tool.get("_meta", {}).get("securitySchemes")
    return {**tool, "securitySchemes": schemes} if schemes else tool
