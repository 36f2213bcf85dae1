"""The last guard on a result: valid text, and no more bytes than the limit.

Handlers page their own output, as they know the best way to the rest. This catches whatever they let through.
"""

import asyncio
from dataclasses import replace
from typing import Any

from pydantic_core import to_json

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.core.call import Call
from toolrig.core.pipeline.stage import Next
from toolrig.core.saved_output import place_for_output
from toolrig.text.paging import fit
from toolrig.text.rendering import as_valid_text

_LONGEST_MESSAGE = 2_000
# Ids, codes and enum values are shorter than this, so a cut result still fits its schema.
_SHORTEST_CUT = 200
# Lists are cut in step with texts: one item for this many characters.
_CHARACTERS_PER_ITEM = 20
_MOST_BASE64_BYTES = 8 << 20


async def scrub_and_bound(call: Call, proceed: Next) -> Result:
    result = as_valid_text(await proceed(call))
    if call.parent:
        call.parent.result_limit = max(call.parent.result_limit, call.result_limit)
    if call.fits(result):
        return result
    if call.spec.result == "content" and result.ok:
        return await asyncio.to_thread(_cut_content, call, result)
    return await asyncio.to_thread(_cut, call, result)


def _cut_content(call: Call, whole: Result) -> Result:
    """MCP blocks. Only their text counts against the limit, as part of an image or a file is of no use."""
    binary_bytes = sum(map(_base64_size, whole.data))
    if binary_bytes > _MOST_BASE64_BYTES:
        return _too_large(call, f"It has over {_MOST_BASE64_BYTES >> 20} MB of base64; {_save(call, whole)}")
    text_limit = call.result_limit
    call.result_limit += binary_bytes
    if call.fits(whole):
        return whole
    notice = f"Cut to {text_limit} bytes of text; {_save(call, whole)}"

    def shortened(characters: int) -> Result:
        blocks = [_with_text_cut(block, max(characters, _SHORTEST_CUT)) for block in whole.data]
        # This form of result has no message of its own.
        return replace(whole, data=[*blocks, {"type": "text", "text": notice}])

    cut = fit(shortened, text_limit, call.fits)
    return cut if call.fits(cut) else _too_large(call, notice)


def _base64_size(block: JsonObject) -> int:
    return len(block.get("data") or block.get("resource", {}).get("blob", ""))


def _with_text_cut(block: JsonObject, characters: int) -> JsonObject:
    if "resource" in block:
        return {**block, "resource": _with_text_cut(block["resource"], characters)}
    if "text" in block:
        return {**block, "text": _shorten(block["text"], characters, 0)}
    return block


def _too_large(call: Call, detail: str) -> Result:
    return Result.failure(ToolError("too_large", f"{call.name} ran, but its result cannot be shown. {detail}"))


def _cut(call: Call, whole: Result) -> Result:
    message = f"{whole.message[:_LONGEST_MESSAGE]} Cut to {call.result_limit} bytes; {_save(call, whole)}".strip()

    def shortened(allowance: int) -> Result:
        data = _shorten(whole.data, max(allowance, _SHORTEST_CUT), allowance // _CHARACTERS_PER_ITEM)
        if isinstance(data, dict):
            data["truncated"] = True
        return replace(whole, message=message, data=data)

    cut = fit(shortened, call.result_limit, call.fits)
    if call.fits(cut):
        return cut
    return _too_large(call, message)


def _shorten(value: Any, characters: int, items: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= characters else value[:characters] + "…"
    if isinstance(value, dict):
        return {key: _shorten(item, characters, items) for key, item in value.items()}
    if isinstance(value, list):
        return [_shorten(item, characters, items) for item in value[:items]]
    return value


def _save(call: Call, whole: Result) -> str:
    try:
        location = place_for_output(call, ".json")
        with location.create() as file:
            file.write(to_json(whole.envelope(), indent=1))
    except (ToolError, OSError) as error:
        return f"the whole result could not be saved ({error}), so ask for less."
    return f"the whole result is in {location.relative}."
