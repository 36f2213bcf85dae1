"""Endpoints put together behind the guards."""

import copy
from collections.abc import Iterable

from starlette.applications import Starlette
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp

from toolrig.core.runtime import Runtime
from toolrig.http.auth.issuer import Issuer
from toolrig.http.auth.scopes import known_scopes
from toolrig.http.auth.tokens import Tokens
from toolrig.http.endpoints import Endpoint
from toolrig.http.guards import LARGEST_BODY_BYTES, OriginGuard, RequireToken
from toolrig.http.site import Site


def common_endpoints(runtime: Runtime) -> list[Endpoint]:
    """The health check, and whatever the groups bring."""
    brought = [endpoint for hooks in runtime.catalog.hooks() if hooks.routes for endpoint in hooks.routes()(runtime)]
    return [Endpoint(Route("/healthz", _health), "open", on_demand=True), *brought]


def build_app(runtime: Runtime, site: Site, endpoints: Iterable[Endpoint], *, check_tokens: bool = True) -> ASGIApp:
    judge = runtime.services.get(Issuer) if runtime.settings.oauth_issuer else runtime.services.get(Tokens)
    verify = judge.verify if check_tokens else None
    offered = list(known_scopes(runtime.catalog.packs))

    def guarded(endpoint: Endpoint) -> BaseRoute:
        if endpoint.protection != "token":
            return endpoint.route
        route = copy.copy(endpoint.route)
        route.app = RequireToken(route.app, site, verify, endpoint.scopes, offered)
        return route

    routes = Starlette(routes=[guarded(endpoint) for endpoint in endpoints])
    # Such a redirect would be built on the request's Host, and not on our base URL.
    routes.router.redirect_slashes = False
    app: ASGIApp = RequestBodyLimitMiddleware(routes, LARGEST_BODY_BYTES)
    if origins := runtime.settings.http_allow_origins:
        exposed = ["Mcp-Session-Id", "WWW-Authenticate"]
        app = CORSMiddleware(app, origins, allow_methods=["*"], allow_headers=["*"], expose_headers=exposed)
    return OriginGuard(app, site, origins)


async def _health(request: Request) -> Response:
    return JSONResponse({"ok": True})
