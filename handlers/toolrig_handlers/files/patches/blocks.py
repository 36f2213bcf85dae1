"""SEARCH/REPLACE blocks, each after a line with its path."""

import re

from toolrig.engines.files.lines import opcodes
from toolrig_handlers.files.draft import MOST_INDEXED_CHANGES
from toolrig_handlers.files.patches.model import Cursor, FilePatch, Hunk

SEARCH = re.compile(r"<{5,9} SEARCH\s*\Z")

_DIVIDER = re.compile(r"={5,9}\s*\Z")
_REPLACE = re.compile(r">{5,9} REPLACE\s*\Z")


def parse(cursor: Cursor) -> list[FilePatch]:
    patches: list[FilePatch] = []
    path = ""
    while cursor:
        line = cursor.peek()
        if SEARCH.match(line):
            if not path:
                raise cursor.error("put the file's path on the line before each SEARCH.")
            block = _block(cursor, path)
            if patches and _continues(patches[-1], block):
                patches[-1].hunks += block.hunks
            else:
                patches.append(block)
        elif _REPLACE.match(line):
            raise cursor.error("REPLACE comes with no SEARCH before it.")
        elif (name := cursor.take().strip()) and not name.startswith(("```", "~~~")):
            name = name.removeprefix("# ")
            is_sentence = " " in name and name.endswith((":", ".")) and not name.startswith(("`", "*"))
            path = "" if is_sentence else name.rstrip(":").strip("`*")
    return patches


def _continues(earlier: FilePatch, block: FilePatch) -> bool:
    """Blocks for one file are applied together, so that it is read and indexed once."""
    return earlier.path == block.path and not block.may_create and len(earlier.hunks) < MOST_INDEXED_CHANGES


def _block(cursor: Cursor, path: str) -> FilePatch:
    cursor.take()
    body = []
    while not _REPLACE.match(cursor.peek()):
        if not cursor or SEARCH.match(cursor.peek()):
            raise cursor.error(f"the block for {path} does not end with `>>>>>>> REPLACE`.")
        body.append(cursor.take() + "\n")
    dividers = [index for index, line in enumerate(body) if _DIVIDER.match(line)]
    # A heading's underline looks much like the divider.
    if len(dividers) > 1:
        dividers = [index for index in dividers if body[index].strip() == "======="]
    if len(dividers) != 1:
        raise cursor.error(f"the block for {path} needs exactly one `=======` line. If its text has one, send a diff.")
    cursor.take()
    old, new = body[: dividers[0]], body[dividers[0] + 1 :]
    hunk = Hunk()
    for tag, old_from, old_to, new_from, new_to in opcodes(old, new):
        hunk.lines += [(" " if tag == "equal" else "-") + line for line in old[old_from:old_to]]
        hunk.lines += [] if tag == "equal" else ["+" + line for line in new[new_from:new_to]]
    return FilePatch("update", path, hunks=[hunk], may_create=not old, in_turn=True)
