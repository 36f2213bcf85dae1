"""The configured model, and one request to it."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import httpx2

from toolrig import ToolError
from toolrig.text.loggable import one_line
from toolrig_generated.models.agents import Settings
from toolrig_handlers.agents.anthropic import AnthropicConversation
from toolrig_handlers.agents.conversation import Conversation, Offer, Turn
from toolrig_handlers.agents.openai import ChatConversation
from toolrig_handlers.agents.openai_responses import ResponsesConversation
from toolrig_handlers.agents.sdk import RequestFailed, SdkClient, error_in

_PROVIDERS: dict[str, type[Conversation]] = {
    "openai": ChatConversation,
    "openai_responses": ResponsesConversation,
    "anthropic": AnthropicConversation,
}
_KEY_VARIABLE = "TOOLRIG_AGENT_API_KEY"
_BAD_REQUEST = (400, 404, 422)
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
        self._base_url = _checked_url(settings.agent_base_url or self._provider.own_url)
        is_own = self._base_url.host == httpx2.URL(self._provider.own_url).host
        self._key = _key(self._provider, is_own=is_own)
        if is_own and self._provider is ChatConversation:
            self._provider = ResponsesConversation

    def conversation(self, system: str, offers: Sequence[Offer]) -> Conversation:
        return self._provider(self._model, self._settings.agent_max_reply_tokens, system, offers)

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[SdkClient]:
        headers = self._provider.headers(self._key)
        client = await asyncio.to_thread(
            SdkClient, self._provider.sdk, self._base_url, headers, self._settings.agent_retries
        )
        try:
            yield client
        finally:
            await client.close()

    async def next_turn(self, client: SdkClient, conversation: Conversation) -> tuple[Conversation, Turn]:
        """The model's turn, and the conversation to go on with: the endpoint may have asked for another API."""
        url = self._base_url.copy_with(path=self._base_url.path.rstrip("/") + conversation.path)
        body = json.dumps(conversation.body()).encode()
        try:
            response = await client.post(url, body)
        except RequestFailed as failure:
            if failure.status in _BAD_REQUEST and (adapted := conversation.adapted_to(str(failure))):
                return await self.next_turn(client, adapted)
            # Endpoints refuse an image with all manner of statuses, and none says beforehand that it will.
            if conversation.withdraw_images():
                return await self.next_turn(client, conversation)
            raise self._request_failure(failure) from failure
        if cause := error_in(response):
            raise self._failure("reported an error", cause)
        try:
            turn = conversation.hear(response.json())
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            what = f"gave a reply that is not of the {self._settings.agent_provider} API"
            raise self._failure(what, response.text, "Check agent_provider and agent_base_url.") from error
        if turn.tokens <= 0:
            turn = replace(turn, tokens=(len(body) + len(response.content)) // _BYTES_PER_TOKEN)
        return conversation, turn

    def _request_failure(self, failure: RequestFailed) -> ToolError:
        what = f"answered {failure.status}" if failure.status else "could not be reached"
        if failure.tries > 1:
            what += f" after {failure.tries} tries"
        return self._failure(what, str(failure), "Check the API key." if failure.status in (401, 403) else "")

    def _failure(self, what: str, quoted: str, advice: str = "") -> ToolError:
        # An endpoint may quote the key that it refuses.
        shown = one_line(quoted.replace(self._key, "<key>") if self._key else quoted, _ERROR_WIDTH).rstrip(".")
        cause = f": {shown}" if shown else ""
        return ToolError(
            "model_failed", f"The model's endpoint at {self._base_url.host} {what}{cause}. {advice}".strip()
        )


def _checked_url(base: str) -> httpx2.URL:
    with suppress(httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL(base)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 1 << 16:
            return url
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
