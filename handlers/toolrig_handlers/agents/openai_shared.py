"""What OpenAI's two APIs have in common."""

import base64
import json
from typing import Any

from toolrig import Image, JsonObject
from toolrig_handlers.agents.conversation import Conversation


class OpenAiApi(Conversation):
    own_url = "https://api.openai.com/v1"
    key_variable = "OPENAI_API_KEY"
    sdk = "openai"

    @staticmethod
    def headers(key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}


def data_url(image: Image) -> str:
    return f"data:{image.mime_type};base64,{base64.b64encode(image.data).decode()}"


def decoded_arguments(arguments: Any) -> JsonObject | None:
    """JSON text by the API. Some servers send the object itself, or nothing for a tool without parameters."""
    try:
        value = json.loads(arguments) if arguments and isinstance(arguments, str) else arguments or {}
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
