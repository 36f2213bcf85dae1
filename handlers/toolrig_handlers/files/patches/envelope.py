"""The `*** Begin Patch` format."""

import re

from toolrig_handlers.files.patches.model import Cursor, FilePatch, Hunk

BEGIN = "*** Begin Patch"

_END = "*** End Patch"
_END_OF_FILE = "*** End of File"
_ENVIRONMENT = "*** Environment ID:"
_MOVE = "*** Move to:"
_SECTION = re.compile(r"\*\*\* (Add|Delete|Update) File:\s*(\S.*)")


def parse(cursor: Cursor) -> list[FilePatch]:
    patches = []
    while cursor:
        if cursor.take().strip() == BEGIN:
            # The tool's own parameters say where a patch applies.
            if _next_marker(cursor).startswith(_ENVIRONMENT):
                cursor.take()
            while _next_marker(cursor) != _END:
                patches.append(_section(cursor))
        elif _SECTION.match(cursor.peek(-1)):
            raise cursor.error(f"a section is outside `{BEGIN}` and `{_END}`.")
    return patches


def _section(cursor: Cursor) -> FilePatch:
    header = _SECTION.match(cursor.peek().strip())
    if not header:
        raise cursor.error(
            f"expected `*** Add File:`, `*** Update File:` or `*** Delete File:` with a path, or `{_END}`."
        )
    cursor.take()
    kind, path = header[1], header[2].strip()
    if kind == "Delete":
        return FilePatch("delete", path)
    if kind == "Add":
        return FilePatch("create", path, hunks=[Hunk(_body(cursor, "+"), position=0)])
    patch = FilePatch("update", path, lenient=True)
    if _after_blanks(cursor).startswith(_MOVE):
        if not (destination := cursor.peek().removeprefix(_MOVE).strip()):
            raise cursor.error(f"`{_MOVE}` needs a path.")
        cursor.take()
        patch = FilePatch("rename", destination, source=path, lenient=True)
    while not _after_blanks(cursor).startswith("***") and cursor and not _is_padded_end(cursor):
        patch.hunks.append(_hunk(cursor))
    if patch.action == "update" and not patch.hunks:
        raise cursor.error(f"the update of {path} has no hunk.")
    return patch


def _hunk(cursor: Cursor) -> Hunk:
    hunk = Hunk()
    while cursor.peek().startswith("@@"):
        if anchor := cursor.take().removeprefix("@@").strip():
            hunk.anchors.append(anchor)
    hunk.lines = _body(cursor, " -+")
    if not hunk.lines:
        raise cursor.error("a hunk has no lines.")
    if cursor.peek().strip() == _END_OF_FILE:
        cursor.take()
        hunk.at_end = True
    return hunk


def _body(cursor: Cursor, signs: str) -> list[str]:
    lines: list[str] = []
    blanks = 0
    while cursor and not cursor.peek().startswith(("***", "@@")) and not _is_padded_end(cursor):
        line = cursor.peek()
        if signs == "+" and line.lstrip().startswith("***"):
            break
        if not line or (line.isspace() and line[0] not in signs):
            blanks += 1
        elif line[0] in signs:
            # An empty line inside a hunk has lost its sign. One after the hunk is only a gap.
            lines += [signs[0] + "\n"] * blanks + [line + "\n"]
            blanks = 0
        else:
            raise cursor.error(f"each line here must start with {'`+`' if signs == '+' else 'a space, `-` or `+`'}.")
        cursor.take()
    return lines


def _is_padded_end(cursor: Cursor) -> bool:
    """With a space before it, the marker is a line of context, unless the envelope has no other end."""
    if cursor.peek().strip() != _END:
        return False
    following = (cursor.lines[index].strip() for index in range(cursor.index + 1, len(cursor.lines)))
    return next((line for line in following if line in (BEGIN, _END)), BEGIN) == BEGIN


def _next_marker(cursor: Cursor) -> str:
    while cursor and not cursor.peek().strip():
        cursor.take()
    return cursor.peek().strip()


def _after_blanks(cursor: Cursor) -> str:
    while cursor and not cursor.peek():
        cursor.take()
    return cursor.peek()
