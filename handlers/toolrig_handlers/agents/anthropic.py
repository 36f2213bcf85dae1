"""Anthropic's Messages API."""

import base64
from collections.abc import Sequence
from typing import Any, ClassVar

from toolrig import Image, JsonObject
from toolrig_handlers.agents.conversation import Conversation, Flaw, Request, Response, Turn, text_of

_FLAWS: dict[str, Flaw] = {
    "max_tokens": "cut",
    "model_context_window_exceeded": "cut",
    "refusal": "refused",
}
_TOKEN_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


class AnthropicConversation(Conversation):
    own_url = "https://api.anthropic.com"
    path = "/v1/messages"
    key_variable = "ANTHROPIC_API_KEY"
    sdk = "anthropic"
    optional_fields: ClassVar = {"cache_control": "cache_control"}

    @staticmethod
    def headers(key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})}

    def fields(self) -> JsonObject:
        return {
            "model": self.model,
            "max_tokens": self.max_reply_tokens,
            "system": self.system,
            "messages": self.messages,
            # Each step then pays in full only for what is new since the last.
            "cache_control": {"type": "ephemeral"},
            "tools": [
                {"name": one.name, "description": one.description, "input_schema": one.schema} for one in self.offers
            ],
        }

    def hear(self, reply: Any) -> Turn:
        # A blank text block may come, but is refused if sent back. Thinking blocks must go back as they came.
        blocks = [block for block in reply["content"] if block["type"] != "text" or block["text"].strip()]
        self.messages.append({"role": "assistant", "content": blocks})
        requests = [
            Request(text_of(one["id"]), text_of(one["name"]), one["input"] if isinstance(one["input"], dict) else None)
            for one in blocks
            if one["type"] == "tool_use"
        ]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        usage = reply.get("usage") or {}
        tokens = sum(int(usage.get(key) or 0) for key in _TOKEN_COUNTS)
        return Turn(text, requests, tokens, _FLAWS.get(reply.get("stop_reason")))

    def respond(self, responses: Sequence[Response]) -> None:
        results = [
            {
                "type": "tool_result",
                "tool_use_id": response.request_id,
                "content": [{"type": "text", "text": response.text}, *map(_image_block, response.images)],
                "is_error": response.failed,
            }
            for response in responses
        ]
        self.messages.append({"role": "user", "content": results})


def _image_block(image: Image) -> JsonObject:
    data = base64.b64encode(image.data).decode()
    return {"type": "image", "source": {"type": "base64", "media_type": image.mime_type, "data": data}}
