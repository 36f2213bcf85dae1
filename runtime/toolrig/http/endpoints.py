"""What a `routes` hook returns: Starlette routes, each saying how it is protected."""

from dataclasses import dataclass
from typing import Literal

from starlette.requests import HTTPConnection
from starlette.routing import Route, WebSocketRoute

from toolrig.core.call import Caller
from toolrig.http.auth.tokens import Token

TOKEN_KEY = "toolrig.token"


@dataclass(frozen=True, slots=True)
class Endpoint:
    """One route. Host, Origin and the size of the body are checked before any of them.

    `protection` is one of:
    - `open`: anyone who reaches the server may use it.
    - `token`: the server asks for a bearer token with `scopes`, unless it runs with `--auth none`.
    - `own`: the handler checks a credential of its own, such as a link's token or a cookie. Without one it must
      answer 401, 403 or 404, redirect to a login, or close the WebSocket before accepting it.

    With `on_demand`, the loopback listener of a stdio server serves it too.
    """

    route: Route | WebSocketRoute
    protection: Literal["open", "token", "own"]
    scopes: tuple[str, ...] = ()
    on_demand: bool = False


def token_of(connection: HTTPConnection) -> Token | None:
    """Inside a `token` route: the caller's token, or None under `--auth none`."""
    token: Token | None = connection.scope[TOKEN_KEY]
    return token


def caller_of(connection: HTTPConnection) -> Caller:
    """Inside a `token` route: who is calling."""
    token = token_of(connection)
    return token.caller if token else Caller(client="http")


def peer_of(connection: HTTPConnection) -> str:
    """The address to count attempts against. A proxy on this machine names it in X-Forwarded-For."""
    return connection.client.host if connection.client else ""
