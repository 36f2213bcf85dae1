"""Unified diffs, with or without git's extended headers."""

import re

from toolrig_handlers.files.patches import binary, diff_names
from toolrig_handlers.files.patches.model import Cursor, FilePatch, Hunk

_GIT = "diff --git "
_RANGES = re.compile(r"@@ -(\d{1,12})(?:,(\d{1,12}))? \+\d{1,12}(?:,(\d{1,12}))? @@")
_GIT_FIELD = re.compile(
    r"(old mode|new mode|new file mode|deleted file mode|rename from|rename to|copy from|copy to|index|"
    r"similarity index|dissimilarity index) (.+)"
)
_MAIL_OR_LOG = re.compile(r"-- \Z|(?:From|commit) [0-9a-f]{40}")
_BINARY = (binary.HEADER, "Binary files ")
_LINK_MODE = "120000"


def parse(cursor: Cursor) -> list[FilePatch]:
    patches: list[FilePatch] = []
    in_prose = True
    while cursor:
        line = cursor.peek()
        if line.startswith(_GIT) or _at_names(cursor):
            patches.append(_git_file(cursor) if line.startswith(_GIT) else _plain_file(cursor))
            in_prose = False
        elif line.startswith(("@@ ", "diff --cc ")):
            raise cursor.error("a hunk must follow `--- old` and `+++ new` lines, or another hunk.")
        elif line.startswith(_BINARY):
            raise cursor.error("this binary change has no content to apply. Make the diff with `git diff --binary`.")
        else:
            in_prose = in_prose or bool(_MAIL_OR_LOG.match(line))
            # Skipping these would apply a part of a hunk and call it done.
            if not in_prose and line.startswith(("+", "-")):
                raise cursor.error("this change is outside any hunk. A line above it may lack its leading space.")
            cursor.take()
    return patches


def _at_names(cursor: Cursor, ahead: int = 0) -> bool:
    return cursor.peek(ahead).startswith("--- ") and cursor.peek(ahead + 1).startswith("+++ ")


def _plain_file(cursor: Cursor) -> FilePatch:
    (old, is_new), (new, is_gone) = diff_names.from_marker(cursor.take()), diff_names.from_marker(cursor.take())
    path, *alternatives = diff_names.readings(old, new)
    hunks = _hunks(cursor, in_git=False)
    if not hunks or not path or old == new == "/dev/null":
        raise cursor.error("expected a file name and then a hunk, which starts with `@@`.")
    # Reproducible builds date real files at the epoch too, so the hunks must agree.
    from_nothing, to_nothing = (not any(hunk.side(sign) for hunk in hunks) for sign in "-+")
    patch = FilePatch("update", path, alternatives=tuple(alternatives), hunks=hunks, exact_endings=True)
    patch.may_create = from_nothing and not any(hunk.position for hunk in hunks)
    if old == "/dev/null" or (is_new and from_nothing):
        patch.action = "create"
    elif new == "/dev/null" or (is_gone and to_nothing):
        patch.action = "delete"
    return patch


def _git_file(cursor: Cursor) -> FilePatch:
    old, new = diff_names.from_git_header(cursor.take().removeprefix(_GIT))
    fields = {}
    while field := _GIT_FIELD.fullmatch(cursor.peek()):
        fields[field[1]] = diff_names.unquote(field[2])
        cursor.take()
    marked = [diff_names.from_marker(cursor.take())[0] for _ in "-+"] if _at_names(cursor) else []
    if marked and "/dev/null" not in marked:
        old, new = marked
    path, *alternatives = diff_names.readings(old, new)
    patch = FilePatch("update", path, alternatives=tuple(alternatives), exact_endings=True)
    if "new file mode" in fields or marked[:1] == ["/dev/null"]:
        patch.action = "create"
    elif "deleted file mode" in fields or marked[1:] == ["/dev/null"]:
        patch.action = "delete"
        if cursor.peek().startswith("Binary files "):
            cursor.take()
    elif "rename from" in fields and "rename to" in fields:
        patch = FilePatch("rename", fields["rename to"], fields["rename from"], exact_endings=True)
    elif "copy from" in fields and "copy to" in fields:
        patch = FilePatch("copy", fields["copy to"], fields["copy from"], exact_endings=True)
    _set_mode(cursor, patch, fields)
    if cursor.peek() == binary.HEADER:
        patch.binary = binary.parse(cursor, fields.get("index", ""))
    else:
        patch.hunks = _hunks(cursor, in_git=True)
    is_idle = patch.action == "update" and not (patch.hunks or patch.binary) and patch.executable is None
    if not patch.path or (is_idle and not cursor.peek().startswith(_BINARY)):
        raise cursor.error("expected a file name and then a hunk, which starts with `@@`.")
    return patch


