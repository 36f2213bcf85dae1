"""OpenAI's Chat Completions API, which most other hosts and local servers speak."""

from collections.abc import Sequence
from typing import Any, ClassVar

from toolrig import Image, JsonObject
from toolrig_handlers.agents.conversation import Conversation, Flaw, Request, Response, Turn, text_of
from toolrig_handlers.agents.openai_responses import ResponsesConversation
from toolrig_handlers.agents.openai_shared import OpenAiApi, data_url, decoded_arguments

_FLAWS: dict[str, Flaw] = {"length": "cut", "content_filter": "refused"}
# Some reasoning models need their reasoning back with the results of their calls.
_SENT_BACK = ("tool_calls", "reasoning_content", "reasoning_details")
_IMAGES = "The images that those calls returned, in order:"
_NO_IMAGES = "The images that those calls returned cannot be shown to you."


class ChatConversation(OpenAiApi):
    path = "/chat/completions"
    # Ollama knows only the first name of the limit, and OpenAI's reasoning models only the second.
    optional_fields: ClassVar = {"max_tokens": "max_tokens", "max_completion_tokens": "max_completion_tokens"}

    def adapted_to(self, refusal: str) -> Conversation | None:
        """A gateway in front of OpenAI passes on its advice to use the other API."""
        is_first_turn = all(message["role"] == "user" for message in self.messages)
        if is_first_turn and ("/responses" in refusal or "responses api" in refusal.lower()):
            other = ResponsesConversation(self.model, self.max_reply_tokens, self.system, self.offers)
            other.messages = self.messages
            return other
        return super().adapted_to(refusal)

    def fields(self) -> JsonObject:
        functions = [
            {"name": one.name, "description": one.description, "parameters": one.schema} for one in self.offers
        ]
        return {
            "model": self.model,
            "max_tokens": self.max_reply_tokens,
            "max_completion_tokens": self.max_reply_tokens,
            "messages": [{"role": "system", "content": self.system}, *self.messages],
            "tools": [{"type": "function", "function": function} for function in functions],
        }

    def hear(self, reply: Any) -> Turn:
        choice, usage = reply["choices"][0], reply.get("usage") or {}
        message = choice["message"]
        text = text_of(message.get("content") or message.get("refusal") or "")
        requests = [
            Request(
                text_of(one["id"]),
                text_of(one["function"]["name"]),
                decoded_arguments(one["function"].get("arguments")),
            )
            for one in message.get("tool_calls") or ()
        ]
        kept = {key: message[key] for key in _SENT_BACK if message.get(key)}
        self.messages.append({"role": "assistant", "content": text or None, **kept})
        tokens = sum(int(usage.get(key) or 0) for key in ("prompt_tokens", "completion_tokens"))
        return Turn(
            text, requests, tokens, "refused" if message.get("refusal") else _FLAWS.get(choice.get("finish_reason"))
        )

    def respond(self, responses: Sequence[Response]) -> None:
        self.messages += [{"role": "tool", "tool_call_id": one.request_id, "content": one.text} for one in responses]
        # A tool's message can hold only text.
        if images := [_image_part(image) for response in responses for image in response.images]:
            self.messages.append({"role": "user", "content": [{"type": "text", "text": _IMAGES}, *images]})

    def withdraw_images(self) -> bool:
        with_images = [message for message in self.messages if isinstance(message["content"], list)]
        for message in with_images:
            message["content"] = _NO_IMAGES
        return bool(with_images)


def _image_part(image: Image) -> JsonObject:
    return {"type": "image_url", "image_url": {"url": data_url(image)}}
