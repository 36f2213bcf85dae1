"""Calls to an HTTP API, for the handlers that `toolrig import openapi` writes."""

import asyncio
import base64
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar
from urllib.parse import quote, quote_plus

import httpx2
from pydantic import BaseModel, TypeAdapter, ValidationError

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.base.product import product
from toolrig.core.call import Call
from toolrig.core.runtime import Runtime
from toolrig.core.services import Service

__all__ = ["ERRORS", "Api"]

Answer = TypeVar("Answer")
# Parameters of the tool. A mapping also gives the API's name for each.
Names: TypeAlias = Sequence[str] | Mapping[str, str]

# The codes that a call can give besides the built-in `not_found`, `timeout` and `unavailable`.
ERRORS = {
    "api_rejected": "The API refused the request as not valid.",
    "api_unauthorized": "The API does not accept the secret, or it does not allow this.",
    "api_conflict": "The request conflicts with the API's present state.",
    "api_rate_limited": "The API has had too many requests. Try again later.",
    "api_error": "The API failed, or gave an answer that its description does not allow.",
}
_CODES = {401: "api_unauthorized", 403: "api_unauthorized", 404: "not_found", 410: "not_found"}
_CODES |= {409: "api_conflict", 429: "api_rate_limited"}
_LARGEST_ANSWER_BYTES = 16 * 1024 * 1024
_LONGEST_QUOTE = 1000


class _Connections(Service):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self.client = httpx2.AsyncClient()

    async def close(self) -> None:
        await self.client.aclose()


@dataclass(frozen=True, slots=True)
class Api:
    """One call's way to an API. No redirect is followed, so the secret goes to `base_url` only."""

    call: Call
    # Its settings are this with `_base_url` and `_token` after it. Errors name them.
    name: str
    base_url: str | None
    secret: str | None
    # How the secret is sent. For `basic` it is "user:password". The last three need `secret_name`.
    scheme: Literal["bearer", "basic", "header", "query", "cookie"] = "bearer"
    secret_name: str = ""
    timeout_s: float = 60

    async def send(
        self,
        method: str,
        path: str,
        *,
        returns: type[Answer],
        query: Names = (),
        headers: Names = (),
        body: Names | str | None = None,
        styles: Mapping[str, str] | None = None,
        media_type: str = "application/json",
        arguments: JsonObject | None = None,
    ) -> Answer:
        """Send the call's arguments, or else `arguments`, each where it is named. Raises `ToolError` on a failure.

        `body` names the parameters that are its keys, or the one parameter that is all of it.
        `styles` has, by the API's name of a query parameter, the character between its items, `deepObject` or `json`.
        """
        if not self.base_url:
            raise ToolError("unavailable", f"The API's address is not set. Set {self._variable('base_url')}.")
        given = self.call.own_arguments if arguments is None else arguments
        # A body gets no defaults: in an update they would overwrite what the caller left alone.
        defaulted = {name: value for name, value in self.call.spec.with_defaults(given).items() if value is not None}
        filled = re.sub(r"\{(\w+)\}", lambda found: _segment(found[1], defaulted[found[1]]), path)
        pairs = [pair for item in _picked(query, defaulted).items() for pair in _query_pairs(*item, styles or {})]
        sent = {"Accept": "application/json, */*;q=0.5", "User-Agent": f"{product().name}/{product().version}"}
        sent |= {name: _header_value(name, value) for name, value in _picked(headers, defaulted).items()}
        self._add_secret(sent, pairs)
        content = None
        if body is not None and (not isinstance(body, str) or body in given):
            content = json.dumps(given[body] if isinstance(body, str) else _picked(body, given)).encode()
            sent["Content-Type"] = media_type
        response, text = await self._exchange(method, self.base_url.rstrip("/") + filled, pairs, sent, content)
        if not response.is_success:
            raise self._failure(response, text)
        try:
            answer = TypeAdapter(returns).validate_python(_decoded(text, returns))
        except ValidationError as error:
            message = f"The request succeeded, but the answer is not as the API describes it: {self._quoted(text)}"
            raise ToolError("api_error", message, http_status=response.status_code) from error
        return answer

    def _add_secret(self, headers: dict[str, str], pairs: list[tuple[str, str]]) -> None:
        secret = (self.secret or "").strip()
        if not secret:
            return
        if self.scheme == "basic":
            headers["Authorization"] = f"Basic {base64.b64encode(secret.encode()).decode()}"
        elif self.scheme == "query":
            pairs.append((self.secret_name, secret))
        elif not (secret.isascii() and secret.isprintable()):
            raise ToolError("unavailable", f"{self._variable('token')} must be one line of ASCII.")
        elif self.scheme == "bearer":
            headers["Authorization"] = f"Bearer {secret}"
        elif self.scheme == "cookie":
            headers["Cookie"] = f"{self.secret_name}={secret}"
        else:
            headers[self.secret_name] = secret

    async def _exchange(
        self, method: str, url: str, pairs: list[tuple[str, str]], headers: dict[str, str], content: bytes | None
    ) -> tuple[httpx2.Response, str]:
        doubt = "" if method in ("GET", "HEAD") else " The request may have taken effect."
        received = bytearray()
        try:
            request = httpx2.Request(method, url, params=tuple(pairs) or None, headers=headers, content=content)
            async with asyncio.timeout(self.timeout_s):
                response = await self.call.service(_Connections).client.send(request, stream=True)
                try:
                    async for chunk in response.aiter_bytes():
                        received += chunk
                        if len(received) > _LARGEST_ANSWER_BYTES:
                            raise ToolError("too_large", f"The API's answer is over 16 MB.{doubt}")
                finally:
                    await response.aclose()
        except (TimeoutError, httpx2.TimeoutException) as error:
            raise ToolError("timeout", f"The API did not answer within {self.timeout_s:g} s.{doubt}") from error
        except (httpx2.ConnectError, httpx2.InvalidURL, httpx2.UnsupportedProtocol) as error:
            advice = f"Check {self._variable('base_url')}."
            raise ToolError("unavailable", f"Cannot reach the API: {self._quoted(str(error))}. {advice}") from error
        except httpx2.HTTPError as error:
            raise ToolError("api_error", f"The exchange broke off: {self._quoted(str(error))}.{doubt}") from error
        return response, received.decode(response.encoding or "utf-8", errors="replace")

    def _failure(self, response: httpx2.Response, text: str) -> ToolError:
        status = response.status_code
        code = _CODES.get(status, "api_rejected" if response.is_client_error else "api_error")
        message = f"The API answered {status} {response.reason_phrase}: {self._quoted(text) or 'nothing more'}."
        if status == 401:
            message += f" Check {self._variable('token')}."
        if response.is_redirect:
            message += f" Redirects are not followed; check {self._variable('base_url')}."
        if wait := response.headers.get("retry-after"):
            message += f" Retry-After: {wait[:40]}."
        return ToolError(code, message, http_status=status)

    def _quoted(self, text: str) -> str:
        """Some APIs repeat the secret in an error."""
        if secret := (self.secret or "").strip():
            text = text.replace(secret, "[secret]").replace(quote_plus(secret), "[secret]")
        return text.strip() if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"

    def _variable(self, setting: str) -> str:
        return f"{product().settings_prefix}{self.name}_{setting}".upper()


