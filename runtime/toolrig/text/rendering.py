"""A result as the text that a model reads."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from toolrig.base.results import Result
from toolrig.text.layouts import PLAIN, Layout
from toolrig.text.lean import lean_text
from toolrig.text.surrogates import without_surrogates

logger = logging.getLogger(__name__)

# Codex's code mode escapes a text as JSON, and cuts that at 40,000 bytes. This keeps a full page inside it.
_WEIGHT_OF_ESCAPED = 0.81


def render(result: Result, layout: Layout | None, arguments: Mapping[str, Any]) -> str:
    """The result as text. There is no layout for a tool whose handler writes its own text."""
    if layout is None:
        return _handlers_text(result)
    try:
        return lean_text(result, layout, arguments)
    except Exception:
        # The call has had its effect, so its result must get through.
        logger.exception("A text template failed, so the result has the default form")
        return lean_text(result, PLAIN, arguments)


def _handlers_text(result: Result) -> str:
    if not result.ok:
        return f"Error ({result.code}): {result.message}"
    if result.message:
        return f"{result.data}\n{result.message}"
    return str(result.data)


def text_size(text: str) -> int:
    """The bytes that a text takes."""
    return len(text.encode(errors="surrogatepass"))


def page_size(text: str) -> int:
    """What a text counts as when it is paged: its bytes, or more if it is mostly quotes and line breaks."""
    escaped = len(to_json(without_surrogates(text)))
    return max(text_size(text), int(escaped * _WEIGHT_OF_ESCAPED))


def json_size(result: Result) -> int:
    """The bytes that the result takes as a JSON envelope."""
    return len(as_valid_text(result).encoded())


def as_valid_text(result: Result) -> Result:
    """The result itself, or a copy without the lone surrogates that keep it from being sent."""
    try:
        result.encoded()
    except PydanticSerializationError:
        return replace(result, message=without_surrogates(result.message), data=without_surrogates(result.data))
    return result
