"""Requests through a provider's own SDK, which knows what to retry and how long to wait."""

import importlib
from collections.abc import Mapping

import httpx2

from toolrig import ToolError, __version__
from toolrig.engines.public_web import transport_to

_CONNECT_TIMEOUT_S = 10
_TRANSPORT_HEADERS = ("host", "accept", "accept-encoding", "connection", "content-length")


class RequestFailed(Exception):
    """`status` is that of the last answer, or None if there was no connection."""

    def __init__(self, cause: str, tries: int, status: int | None) -> None:
        super().__init__(cause)
        self.tries = tries
        self.status = status


class SdkClient:
    """For one request at a time. Build it in a thread, as it imports the SDK and loads the certificates."""

    def __init__(self, sdk: str, base_url: httpx2.URL, headers: Mapping[str, str], retries: int) -> None:
        try:
            transport = transport_to(base_url)
        except httpx2.ProxyError as error:
            raise ToolError("unavailable", str(error)) from None
        self._sdk = importlib.import_module(sdk)
        self._headers = {"Content-Type": "application/json", "User-Agent": f"toolrig/{__version__}", **headers}
        self._tries = 0
        client_class = self._sdk.AsyncAnthropic if sdk == "anthropic" else self._sdk.AsyncOpenAI
        self._client = client_class(
            # Any key keeps the SDK from looking for the user's. The real one is among our headers.
            api_key="unused",
            max_retries=retries,
            # Only the agent's own time budget limits a reply.
            timeout=httpx2.Timeout(None, connect=_CONNECT_TIMEOUT_S),
            http_client=httpx2.AsyncClient(transport=transport, event_hooks={"request": [self._before_each_try]}),
        )

    async def post(self, url: httpx2.URL, body: bytes) -> httpx2.Response:
        """A successful response, or `RequestFailed` once the retries are used up."""
        self._tries = 0
        try:
            response: httpx2.Response = await self._client.post(str(url), cast_to=httpx2.Response, content=body)
        except self._sdk.APIStatusError as error:
            raise RequestFailed(
                error_in(error.response) or error.response.text, self._tries, error.status_code
            ) from None
        except self._sdk.APIConnectionError as error:
            cause = error.__cause__ or error
            raise RequestFailed(str(cause) or type(cause).__name__, self._tries, None) from None
        return response

    async def close(self) -> None:
        await self._client.close()

    async def _before_each_try(self, request: httpx2.Request) -> None:
        """The SDKs add headers from variables such as OPENAI_CUSTOM_HEADERS, which are not meant for every host."""
        self._tries += 1
        headers = httpx2.Headers(
            {name: request.headers[name] for name in _TRANSPORT_HEADERS if name in request.headers}
        )
        headers.update(self._headers)
        if request.url.userinfo:
            headers["Authorization"] = request.headers["Authorization"]
        request.headers = headers


def error_in(response: httpx2.Response) -> str:
    """The message of an error in either provider's form, or an empty text."""
    try:
        return str(response.json()["error"]["message"])
    except (LookupError, TypeError, ValueError, RecursionError):
        return ""
