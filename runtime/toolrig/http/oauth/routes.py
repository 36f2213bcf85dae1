"""The OAuth endpoints. Each wraps the SDK's handler with what that leaves out."""

from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl, urlsplit

from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.metadata import MetadataHandler, ProtectedResourceMetadataHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.provider import RegistrationError, construct_redirect_uri
from mcp.server.auth.routes import AUTHORIZATION_PATH, REGISTRATION_PATH, REVOCATION_PATH, TOKEN_PATH, build_metadata
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import OAuthMetadata, ProtectedResourceMetadata
from pydantic import AnyHttpUrl
from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from toolrig.base.product import product
from toolrig.core.runtime import Runtime
from toolrig.http.auth.owner import Owner
from toolrig.http.auth.rate_limit import RateLimit, TooManyAttempts
from toolrig.http.endpoints import Endpoint, peer_of
from toolrig.http.oauth.client_documents import BadDocument, fetch_client, names_a_document
from toolrig.http.oauth.clients import DigestAuthenticator
from toolrig.http.oauth.consent import Consent
from toolrig.http.oauth.pages import problem_page, with_retry_after
from toolrig.http.oauth.provider import CONSENT_PATH, Provider
from toolrig.http.site import MCP_PATH, RESOURCE_METADATA_PATH, Site

# Anyone can post to these routes, and none needs more.
_LARGEST_BODY_BYTES = 32 * 1024


def oauth_endpoints(runtime: Runtime, site: Site) -> list[Endpoint]:
    provider = Provider(runtime, site)
    about_resource = ProtectedResourceMetadataHandler(_resource_metadata(provider, runtime)).handle
    resource_endpoints = [
        Endpoint(_route(RESOURCE_METADATA_PATH + MCP_PATH, about_resource, "GET"), "open"),
        # Some clients look only here.
        Endpoint(_route(RESOURCE_METADATA_PATH, about_resource, "GET"), "open"),
    ]
    # Where a company signs people in, the owner's secret must not be a second way in.
    if runtime.settings.oauth_issuer:
        return resource_endpoints
    handlers = _Handlers(runtime, provider)
    consent = Consent(provider, runtime.services.get(Owner))
    about_server = MetadataHandler(_server_metadata(provider)).handle
    return [
        Endpoint(_route("/.well-known/oauth-authorization-server", about_server, "GET"), "open"),
        *resource_endpoints,
        Endpoint(_route(REGISTRATION_PATH, handlers.register, "POST"), "open"),
        Endpoint(_route(AUTHORIZATION_PATH, handlers.authorize, "GET", "POST"), "open"),
        Endpoint(_route(CONSENT_PATH, consent.handle, "GET", "POST"), "own"),
        Endpoint(_route(TOKEN_PATH, handlers.token, "POST"), "own"),
        Endpoint(_route(REVOCATION_PATH, handlers.revoke, "POST"), "own"),
    ]


class _Handlers:
    def __init__(self, runtime: Runtime, provider: Provider) -> None:
        self._provider = provider
        self._allowed_hosts = runtime.settings.oauth_allow_hosts
        self._registrations = RateLimit(runtime.clock, per_peer=10, overall=30)
        self._authorizations = RateLimit(runtime.clock, per_peer=30, overall=120)
        authenticator = DigestAuthenticator(provider)
        self._register = RegistrationHandler(provider, ClientRegistrationOptions(enabled=True)).handle
        self._authorize = AuthorizationHandler(provider).handle
        self._token: Callable[[Request], Awaitable[Response]] = TokenHandler(provider, authenticator).handle
        self.revoke = RevocationHandler(provider, authenticator).handle

    async def register(self, request: Request) -> Response:
        try:
            self._registrations.count(peer_of(request))
        except TooManyAttempts as error:
            return with_retry_after(_error(429, "temporarily_unavailable", str(error)), error)
        response = await self._register(request)
        response.headers["Cache-Control"] = "no-store"
        return response

    async def authorize(self, request: Request) -> Response:
        params = await request.form(max_files=0) if request.method == "POST" else request.query_params
        client_id = str(params.get("client_id", ""))
        try:
            self._authorizations.count(peer_of(request))
            # Only here is a document fetched. The stored copy serves refreshes, even while its host is down.
            if names_a_document(client_id):
                await self._provider.register_client(await fetch_client(client_id, self._allowed_hosts))
        except TooManyAttempts as error:
            return with_retry_after(_problem(request, 429, "temporarily_unavailable", str(error)), error)
        except BadDocument as error:
            return _problem(request, 400, "invalid_client", str(error))
        except RegistrationError as error:
            return _problem(request, 400, "invalid_client", str(BadDocument(error.error_description or "")))
        response = await self._authorize(request)
        location, issuer = response.headers.get("location"), self._provider.site.base_url
        if location is None:
            failure = from_json(bytes(response.body))
            return _problem(request, response.status_code, failure["error"], failure["error_description"])
        if location.startswith(f"{issuer}{CONSENT_PATH}?"):
            return response
        # Anyone can register an address, so a link to us with a fault in it must not carry a person there.
        if _in_browser(request) and not await self._provider.is_approved(client_id):
            cause = dict(parse_qsl(urlsplit(location).query)).get("error_description", "")
            return problem_page(400, f"The client's request is not valid. {cause}")
        response.headers["location"] = construct_redirect_uri(location, iss=issuer)
        return response

    async def token(self, request: Request) -> Response:
        form = await request.form(max_files=0)
        if not all(self._provider.is_our_resource(str(resource)) for resource in form.getlist("resource")):
            return _error(400, "invalid_target", f"This server issues tokens only for {self._provider.site.resource}.")
        return await self._token(request)


def _route(path: str, handler: Callable[[Request], Awaitable[Response]], *methods: str) -> Route:
    return Route(path, handler, methods=methods, max_body_size=_LARGEST_BODY_BYTES)


def _error(status: int, error: str, description: str) -> Response:
    return JSONResponse({"error": error, "error_description": description}, status, {"Cache-Control": "no-store"})


def _problem(request: Request, status: int, error: str, description: str) -> Response:
    return problem_page(status, description) if _in_browser(request) else _error(status, error, description)


def _in_browser(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def _server_metadata(provider: Provider) -> OAuthMetadata:
    registration = ClientRegistrationOptions(enabled=True, valid_scopes=list(provider.scopes))
    standard = build_metadata(AnyHttpUrl(provider.site.base_url), None, registration, RevocationOptions(enabled=True))
    return OAuthMetadata.model_validate(
        {
            **standard.model_dump(),
            # As text, or it gains a slash. Clients compare it with `iss` letter by letter.
            "issuer": provider.site.base_url,
            "client_id_metadata_document_supported": True,
            "authorization_response_iss_parameter_supported": True,
        }
    )


def _resource_metadata(provider: Provider, runtime: Runtime) -> ProtectedResourceMetadata:
    return ProtectedResourceMetadata.model_validate(
        {
            "resource": provider.site.resource,
            "resource_name": product().name,
            "authorization_servers": [runtime.settings.oauth_issuer or provider.site.base_url],
            "scopes_supported": list(provider.scopes),
        }
    )
