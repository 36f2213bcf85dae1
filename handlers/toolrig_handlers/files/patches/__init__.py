"""Patches: three formats, parsed into one model and applied as one change."""

from collections.abc import Callable

from toolrig.base.errors import ToolError
from toolrig_handlers.files.patches import blocks, envelope, unified
from toolrig_handlers.files.patches.model import Cursor, FilePatch


def parse(text: str) -> list[FilePatch]:
    lines = text.removeprefix("\ufeff").removesuffix("\n").split("\n")
    for index, line in enumerate(lines):
        if parser := _parser_for(line, "".join(lines[index + 1 : index + 2])):
            # A header that ends in CR shows that the patch as a whole was converted, and not just the lines in it.
            converted = line.endswith("\r")
            if patches := parser(Cursor([each.removesuffix("\r") for each in lines] if converted else lines)):
                return patches
            break
    raise ToolError(
        "invalid_patch",
        "The patch changes no file. Send a unified diff with `---` and `+++` lines, a `*** Begin Patch` envelope, "
        "or SEARCH/REPLACE blocks, each after its path.",
    )


def _parser_for(line: str, following: str) -> Callable[[Cursor], list[FilePatch]] | None:
    if line.strip() == envelope.BEGIN:
        return envelope.parse
    if blocks.SEARCH.match(line):
        return blocks.parse
    if line.startswith("diff --git ") or (line.startswith("--- ") and following.startswith("+++ ")):
        return unified.parse
    return None
