"""/ui: the page, its login, its calls, and the socket that makes a viewer count as connected.

A login travels in a header, never a cookie: browsers send a cookie to every port of a host, and so also to any
development server that the agent starts there.
"""

import asyncio
import base64
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from pydantic import NonNegativeInt, ValidationError
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from toolrig import Caller, JsonObject, Model, Result, Runtime, ToolError
from toolrig.core.entries import new_entry
from toolrig.core.permissions.grants import Grants
from toolrig.http.auth.owner import Owner
from toolrig.http.auth.rate_limit import TooManyAttempts
from toolrig.http.endpoints import Endpoint, peer_of
from toolrig_handlers.live.address import UI_PATH
from toolrig_handlers.live.credentials import Credentials
from toolrig_handlers.live.page import page
from toolrig_handlers.live.questions import Questions

_OWNER = Caller(client="ui", actor="person")
_SUBPROTOCOL = "toolrig"
_LOOK_S = 0.25
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}

Body = TypeVar("Body", bound=Model)


class _Login(Model):
    secret: str = ""
    ticket: str = ""


class _ToolCall(Model):
    name: str
    arguments: JsonObject


class _Answer(Model):
    id: str
    accepted: bool
    # An answer, or the reason for a refusal.
    text: str = ""
    offer: NonNegativeInt | None = None


class _Revocation(Model):
    id: str


class _Logout(Model):
    pass


def routes(runtime: Runtime) -> list[Endpoint]:
    ui = _Ui(runtime)
    guarded = [
        Route(f"{UI_PATH}/login", ui.log_in, methods=["POST"]),
        Route(f"{UI_PATH}/logout", ui.for_owner(_Logout, ui.log_out), methods=["POST"]),
        Route(f"{UI_PATH}/call", ui.for_owner(_ToolCall, ui.call), methods=["POST"]),
        Route(f"{UI_PATH}/answer", ui.for_owner(_Answer, ui.answer), methods=["POST"]),
        Route(f"{UI_PATH}/revoke", ui.for_owner(_Revocation, ui.revoke), methods=["POST"]),
    ]
    return [
        # The same bytes for everyone. Whatever it shows comes through the routes below.
        Endpoint(Route(UI_PATH, ui.show_page), "open", on_demand=True),
        *(Endpoint(route, "own", on_demand=True) for route in guarded),
        Endpoint(WebSocketRoute(f"{UI_PATH}/questions", ui.watch_questions), "own", on_demand=True),
    ]


class _Ui:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._store = runtime.store
        self._credentials = runtime.services.get(Credentials)
        self._questions = runtime.services.get(Questions)

    def for_owner(
        self, model: type[Body], respond: Callable[[Request, Body], Awaitable[Response]]
    ) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            try:
                if not await self._is_login(_bearer(request)):
                    return _failure("logged_out", "Log in again.", 401)
                return await respond(request, model.model_validate_json(await request.body()))
            except ValidationError as error:
                problem = error.errors()[0]
                return _failure("invalid_argument", " ".join([*map(str, problem["loc"]), problem["msg"]]), 400)
            except ToolError as error:
                return _reply(Result.failure(error))

        return endpoint

    async def show_page(self, request: Request) -> Response:
        # The form asks for the secret, and a server on stdio may not have made one yet.
        self._runtime.services.get(Owner).secret()
        guards = {"Content-Security-Policy": page().policy, "X-Frame-Options": "DENY"}
        return HTMLResponse(page().html, headers=_HEADERS | guards)

    async def log_in(self, request: Request) -> Response:
        try:
            given = _Login.model_validate_json(await request.body())
        except ValidationError:
            given = _Login()
        try:
            if given.ticket:
                admitted = await self._store.run(self._credentials.spend, "ticket", given.ticket)
                problem = "This link was used already, or has expired. Run `toolrig ui` again."
            else:
                owner = self._runtime.services.get(Owner)
                admitted = bool(given.secret) and owner.check(given.secret, peer_of(request))
                problem = "That is not the owner's secret."
        except TooManyAttempts as error:
            response = _failure("too_many_attempts", str(error), 429)
            response.headers["Retry-After"] = str(error.retry_after_s)
            return response
        if not admitted:
            return _failure("logged_out", problem, 401)
        self._record("ui_login", ok=True)
        login = await self._store.run(self._credentials.issue, "login")
        return _reply(Result(True, "", {"login": login}))

    async def log_out(self, request: Request, body: _Logout) -> Response:
        await self._store.run(self._credentials.spend, "login", _bearer(request))
        return _reply(Result(True, "", {}))

    async def call(self, request: Request, body: _ToolCall) -> Response:
        tool = self._runtime.catalog.tools.get(body.name)
        if tool is None or tool.spec.visibility != "app":
            raise ToolError("invalid_argument", "`name` is not one of the Live Workspace's tools.")
        return _reply(await self._runtime.invoke(body.name, body.arguments, _OWNER))

    async def answer(self, request: Request, body: _Answer) -> Response:
        question = await self._store.run(
            self._questions.answer, body.id, accepted=body.accepted, text=body.text, offer=body.offer
        )
        verdict = "Accepted" if body.accepted else "Declined"
        message = f"{verdict} the {question['kind']} of {question['tool']}."
        self._record("ui_answer", ok=True, message=message, parent=question["call_id"])
        return _reply(Result(True, message, {}))

    async def revoke(self, request: Request, body: _Revocation) -> Response:
        grant = await self._store.run(self._runtime.services.get(Grants).revoke, body.id, _OWNER)
        return _reply(Result(True, f"Revoked: {grant.description}.", {}))

    async def watch_questions(self, socket: WebSocket) -> None:
        """Sends the pending questions whenever they change. A browser can name a credential only as a subprotocol."""
        login = next((name for name in socket.scope["subprotocols"] if name != _SUBPROTOCOL), "")
        if not await self._is_login(login):
            await socket.close(1008)
            return
        await socket.accept(_SUBPROTOCOL)
        closed, sent = asyncio.ensure_future(socket.receive()), None
        try:
            with self._questions.watched(), suppress(WebSocketDisconnect):
                while not closed.done() and await self._is_login(login):
                    pending = await self._store.run(self._questions.pending)
                    if pending != sent:
                        await socket.send_json(pending)
                        sent = pending
                    await asyncio.wait([closed], timeout=_LOOK_S)
        finally:
            closed.cancel()

    async def _is_login(self, credential: str) -> bool:
        return await self._store.read(self._credentials.is_login, credential)

    def _record(self, event: str, **details: object) -> None:
        self._runtime.audit.append(new_entry(self._runtime, event, _OWNER) | details)


def _bearer(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")


def _failure(code: str, message: str, status: int) -> Response:
    return _reply(Result.failure(ToolError(code, message)), status)


def _reply(result: Result, status: int = 200) -> Response:
    images = [{"mimeType": image.mime_type, "data": base64.b64encode(image.data).decode()} for image in result.images]
    return JSONResponse({**result.envelope(), "images": images}, status, _HEADERS)
