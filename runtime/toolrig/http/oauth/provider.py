"""What the SDK's OAuth handlers ask of us: requests that wait for consent, then codes and tokens."""

import math
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from logging import getLogger

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    TokenError,
    construct_redirect_uri,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import AnyHttpUrl
from pydantic_core import from_json

from toolrig.core.runtime import Runtime
from toolrig.http.auth.scopes import known_scopes
from toolrig.http.auth.tokens import Kind, Token, Tokens
from toolrig.http.oauth.clients import Client, Clients
from toolrig.http.site import Site

logger = getLogger(__name__)

CONSENT_PATH = "/consent"

_CONSENT_TTL_S = 600
_CODE_TTL_S = 120
# Clients ask for this by habit, when they refresh too. They get a refresh token without it.
_OFFLINE = "offline_access"
_BOUND_TO_CODE = {"code_challenge", "redirect_uri", "redirect_uri_provided_explicitly"}


@dataclass(frozen=True, slots=True)
class Waiting:
    """An authorization request that the owner has not answered."""

    id: str
    client: Client
    params: AuthorizationParams
    scopes: Sequence[str]
    expires_at: float


class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    """Expiry is judged by `Tokens`, on the runtime's clock, so the SDK is given no times to judge."""

    def __init__(self, runtime: Runtime, site: Site) -> None:
        self.site = site
        self.scopes = known_scopes(runtime.catalog.packs)
        self._runtime = runtime
        self._store = runtime.store
        self.clients = Clients(runtime)
        self._tokens = runtime.services.get(Tokens)
        self._waiting: dict[str, Waiting] = {}

    def is_our_resource(self, resource: str | None) -> bool:
        """Clients that name none, or only the origin, get a token for /mcp all the same."""
        try:
            return not resource or str(AnyHttpUrl(resource)).rstrip("/") in (self.site.resource, self.site.base_url)
        except ValueError:
            return False

    async def get_client(self, client_id: str) -> Client | None:
        return await self._store.read(self.clients.find, client_id)

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        await self._store.run(self.clients.register, client_info)

    async def is_approved(self, client_id: str) -> bool:
        return await self._store.read(self.clients.is_approved, client_id)

    async def authorize(self, client: OAuthClientInformationFull, params: AuthorizationParams) -> str:
        assert isinstance(client, Client)
        if not re.fullmatch(r"[\w-]{43}", params.code_challenge, re.ASCII):
            raise AuthorizeError("invalid_request", "code_challenge must be a SHA-256 digest in base64url.")
        if not self.is_our_resource(params.resource):
            raise AuthorizeError("invalid_target", f"This server issues tokens only for {self.site.resource}.")
        asked = set(params.scopes or ()) - {_OFFLINE}
        scopes = [scope for scope in self.scopes if scope in asked or not asked]
        if not scopes:
            raise AuthorizeError("invalid_scope", f"The scopes are: {' '.join(self.scopes)}.")
        now = self._runtime.clock()
        self._waiting = {key: other for key, other in self._waiting.items() if other.expires_at > now}
        request = Waiting(secrets.token_urlsafe(24), client, params, scopes, now + _CONSENT_TTL_S)
        self._waiting[request.id] = request
        return f"{self.site.base_url}{CONSENT_PATH}?request={request.id}"

    def waiting(self, request_id: str) -> Waiting | None:
        request = self._waiting.get(request_id)
        return request if request and request.expires_at > self._runtime.clock() else None

    async def approve(self, request: Waiting, scopes: Sequence[str]) -> str:
        """Where to send the browser, with the code."""
        # Before the wait, so that a second click finds the request answered.
        del self._waiting[request.id]
        code = await self._store.run(self._grant, request, scopes)
        return self._answer(request, code=code)

    def deny(self, request: Waiting) -> str:
        del self._waiting[request.id]
        return self._answer(request, error="access_denied")

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> AuthorizationCode | None:
        code = await self._store.read(self._find, "code", authorization_code, client)
        if code is None:
            return None
        return AuthorizationCode(
            code=authorization_code,
            client_id=client.client_id,
            scopes=list(code.scopes),
            expires_at=math.inf,
            **from_json(code.binding or ""),
        )

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        return await self._store.run(self._exchange, "code", authorization_code.code, client)

    async def load_refresh_token(self, client: OAuthClientInformationFull, refresh_token: str) -> RefreshToken | None:
        token = await self._store.read(self._find, "refresh", refresh_token, client)
        if token is None:
            return None
        return RefreshToken(token=refresh_token, client_id=client.client_id, scopes=[*token.scopes, _OFFLINE])

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        narrowed = [scope for scope in scopes if scope != _OFFLINE]
        return await self._store.run(self._exchange, "refresh", refresh_token.token, client, narrowed)

    async def load_access_token(self, token: str) -> AccessToken | None:
        found = await self._store.read(self._tokens.find, "access", token)
        if found is None or found.grant.client_id is None:
            return None
        return AccessToken(token=token, client_id=found.grant.client_id, scopes=list(found.scopes))

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        kind: Kind = "access" if isinstance(token, AccessToken) else "refresh"
        if found := await self._store.read(self._tokens.find, kind, token.token):
            await self._store.run(self._tokens.revoke, found.grant.id)

    def _grant(self, request: Waiting, scopes: Sequence[str]) -> str:
        client, binding = request.client, request.params.model_dump_json(include=_BOUND_TO_CODE)
        granting = self._tokens.granting(client.name, scopes, client_id=client.client_id, resource=self.site.resource)
        with granting as grant:
            self.clients.mark_approved(client)
            return self._tokens.issue(grant, "code", _CODE_TTL_S, binding=binding)

    def _answer(self, request: Waiting, **outcome: str) -> str:
        params = request.params
        return construct_redirect_uri(str(params.redirect_uri), **outcome, state=params.state, iss=self.site.base_url)

    def _find(self, kind: Kind, text: str, client: OAuthClientInformationFull) -> Token | None:
        token = self._tokens.find(kind, text)
        if token and (token.grant.client_id, token.grant.resource) == (client.client_id, self.site.resource):
            return token
        return None

    def _exchange(
        self, kind: Kind, text: str, client: OAuthClientInformationFull, narrowed: Sequence[str] = ()
    ) -> OAuthToken:
        settings = self._runtime.settings
        with self._tokens.atomically():
            token = self._find(kind, text, client)
            if token and self._tokens.spend(text):
                scopes = narrowed or token.scopes
                answer = OAuthToken(
                    access_token=self._tokens.issue(token.grant, "access", settings.oauth_access_ttl_s, scopes=scopes),
                    expires_in=settings.oauth_access_ttl_s,
                    scope=" ".join(scopes),
                )
                if "refresh_token" in client.grant_types:
                    answer.refresh_token = self._tokens.issue(token.grant, "refresh", settings.oauth_refresh_ttl_s)
                self._tokens.sweep()
                return answer
        if token:
            # Two parties hold it, and we cannot tell which is the thief.
            self._tokens.revoke(token.grant.id)
            logger.warning("A %s token of %s was used twice, so its access is revoked", kind, token.grant.name)
        raise TokenError("invalid_grant", "This was used before, so every token from it is revoked. Authorize again.")
