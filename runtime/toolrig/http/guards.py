"""What a request must pass before its route sees it."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from toolrig.base.product import product
from toolrig.http.auth.issuer import IssuerUnreachable
from toolrig.http.auth.tokens import Token
from toolrig.http.endpoints import TOKEN_KEY
from toolrig.http.site import MCP_PATH, RESOURCE_METADATA_PATH, Site

LARGEST_BODY_BYTES = 32 * 1024 * 1024


def refusal(status: int, error: str, description: str, headers: Mapping[str, str] | None = None) -> ASGIApp:
    """An error in OAuth's shape. A WebSocket is closed before it is accepted, which its client sees as 403."""
    response = JSONResponse({"error": error, "error_description": description}, status, headers)

    async def refuse(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await response(scope, receive, send)

    return refuse


def challenge(site: Site, scopes: Iterable[str], error: str = "", description: str = "") -> str:
    """The value of WWW-Authenticate. `description` is ours, never the caller's text."""
    parameters = {
        "error": error,
        "error_description": description,
        "resource_metadata": site.base_url + RESOURCE_METADATA_PATH + MCP_PATH,
        "scope": " ".join(scopes),
    }
    return "Bearer " + ", ".join(f'{name}="{value}"' for name, value in parameters.items() if value)


class OriginGuard:
    """Keeps out other sites' pages: by Host when they rebind their name to us, by Origin when they call across."""

    def __init__(self, app: ASGIApp, site: Site, allowed_origins: Collection[str]) -> None:
        self._app = app
        self._names = site.host_names
        self._origins = {site.base_url, *allowed_origins}
        self._public_name = urlsplit(site.public_url).hostname if site.public_url else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._objection(scope) or self._app)(scope, receive, send)

    def _objection(self, scope: Scope) -> ASGIApp | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        name = _name_in(host)
        # The address that the request arrived at is no name that anybody could rebind.
        if name not in self._names and name != scope["server"][0]:
            return refusal(421, "unknown_host", "This server does not go by that name. Start it with --public-url.")
        origin = headers.get("origin")
        if origin is not None and origin not in self._origins and not self._is_own_page(origin, host, name):
            return refusal(403, "foreign_origin", "Pages of that origin may not call this server.")
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > LARGEST_BODY_BYTES:
            return refusal(413, "too_large", f"The body is over {LARGEST_BODY_BYTES} bytes.")
        return None

    def _is_own_page(self, origin: str, host: str, name: str) -> bool:
        # Under the public name only the public URL counts, so that its plain-HTTP twin does not.
        return origin == f"http://{host}" and (name != self._public_name or name in ("localhost", "127.0.0.1"))


def _name_in(host: str) -> str:
    name, colon, port = host.rpartition(":")
    return (name if colon and port.isdecimal() else host).removeprefix("[").removesuffix("]")


class RequireToken:
    """`verify` is None under `--auth none`. `offered` are the scopes that a client without a token should ask for."""

    def __init__(
        self,
        app: ASGIApp,
        site: Site,
        verify: Callable[[str, str], Awaitable[Token | None]] | None,
        needed: Collection[str],
        offered: Collection[str],
    ) -> None:
        self._app = app
        self._site = site
        self._verify = verify
        self._needed = needed
        self._offered = offered

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = await self._next(scope)
        await app(scope, receive, send)

    async def _next(self, scope: Scope) -> ASGIApp:
        if self._verify is None:
            scope[TOKEN_KEY] = None
            return self._app
        scheme, _, text = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            header = {"WWW-Authenticate": challenge(self._site, self._offered)}
            advice = f"Send a bearer token, from OAuth or `{product().name} token create`."
            return refusal(401, "unauthorized", advice, header)
        try:
            token = await self._verify(text.strip(), self._site.resource)
        except IssuerUnreachable:
            return refusal(503, "temporarily_unavailable", "The issuer's keys cannot be fetched. Try again later.")
        if token is None:
            return self._refuse(401, self._offered, "invalid_token", "The token is unknown, expired or revoked.")
        if missing := [name for name in self._needed if name not in token.scopes]:
            description = f"This needs the scope {' and '.join(missing)}."
            return self._refuse(403, (*token.scopes, *missing), "insufficient_scope", description)
        scope[TOKEN_KEY] = token
        return self._app

    def _refuse(self, status: int, scopes: Iterable[str], error: str, description: str) -> ASGIApp:
        header = challenge(self._site, scopes, error, description)
        return refusal(status, error, description, {"WWW-Authenticate": header})
