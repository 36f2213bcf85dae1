"""What a worker reaches on its controller: the join script, the bundle, enrolment and the link."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from pydantic import ValidationError
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from toolrig.base.errors import ToolError
from toolrig.core.runtime import Runtime
from toolrig.http.endpoints import Endpoint
from toolrig.remote import bootstrap
from toolrig.remote.controller.fleet import Fleet
from toolrig.remote.link import handshake
from toolrig.remote.link.handshake import Hello

_HELLO_S = 30
_NO_STORE = {"Cache-Control": "no-store"}
_STATUS_OF_REFUSAL = {"bad_invite": 401, "invalid_argument": 400}
_FINAL_REFUSALS = ("unknown_worker", "revoked", "protocol")


def worker_endpoints(runtime: Runtime) -> list[Endpoint]:
    fleet = runtime.services.get(Fleet)
    return [
        Endpoint(Route(handshake.SCRIPT_PATH, _script), "open"),
        Endpoint(Route(bootstrap.BUNDLE_PATH, partial(_invited, fleet, _bundle)), "own"),
        Endpoint(Route(handshake.INVITE_PATH, partial(_invited, fleet, _invite), methods=["GET", "POST"]), "own"),
        Endpoint(WebSocketRoute(handshake.LINK_PATH, partial(_link, fleet)), "own"),
    ]


async def _script(request: Request) -> Response:
    return PlainTextResponse(Path(bootstrap.__file__).read_bytes(), headers=_NO_STORE)


async def _invited(
    fleet: Fleet, respond: Callable[[Fleet, Request], Awaitable[Response]], request: Request
) -> Response:
    try:
        await fleet.runtime.store.read(fleet.registry.open_invite, _bearer(request))
        return await respond(fleet, request)
    except ToolError as error:
        status = _STATUS_OF_REFUSAL.get(error.code, 503)
        return JSONResponse({"error": error.code, "error_description": error.message}, status)


async def _bundle(fleet: Fleet, request: Request) -> Response:
    from toolrig.remote.controller.bundle import build_bundle

    packs = [pack.name for pack in fleet.runtime.catalog.packs]
    bundle = await asyncio.to_thread(build_bundle, packs, with_pip="pip" in request.query_params)
    return Response(bundle, media_type="application/zip", headers=_NO_STORE)


async def _invite(fleet: Fleet, request: Request) -> Response:
    code = _bearer(request)
    if request.method != "POST":
        invite = await fleet.runtime.store.read(fleet.registry.open_invite, code)
        return JSONResponse({"workdir": invite.workdir}, headers=_NO_STORE)
    try:
        hostname = str((await request.json())["hostname"])
    except (ValueError, LookupError, TypeError):
        raise ToolError("invalid_argument", "The body must be a JSON object with a `hostname`.") from None
    name, token = await fleet.runtime.store.run(fleet.registry.enrol, code, hostname)
    return JSONResponse({"name": name, "token": token}, headers=_NO_STORE)


async def _link(fleet: Fleet, websocket: WebSocket) -> None:
    try:
        enrolled = await fleet.runtime.store.read(fleet.registry.authenticate, _bearer(websocket))
        protocol = handshake.agreed_protocol(websocket.headers)
    except ToolError as error:
        final = {handshake.REFUSAL_HEADER: error.code} if error.code in _FINAL_REFUSALS else None
        await websocket.send_denial_response(PlainTextResponse(error.message, 403 if final else 503, final))
        return
    socket = _Socket(websocket)
    with suppress(ConnectionError, TimeoutError, ValidationError):
        await websocket.accept()
        async with asyncio.timeout(_HELLO_S):
            hello = Hello.model_validate_json(await socket.receive())
        if await fleet.worker(enrolled.id).serve(socket, hello, protocol):
            async with asyncio.timeout(_HELLO_S):
                await socket.close(handshake.REPLACED)


class _Socket:
    def __init__(self, websocket: WebSocket) -> None:
        self._websocket = websocket

    async def send(self, frame: bytes) -> None:
        try:
            await self._websocket.send_bytes(frame)
        except (WebSocketDisconnect, RuntimeError) as error:
            raise ConnectionError("the connection closed") from error

    async def receive(self) -> bytes:
        frame: bytes | None = (await self._websocket.receive()).get("bytes")
        if frame is None:
            raise ConnectionError("the connection closed")
        return frame

    async def close(self, code: int) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            await self._websocket.close(code)


def _bearer(connection: HTTPConnection) -> str:
    return connection.headers.get("authorization", "").partition(" ")[2].strip()
