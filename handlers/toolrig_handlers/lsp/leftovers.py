"""Where a renamed symbol's old name still stands: a namesake, a string, a comment, or a use that was missed."""

import re

from toolrig import Call, Location, ToolError
from toolrig.text.paging import leading_items
from toolrig_generated.models.lsp import CodeLocation
from toolrig_generated.models.search import FileGrepInput
from toolrig_generated.stubs import search
from toolrig_handlers.lsp.pool import Pool

_MOST_SEARCHED = 1_000
_MOST_LISTED = 20


async def leftovers(call: Call, name: str, renamed_in: Location) -> tuple[list[CodeLocation], str]:
    """The first places, those in the same language before others, and a sentence on them."""
    if not name:
        return [], ""
    before = r"\b" if re.match(r"\w", name) else ""
    query = FileGrepInput(query=rf"{before}{re.escape(name)}\b", max_results=_MOST_SEARCHED)
    try:
        found = await search.file_grep(call, query)
        registrations = [each for each in call.service(Pool).registrations() if each.covers(renamed_in.relative)]
    except ToolError as error:
        return [], f"Whether `{name}` still occurs is not known: {error.message}"
    if not found.matches:
        return [], ""
    matches = sorted(found.matches, key=lambda match: not any(each.covers(match.path) for each in registrations))
    places = (
        CodeLocation(path=each.path, line=each.line, column=each.column, text=each.text)
        for each in matches[:_MOST_LISTED]
    )
    listed = leading_items(places, call.result_limit // 6)
    count = f"over {len(matches)}" if found.truncated else str(len(matches))
    part = f" `remaining` has {len(listed)}; file_grep gives all." if len(listed) < len(matches) else ""
    return listed, f"`{name}` still occurs, perhaps in uses that were missed. Lines: {count}.{part}"
