"""Client ID metadata documents: a client whose id is an HTTPS URL describes itself at that URL."""

import asyncio
from collections.abc import Iterable
from urllib.parse import urlsplit

import httpx2
from mcp.server.auth.errors import stringify_pydantic_error
from pydantic import ValidationError

from toolrig.base.errors import ToolrigError
from toolrig.engines.public_web import NotPublic, public_client
from toolrig.http.oauth.clients import Client

_LARGEST_BYTES = 16 * 1024
_DEADLINE_S = 10


class BadDocument(ToolrigError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The client's metadata document cannot be used: {cause}")


class _Document(Client):
    token_endpoint_auth_methods_supported: tuple[str, ...] = ()


def names_a_document(client_id: str) -> bool:
    return client_id.startswith("https://")


async def fetch_client(url: str, allowed_hosts: Iterable[str]) -> Client:
    _check_url(url)
    try:
        document = _Document.model_validate_json(await _download(url, allowed_hosts))
    except ValidationError as error:
        raise BadDocument(stringify_pydantic_error(error)) from error
    if document.client_id != url:
        raise BadDocument("its client_id is not its own URL.")
    methods = {document.token_endpoint_auth_method or "none", *document.token_endpoint_auth_methods_supported}
    if document.client_secret or "none" not in methods:
        raise BadDocument("it must hold no secret, and allow the token_endpoint_auth_method `none`.")
    return document.model_copy(update={"token_endpoint_auth_method": "none"})


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise BadDocument("its URL is malformed.") from error
    if parts.path in ("", "/") or {".", ".."} & set(parts.path.split("/")) or "#" in url or "@" in parts.netloc:
        raise BadDocument("its URL needs a path, and cannot have dot segments, a fragment or a user name.")


async def _download(url: str, allowed_hosts: Iterable[str]) -> bytes:
    body = b""
    headers = {"Accept": "application/json", "Accept-Encoding": "identity"}
    try:
        async with (
            asyncio.timeout(_DEADLINE_S),
            await asyncio.to_thread(public_client, allowed_hosts) as client,
            client.stream("GET", url, headers=headers) as response,
        ):
            # Redirects too: the host that the consent page shows must be the one that answered.
            if response.status_code != 200:
                raise BadDocument(f"its URL answered {response.status_code}.")
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > _LARGEST_BYTES:
                    raise BadDocument(f"it is over {_LARGEST_BYTES} bytes.")
    except NotPublic as error:
        raise BadDocument(f"{error} The setting oauth_allow_hosts lets a host through.") from error
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, OverflowError, TimeoutError) as error:
        raise BadDocument(str(error) or "its server did not answer in time.") from error
    return body
