"""A result as the text that a model reads."""

from dataclasses import replace

from pydantic_core import PydanticSerializationError

from toolrig.base.results import Result
from toolrig.text.surrogates import without_surrogates


def plain_text(result: Result) -> str:
    """The form of a tool whose spec says `result: text`."""
    if not result.ok:
        return f"Error ({result.code}): {result.message}"
    if result.message:
        return f"{result.data}\n{result.message}"
    return str(result.data)


def text_size(result: Result) -> int:
    """The bytes that the result takes as plain text."""
    return len(plain_text(result).encode(errors="surrogatepass"))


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
