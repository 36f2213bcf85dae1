"""The configured model, and one request to it with retries."""

import asyncio
import json
import os
import random
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import httpx2

from toolrig import ToolError, __version__
from toolrig.text.loggable import one_line
from toolrig_generated.models.agents import Settings
from toolrig_handlers.agents.anthropic import AnthropicConversation
from toolrig_handlers.agents.conversation import Conversation, Offer, Turn
from toolrig_handlers.agents.openai import OpenAiConversation

_PROVIDERS: dict[str, type[Conversation]] = {"openai": OpenAiConversation, "anthropic": AnthropicConversation}
_KEY_VARIABLE = "TOOLRIG_AGENT_API_KEY"
_CONNECT_TIMEOUT_S = 10
_FIRST_PAUSE_S = 0.5
_LONGEST_PAUSE_S = 60
_BYTES_PER_TOKEN = 4
_ERROR_WIDTH = 400


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        if not settings.agent_model:
            raise ToolError(
                "unavailable",
                "No model is configured. Set TOOLRIG_AGENT_MODEL, TOOLRIG_AGENT_PROVIDER (openai or anthropic) and "
                f"{_KEY_VARIABLE}; for a local or compatible server, TOOLRIG_AGENT_BASE_URL too.",
            )
        self._settings = settings
        self._model = settings.agent_model
        self._provider = _PROVIDERS[settings.agent_provider]
        self._url = _url(settings.agent_base_url or self._provider.own_url, self._provider.path)
        self._key = _key(self._provider, is_own=self._url.host == httpx2.URL(self._provider.own_url).host)

    def conversation(self, system: str, offers: Sequence[Offer]) -> Conversation:
        return self._provider(self._model, self._settings.agent_max_reply_tokens, system, offers)

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[httpx2.AsyncClient]:
        headers = {"Content-Type": "application/json", "User-Agent": f"toolrig/{__version__}"}
        # In a thread, as it loads the certificates. Only the agent's own time budget limits a reply.
        client = await asyncio.to_thread(
            httpx2.AsyncClient,
            headers=headers | self._provider.headers(self._key),
            timeout=httpx2.Timeout(None, connect=_CONNECT_TIMEOUT_S),
        )
        async with client:
            yield client

    async def next_turn(self, client: httpx2.AsyncClient, conversation: Conversation) -> Turn:
        body = json.dumps(conversation.body()).encode()
        try:
            response = await self._post(client, body)
        except ToolError:
            # Endpoints refuse an image with all manner of statuses, and none says beforehand that it will.
            if not conversation.withdraw_images():
                raise
            return await self.next_turn(client, conversation)
        try:
            turn = conversation.hear(response.json())
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            what = f"gave a reply that is not of the {self._settings.agent_provider} API"
            raise self._failure(what, response.text, "Check agent_provider and agent_base_url.") from error
        return (
            turn if turn.tokens > 0 else replace(turn, tokens=(len(body) + len(response.content)) // _BYTES_PER_TOKEN)
        )

    async def _post(self, client: httpx2.AsyncClient, body: bytes) -> httpx2.Response:
        tries = 0
        while True:
            pause = _FIRST_PAUSE_S * 2**tries * random.uniform(0.75, 1)
            tries += 1
            is_last = tries > self._settings.agent_retries
            after = f" after {tries} tries" if tries > 1 else ""
            try:
                response = await client.post(self._url, content=body)
            except httpx2.HTTPError as error:
                if is_last:
                    raise self._failure(f"could not be reached{after}", str(error) or type(error).__name__) from error
            else:
                status = response.status_code
                if response.is_success:
                    return response
                if is_last or not (status == 429 or status >= 500):
                    advice = "Check the API key." if status in (401, 403) else ""
                    raise self._failure(f"answered {status}{after}", _cause(response), advice)
                with suppress(KeyError, ValueError):
                    pause = max(0, float(response.headers["Retry-After"]))
            await asyncio.sleep(min(pause, _LONGEST_PAUSE_S))

    def _failure(self, what: str, quoted: str, advice: str = "") -> ToolError:
        # An endpoint may quote the key that it refuses.
        shown = one_line(quoted.replace(self._key, "<key>") if self._key else quoted, _ERROR_WIDTH).rstrip(".")
        cause = f": {shown}" if shown else ""
        return ToolError("model_failed", f"The model's endpoint at {self._url.host} {what}{cause}. {advice}".strip())


def _url(base: str, path: str) -> httpx2.URL:
    with suppress(httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL(base)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 1 << 16:
            return url.copy_with(path=url.path.rstrip("/") + path)
    raise ToolError("unavailable", "agent_base_url is not an http or https URL. Mend TOOLRIG_AGENT_BASE_URL.")


def _key(provider: type[Conversation], *, is_own: bool) -> str:
    """A provider's own variable goes to no other host. A local server may need no key."""
    for variable in (_KEY_VARIABLE, provider.key_variable) if is_own else (_KEY_VARIABLE,):
        if key := os.environ.get(variable, "").strip():
            # Checked here, because the HTTP library's own error would quote the key.
            if not (key.isascii() and key.isprintable()):
                raise ToolError("unavailable", f"{variable} has a character that a key cannot hold.")
            return key
    if is_own:
        raise ToolError("unavailable", f"No API key is set. Set {provider.key_variable} or {_KEY_VARIABLE}.")
    return ""


def _cause(response: httpx2.Response) -> str:
    try:
        return str(response.json()["error"]["message"])
    except (LookupError, TypeError, ValueError, RecursionError):
        return response.text