def _set_mode(cursor: Cursor, patch: FilePatch, fields: dict[str, str]) -> None:
    new_mode = fields.get("new mode") or fields.get("new file mode")
    mode = (new_mode or fields.get("deleted file mode") or fields.get("index", "").partition(" ")[2]).strip()
    if mode and mode != _LINK_MODE and not re.fullmatch("100[0-7]{3}", mode):
        raise cursor.error(
            f"{patch.path} has mode {mode[:20]}. Only files and symlinks can be patched, not submodules."
        )
    patch.is_link = mode == _LINK_MODE
    if new_mode and mode and not patch.is_link:
        patch.executable = bool(int(mode, 8) & 0o100)


def _hunks(cursor: Cursor, *, in_git: bool) -> list[Hunk]:
    hunks = []
    while cursor.peek().startswith("@@"):
        ranges = _RANGES.match(cursor.take())
        length = _length_by_signs(cursor, in_git)
        if ranges:
            length = _length_by_counts(cursor, length, int(ranges[2] or 1), int(ranges[3] or 1))
        else:
            length = _without_gap(cursor, length)
        hunk = _hunk(cursor, length)
        if ranges:
            # A hunk with no old lines names the line that it comes after.
            hunk.position = max(int(ranges[1]) - bool(hunk.side("-")), 0)
        hunks.append(hunk)
        while cursor and not cursor.peek():
            cursor.take()
    return hunks


def _length_by_signs(cursor: Cursor, in_git: bool) -> int:
    """The lines that could belong to the hunk."""
    length = 0
    while cursor.index + length < len(cursor.lines) and cursor.peek(length)[:1] in ("", " ", "-", "+", "\\"):
        # Removing `-- a` and adding `++ b` looks like a header. In git's diffs only the counts can tell.
        if not in_git and _at_names(cursor, length) and cursor.peek(length + 2).startswith("@@"):
            break
        length += 1
    return length


def _length_by_counts(cursor: Cursor, most: int, old: int, new: int) -> int:
    """Trust the header's counts only if they leave no line of the hunk over."""
    length = 0
    while length < most and (old > 0 or new > 0 or cursor.peek(length).startswith("\\")):
        sign = cursor.peek(length)[:1] or " "
        old, new, length = old - (sign in " -"), new - (sign in " +"), length + 1
    whole = _without_gap(cursor, most)
    is_signature = cursor.peek(length) == "-- " and length + 1 == most and cursor.peek(most)[:1].isdigit()
    if old == new == 0 and (length >= whole or is_signature or _at_names(cursor, length)):
        return length
    if whole >= 2 and _at_names(cursor, whole - 2) and cursor.peek(whole).startswith("@@"):
        return _without_gap(cursor, whole - 2)
    return whole


def _without_gap(cursor: Cursor, length: int) -> int:
    while length and not cursor.peek(length - 1):
        length -= 1
    return length


def _hunk(cursor: Cursor, length: int) -> Hunk:
    hunk = Hunk()
    for _ in range(length):
        line = cursor.take() or " "
        if line[0] != "\\":
            hunk.lines.append(line + "\n")
        elif hunk.lines:
            hunk.lines[-1] = hunk.lines[-1].removesuffix("\n")
            hunk.at_end = True
    if not hunk.lines:
        raise cursor.error("a hunk has no lines. Each must start with a space, `-` or `+`.")
    return hunk
