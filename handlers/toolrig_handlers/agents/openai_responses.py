"""OpenAI's Responses API. Its current models take tools only here."""

from collections.abc import Sequence
from typing import Any, ClassVar

from toolrig import JsonObject
from toolrig_handlers.agents.conversation import Flaw, Request, Response, Turn, text_of
from toolrig_handlers.agents.openai_shared import OpenAiApi, data_url, decoded_arguments


class ResponsesConversation(OpenAiApi):
    path = "/responses"
    # A model that does not reason may refuse to be asked for its reasoning.
    optional_fields: ClassVar = {"include": "encrypted"}

    def fields(self) -> JsonObject:
        return {
            "model": self.model,
            "max_output_tokens": self.max_reply_tokens,
            "instructions": self.system,
            "input": self.messages,
            # Strict mode, the default, would make every parameter required.
            "tools": [
                {
                    "type": "function",
                    "name": one.name,
                    "description": one.description,
                    "parameters": one.schema,
                    "strict": False,
                }
                for one in self.offers
            ],
            # Nothing is stored with the provider, so the reasoning has to travel with each request.
            "store": False,
            "include": ["reasoning.encrypted_content"],
        }

    def hear(self, reply: Any) -> Turn:
        items = reply["output"]
        requests = [
            Request(text_of(item["call_id"]), text_of(item["name"]), decoded_arguments(item.get("arguments")))
            for item in items
            if item["type"] == "function_call"
        ]
        parts = [part for item in items if item["type"] == "message" for part in item["content"]]
        text = "".join(part.get("text") or part.get("refusal") or "" for part in parts)
        self.messages += items
        usage = reply.get("usage") or {}
        tokens = sum(int(usage.get(key) or 0) for key in ("input_tokens", "output_tokens"))
        return Turn(text, requests, tokens, _flaw(reply, parts))

    def respond(self, responses: Sequence[Response]) -> None:
        for response in responses:
            output: str | list[JsonObject] = response.text
            if response.images:
                images = [{"type": "input_image", "image_url": data_url(image)} for image in response.images]
                output = [{"type": "input_text", "text": response.text}, *images]
            self.messages.append({"type": "function_call_output", "call_id": response.request_id, "output": output})

    def withdraw_images(self) -> bool:
        with_images = [item for item in self.messages if isinstance(item.get("output"), list)]
        for item in with_images:
            item["output"] = item["output"][0]["text"] + "\nThe images that this call returned cannot be shown to you."
        return bool(with_images)


def _flaw(reply: JsonObject, parts: list[JsonObject]) -> Flaw | None:
    reason = (reply.get("incomplete_details") or {}).get("reason")
    if reason == "content_filter" or any(part["type"] == "refusal" for part in parts):
        return "refused"
    return "cut" if reply.get("status") == "incomplete" else None
