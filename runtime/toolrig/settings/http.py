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

    @field_validator("public_url")
    @classmethod
    def _one_origin(cls, url: str | None) -> str | None:
        return None if url is None else _origin(url)

    @field_validator("http_allow_origins")
    @classmethod
    def _origins(cls, urls: list[str]) -> list[str]:
        return [_origin(url) for url in urls]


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
