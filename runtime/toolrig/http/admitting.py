"""The bounds on open requests, for MCP over HTTP."""

from contextlib import suppress
from functools import partial

from mcp.server.context import CallNext, HandlerResult
from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolrig.core.runtime import Runtime
from toolrig.http.endpoints import token_of
from toolrig.mcp.admission import BUSY, Admission, OpenRequest
from toolrig.mcp.server import Context

_KEY = "toolrig.open_request"
# A full server still reads a body of this size, to see whether it is a ping, a cancellation or an answer.
_SMALL_BODY_BYTES = 64 * 1024


class Admitting:
    """A request counts until its handler has ended and the client has read the response, or gone."""

    def __init__(self, runtime: Runtime, app: ASGIApp) -> None:
        self._admission = Admission(runtime)
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST":
            await self._app(scope, receive, send)
            return
        counted = scope[_KEY] = OpenRequest(self._admission)
        try:
            admitted = await self._admit(Request(scope, receive), counted)
            if isinstance(admitted, Response):
                await admitted(scope, receive, send)
            else:
                await self._app(scope, replaying(admitted, receive), partial(_send_and_drain, send, counted))
        finally:
            counted.release()

    async def middleware(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        """For the SDK's server. In the older protocol, a handler runs on after its client has hung up."""
        counted: OpenRequest | None = ctx.request.scope.get(_KEY) if ctx.request else None
        if counted is None or ctx.request is None:
            return await call_next(ctx)
        token = token_of(ctx.request)
        counted.hold()
        try:
            await counted.wait_for_turn(token.grant.id if token else "", ctx.method, ctx.params)
            return await call_next(ctx)
        finally:
            counted.release()

    async def _admit(self, request: Request, counted: OpenRequest) -> bytes | Response:
        """The body, or the refusal."""
        chunks, size = [], 0
        async for chunk in request.stream():
            chunks.append(chunk)
            size += len(chunk)
            counted.grow(len(chunk))
            if self._admission.is_overfull and size > _SMALL_BODY_BYTES:
                return _busy(None)
        body = b"".join(chunks)
        if self._admission.is_overfull:
            with suppress(ValueError):
                match from_json(body):
                    case {"method": str(method), "id": int() | str() as request_id} if method != "ping":
                        return _busy(request_id)
        return body


def replaying(body: bytes, receive: Receive) -> Receive:
    """Gives a body that has been read already, and then whatever comes next."""
    pending: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return pending.pop() if pending else await receive()

    return replay


def _busy(request_id: int | str | None) -> Response:
    return JSONResponse({"jsonrpc": "2.0", "id": request_id, "error": BUSY.model_dump()}, 429, {"Retry-After": "1"})


async def _send_and_drain(send: Send, counted: OpenRequest, message: Message) -> None:
    """uvicorn waits for a slow reader only before it writes, so a large body is followed by an empty one."""
    if counted.is_large and message.get("body") and not message.get("more_body"):
        await send({**message, "more_body": True})
        message = {"type": "http.response.body"}
    await send(message)
