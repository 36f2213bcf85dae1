"""MCP at /mcp: the SDK's transport for both protocol eras, with the caller taken from the token."""

import asyncio
from dataclasses import replace

from mcp.server.auth.middleware.auth_context import AuthContextMiddleware
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from toolrig.core.call import Caller
from toolrig.core.runtime import Runtime
from toolrig.http.admitting import Admitting, replaying
from toolrig.http.auth.tokens import Token
from toolrig.http.endpoints import token_of
from toolrig.http.guards import LARGEST_BODY_BYTES
from toolrig.http.site import Site
from toolrig.http.step_up import StepUp
from toolrig.mcp.server import Context, build_server, local_owner

_REQUEST_ENDED = "toolrig.request_ended"


class McpEndpoint:
    def __init__(self, runtime: Runtime, site: Site) -> None:
        self._step_up = StepUp(runtime, site)
        server = build_server(runtime, _identify)
        if runtime.settings.http_auth == "oauth":
            server.middleware.insert(0, self._step_up.for_chatgpt)
        self._admitting = Admitting(runtime, self._serve)
        server.middleware.insert(0, self._admitting.middleware)
        self.sessions = StreamableHTTPSessionManager(server, max_request_body_size=LARGEST_BODY_BYTES)
        self._transport = AuthContextMiddleware(self.sessions.handle_request)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._admitting(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if token := token_of(request):
            # The SDK ties sessions and sealed request state to this user.
            scope["user"] = _user(token)
            if request.method == "POST" and self._step_up.may_need_more(token):
                body = await request.body()
                if refusal := await self._step_up.refusal(token, body):
                    await refusal(scope, receive, send)
                    return
                receive = replaying(body, receive)
        # A client that vanishes cancels nothing in the older protocol. Its request ending is the only sign.
        scope[_REQUEST_ENDED] = ended = asyncio.Event()
        try:
            await self._transport(scope, receive, send)
        finally:
            ended.set()


def _identify(context: Context) -> Caller:
    assert context.request is not None
    token = token_of(context.request)
    caller = token.caller if token else local_owner(context)
    return replace(caller, gone=context.request.scope[_REQUEST_ENDED])


def _user(token: Token) -> AuthenticatedUser:
    client_id = token.grant.client_id or token.grant.id
    access = AccessToken(token="", client_id=client_id, scopes=list(token.scopes), subject=token.subject)
    return AuthenticatedUser(access)
