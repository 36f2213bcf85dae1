from typing import Literal
from urllib.parse import urlsplit

from pydantic import AnyHttpUrl, Field, field_validator

from toolrig.base.model import Model


class HttpSettings(Model):
    """HTTP"""

    http_host: str = Field(default="127.0.0.1", min_length=1, description="Address that `serve --http` listens on.")
    http_port: int = Field(default=8765, ge=0, le=65535, description="Its port. 0 takes a free one.")
    http_auth: Literal["oauth", "none"] = Field(
        default="oauth", description="How callers prove who they are. `none` works on loopback only."
    )
    public_url: str | None = Field(
        default=None, description="Where clients reach `serve --http`, such as a tunnel's https://HOST."
    )
    http_allow_origins: list[str] = Field(default=[], description="Other web origins whose pages may call the server.")
    oauth_access_ttl_s: int = Field(default=3600, ge=1, description="How long an access token lasts.")
    oauth_refresh_ttl_s: int = Field(default=30 * 86400, ge=1, description="How long an unused refresh token lasts.")
    oauth_allow_hosts: list[str] = Field(
        default=[], description="Hosts whose client ID metadata documents are fetched although they are not public."
    )
    oauth_issuer: str | None = Field(
        default=None, description="An outside issuer whose tokens are accepted, exactly as their `iss` names it."
    )
    oauth_audience: str | None = Field(
        default=None, description="The `aud` that those tokens must have. Unset: this server's /mcp URL."
    )
    oauth_jwks_url: str | None = Field(
        default=None, description="Where that issuer's keys are. Unset: where its metadata says."
    )

    @field_validator("oauth_issuer", "oauth_jwks_url")
    @classmethod
    def _safe_to_trust(cls, url: str | None) -> str | None:
        if url is not None and not is_safe_to_trust(url):
            raise ValueError("give an https URL; plain http is for this machine only")
        return url

    @field_validator("public_url")
    @classmethod
    def _one_origin(cls, url: str | None) -> str | None:
        return None if url is None else _origin(url)

    @field_validator("http_allow_origins")
    @classmethod
    def _origins(cls, urls: list[str]) -> list[str]:
        return [_origin(url) for url in urls]


def is_safe_to_trust(url: str) -> bool:
    """Whether nobody on the way could swap the keys that are fetched from this URL."""
    parts = urlsplit(url)
    if parts.scheme == "http":
        return parts.hostname in ("localhost", "127.0.0.1", "::1")
    return parts.scheme == "https" and bool(parts.hostname)


def _origin(text: str) -> str:
    """Spelled as browsers do: lower case, punycode, no default port and no slash."""
    advice = "give only a scheme, a host and perhaps a port, such as https://box.example.com"
    try:
        url = urlsplit(str(AnyHttpUrl(text)))
    except ValueError:
        raise ValueError(advice) from None
    if url.path != "/" or url.query or url.fragment or "@" in url.netloc:
        raise ValueError(advice)
    return f"{url.scheme}://{url.netloc}"