def _picked(names: Names, values: JsonObject) -> JsonObject:
    theirs = names if isinstance(names, Mapping) else {name: name for name in names}
    return {theirs[name]: values[name] for name in theirs if name in values}


def _text(value: object, separator: str = ",") -> str:
    if isinstance(value, dict):
        value = [part for pair in value.items() for part in pair]
    if isinstance(value, list):
        return separator.join(map(_text, value))
    return value if isinstance(value, str) else json.dumps(value)


def _segment(name: str, value: object) -> str:
    text = _text(value)
    if text in ("", ".", ".."):
        raise ToolError("invalid_argument", f"`{name}` cannot be {json.dumps(text)}: that would name another path.")
    return quote(text, safe=",")


def _header_value(name: str, value: object) -> str:
    text = _text(value).strip()
    if not (text.isascii() and text.isprintable()):
        raise ToolError("invalid_argument", f"The header `{name}` must be one line of ASCII.")
    return text


def _query_pairs(name: str, value: object, styles: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    style = styles.get(name)
    if style == "json":
        yield name, json.dumps(value)
    elif style not in (None, "deepObject"):
        yield name, _text(value, style or ",")
    elif isinstance(value, dict):
        for key, item in value.items():
            inner = f"{name}[{key}]" if style else key
            yield from _query_pairs(inner, item, {inner: style} if style else {})
    elif isinstance(value, list):
        yield from ((name, _text(item)) for item in value)
    else:
        yield name, _text(value)


def _decoded(text: str, returns: type[object]) -> Any:
    if not text.strip():
        return {} if isinstance(returns, type) and issubclass(returns, BaseModel) else None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
