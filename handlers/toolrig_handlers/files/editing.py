"""Replacing text that a caller quotes: exactly, or by a ladder of tolerances."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import accumulate, islice
from typing import NamedTuple, get_args

from toolrig.base.errors import ToolError
from toolrig.engines.files.document import Document, Splice
from toolrig.engines.files.limits import MOST_EDITED_BYTES, refuse_beyond
from toolrig.engines.files.lines import LineIndex, Lines, may_hold
from toolrig.engines.files.redaction import excerpt, hidden_spans
from toolrig.text.advice import worded
from toolrig.text.secrets import MARKER
from toolrig_generated.models.files import TextEdit, Tolerance
from toolrig_handlers.files.by_symbol import SymbolEdit, symbol_splice
from toolrig_handlers.files.draft import Draft
from toolrig_handlers.files.indentation import refit
from toolrig_handlers.files.nearest import describe, find_nearest
from toolrig_handlers.shared.advice import OLD_PARAMETER, OR_REPLACE_ALL

_TOLERANCES: dict[Tolerance, Callable[[str], str]] = {"trailing_space": str.rstrip, "indentation": str.strip}
_MOST_NAMED = 10
_MOST_REPLACEMENTS = 1_000_000


class Replacement(NamedTuple):
    old: str
    new: str
    replace_all: bool


@dataclass(frozen=True, slots=True)
class Edited:
    document: Document
    replacements: int
    # The loosest that any edit needed.
    tolerance: Tolerance


def as_meant(edit: TextEdit) -> Replacement | SymbolEdit:
    if edit.old is not None and edit.symbol is None and edit.insert is None:
        return Replacement(edit.old, edit.new, edit.replace_all)
    if edit.symbol is not None and edit.old is None and not edit.replace_all:
        return SymbolEdit(edit.symbol, edit.new, edit.insert)
    raise ToolError(
        "invalid_argument",
        "Each edit needs either `old`, which may have `replace_all`, or `symbol`, which may have `insert`.",
    )


def apply_edits(
    document: Document,
    edits: Sequence[Replacement | SymbolEdit],
    *,
    fuzzy: bool,
    check: Callable[[], None] = lambda: None,
) -> Edited:
    """Each edit sees the result of those before it. `check` is called before each, and may raise to stop the work."""
    draft = Draft(document, [edit.old for edit in edits if not isinstance(edit, SymbolEdit)])
    replacements = 0
    loosest: Tolerance = "exact"
    for number, edit in enumerate(edits, 1):
        check()
        if isinstance(edit, SymbolEdit):
            whole = draft.text_of(draft.everything)
            draft.put(draft.everything, whole.spliced([symbol_splice(whole, edit)]))
            replacements += 1
            continue
        place = f"Edit {number} of {len(edits)}: " if len(edits) > 1 else ""
        spans, tolerance, splices = _locate_in(draft, edit, fuzzy, worded(place, OLD_PARAMETER))
        size = draft.size + sum(len(new) - (end - start) for start, end, new in splices)
        refuse_beyond(MOST_EDITED_BYTES, size, f"{document.path}, once edited,", "Use a command for this.")
        draft.splice(spans, splices)
        replacements += len(splices)
        loosest = max(loosest, tolerance, key=get_args(Tolerance).index)
    return Edited(draft.text_of(draft.everything), replacements, loosest)


def _locate_in(
    draft: Draft, edit: Replacement, fuzzy: bool, subject: str
) -> tuple[list[range], Tolerance, list[Splice]]:
    spans = draft.spans_for(edit.old)
    if spans != [draft.everything]:
        # An error's line numbers and nearest text must come from the whole file.
        with suppress(ToolError):
            return spans, *_locate(draft.text_of(*spans), edit, fuzzy, subject)
    return [draft.everything], *_locate(draft.text_of(draft.everything), edit, fuzzy, subject)


def _locate(document: Document, edit: Replacement, fuzzy: bool, subject: str) -> tuple[Tolerance, list[Splice]]:
    old = document.flatten(edit.old)
    for tolerance, matches in _strictest_first(document, old, edit):
        allowed = fuzzy or tolerance == "exact"
        splices = list(islice(matches, (_MOST_REPLACEMENTS if edit.replace_all and allowed else _MOST_NAMED) + 1))
        if not splices:
            continue
        if not allowed:
            raise _no_match(document, old, subject, "Only white space differs: pass fuzzy=true, or copy it exactly. ")
        if len(splices) > _MOST_REPLACEMENTS:
            raise ToolError(
                "too_large", worded(subject, f" matches over {_MOST_REPLACEMENTS:,} times. Use a command for this.")
            )
        if len(splices) > 1 and not edit.replace_all:
            raise _ambiguous(document, splices, subject, tolerance)
        return tolerance, splices
    raise _no_match(document, old, subject)


def _strictest_first(document: Document, old: str, edit: Replacement) -> Iterator[tuple[Tolerance, Iterator[Splice]]]:
    text = document.text
    yield "exact", _exact(text, old, edit)
    if old.endswith("\r") and old.strip() and "\r\n" in document.source:
        # Quoted up to the line feed of a CRLF.
        ending_too = _exact(text, old[:-1] + "\n", edit)
        yield "exact", (splice._replace(new=edit.new.removesuffix("\r") + "\n") for splice in ending_too)
    if MARKER in old:
        yield "exact", _as_shown(text, old, edit)
    if old.strip() and may_hold(text, old.split("\n")):
        # What follows the last line feed counts as a line here, even if it is empty.
        lines = Lines(text + "\n")
        for tolerance, key in _TOLERANCES.items():
            yield tolerance, _by_lines(lines, old, document.flatten(edit.new), key, edit.replace_all)


def _exact(text: str, old: str, edit: Replacement) -> Iterator[Splice]:
    at = text.find(old)
    while at >= 0:
        yield Splice(at, at + len(old), edit.new)
        # Places that overlap each other are still a choice that the caller has not made.
        at = text.find(old, at + (len(old) if edit.replace_all else 1))


def _as_shown(text: str, old: str, edit: Replacement) -> Iterator[Splice]:
    """Match against the redacted text that a read gave, where each marker stands for its secret."""
    spans = list(hidden_spans(text, 0, len(text)))
    shifts = [0, *accumulate(end - start - len(MARKER) for start, end in spans)]
    starts = [start - shift for (start, _), shift in zip(spans, shifts, strict=False)]
    ends = [start + len(MARKER) for start in starts]
    for start, end, new in _exact(excerpt(text, 0, len(text)), old, edit):
        if all(bisect_left(starts, offset) == bisect_right(ends, offset) for offset in (start, end)):
            yield Splice(start + shifts[bisect_left(starts, start)], end + shifts[bisect_left(starts, end)], new)


def _by_lines(lines: Lines, old: str, new: str, key: Callable[[str], str], every: bool) -> Iterator[Splice]:
    old_lines, new_lines = old.removesuffix("\n").split("\n"), new.split("\n")
    free_from = 0
    for first in LineIndex(lines, key).find(old_lines):
        if every and first < free_from:
            continue
        free_from = first + len(old_lines)
        offset, end = lines.starts[first], lines.starts[free_from] - 1
        fitted = "\n".join(refit(old_lines, lines.text[offset:end].split("\n"), new_lines))
        if not old.endswith("\n"):
            yield Splice(offset, end, fitted)
        elif free_from < len(lines):
            yield Splice(offset, end + 1, fitted)
        else:
            yield Splice(offset, end, fitted.removesuffix("\n"))


def _ambiguous(document: Document, splices: list[Splice], subject: str, tolerance: Tolerance) -> ToolError:
    lines = [document.line_at(splice.start) for splice in splices[:_MOST_NAMED]]
    named = [*map(str, lines), *(["more"] if len(splices) > _MOST_NAMED else [])]
    ignoring = "" if tolerance == "exact" else f" with {tolerance.replace('_', ' ')} ignored"
    cause = f" matches {document.path} more than once{ignoring}, at lines {', '.join(named[:-1])} and {named[-1]}."
    return ToolError(
        "ambiguous_match",
        worded(subject, cause, " Nothing was written. Quote more of the text around it", OR_REPLACE_ALL, "."),
        lines=lines,
    )


def _no_match(document: Document, old: str, subject: str, hint: str = "") -> ToolError:
    near = find_nearest(document.text, old)
    message = worded(subject, f" is not in {document.path}. Nothing was written. {hint}{describe(near)}")
    return ToolError("no_match", message, nearest=asdict(near) if near else None)
