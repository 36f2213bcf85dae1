"""Tokens from an outside OAuth issuer: signed JWTs, which PyJWT checks against the issuer's published keys."""

import asyncio
import logging
import math
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from toolrig.core.services import Service
from toolrig.http.auth.tokens import TOKEN_PREFIX, Grant, Token, Tokens
from toolrig.settings.http import is_safe_to_trust

if TYPE_CHECKING:
    from jwt import PyJWK, PyJWKClient

    from toolrig.core.runtime import Runtime

logger = logging.getLogger(__name__)

# Only those with a public key. With a shared secret, whoever can check a token can make one.
_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
_CLOCK_SKEW_S = 10
_TIMEOUT_S = 10
# After a failed fetch, requests are turned away for this long, so that they do not queue up behind one another.
_PAUSE_S = 2


class IssuerUnreachable(Exception):
    """No token can be judged for now."""


class Issuer(Service):
    def __init__(self, runtime: "Runtime") -> None:
        super().__init__(runtime)
        self._url = runtime.settings.oauth_issuer or ""
        self._keys: PyJWKClient | None = None
        self._one_lookup = asyncio.Lock()
        self._failed_at = -math.inf

    async def verify(self, text: str, resource: str) -> Token | None:
        """The token, if it is the issuer's and meant for this server, or one that `token create` made."""
        if text.startswith(TOKEN_PREFIX):
            return await self.runtime.services.get(Tokens).verify(text, resource)
        import jwt

        try:
            key = await self._key_for(text)
            claims = jwt.decode(
                text,
                key.key,
                algorithms=_ALGORITHMS,
                issuer=self._url,
                audience=self.runtime.settings.oauth_audience or resource,
                leeway=_CLOCK_SKEW_S,
                options={"require": ["exp", "iss", "aud", "sub"]},
            )
        # A token that names an algorithm for another kind of key gives a TypeError.
        except (jwt.PyJWTError, TypeError) as error:
            logger.info("Refused a token: %s", error)
            return None
        client = str(claims.get("client_id") or claims.get("azp") or claims.get("cid") or "oauth")
        scopes = _scopes(claims)
        grant = Grant(self._url, client, client, scopes, resource, created_at=claims.get("iat", 0))
        return Token(grant, scopes, claims["exp"], spent=False, binding=None, subject=claims["sub"])

    async def _key_for(self, text: str) -> "PyJWK":
        import jwt

        key_id = jwt.get_unverified_header(text).get("kid")
        clock = asyncio.get_running_loop().time
        async with self._one_lookup:
            if clock() < self._failed_at + _PAUSE_S:
                raise IssuerUnreachable
            try:
                return await asyncio.to_thread(self._look_up, key_id)
            except (IssuerUnreachable, jwt.PyJWKClientConnectionError, ValueError) as error:
                self._failed_at = clock()
                logger.warning("Cannot fetch the keys of %s: %s", self._url, error)
                raise IssuerUnreachable from error

    def _look_up(self, key_id: Any) -> "PyJWK":
        from jwt import PyJWKClient

        if self._keys is None:
            url = self.runtime.settings.oauth_jwks_url or _discover_keys(self._url)
            self._keys = PyJWKClient(url, timeout=_TIMEOUT_S)
        if key_id is None and len(keys := self._keys.get_jwk_set().keys) == 1:
            return keys[0]
        return self._keys.get_signing_key(key_id)


def _discover_keys(issuer: str) -> str:
    """The `jwks_uri` in the issuer's metadata, which OpenID Connect and RFC 8414 keep in different places."""
    import httpx2

    parts = urlsplit(issuer.rstrip("/"))
    places = [
        f"{parts.geturl()}/.well-known/openid-configuration",
        f"{parts.scheme}://{parts.netloc}/.well-known/oauth-authorization-server{parts.path}",
    ]
    for place in places:
        try:
            response = httpx2.get(place, timeout=_TIMEOUT_S, trust_env=parts.scheme == "https")
        except httpx2.HTTPError as error:
            raise IssuerUnreachable(f"{place}: {error}") from error
        if response.is_success:
            match response.json():
                case {"issuer": str(named), "jwks_uri": str(url)} if named == issuer and is_safe_to_trust(url):
                    return url
            raise IssuerUnreachable(f"{place} names another issuer, or no https `jwks_uri`. Check `oauth_issuer`.")
    raise IssuerUnreachable("it publishes no metadata. Set `oauth_jwks_url`.")


def _scopes(claims: dict[str, Any]) -> tuple[str, ...]:
    """RFC 9068 has them in `scope`, between spaces. Some issuers use `scp`, or a list."""
    granted = claims.get("scope", claims.get("scp"))
    words = " ".join(map(str, granted)) if isinstance(granted, list) else granted
    names = words.split() if isinstance(words, str) else []
    # They may be repeated in a challenge, inside quotes.
    return tuple(name for name in names if name.isascii() and name.isprintable() and not {'"', "\\"} & set(name))
