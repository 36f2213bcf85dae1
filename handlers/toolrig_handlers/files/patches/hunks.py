"""Applying a file's hunks. Lines that a hunk does not add are copied from the file, byte for byte."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from toolrig.base.errors import ToolError
from toolrig.engines.files import encodings
from toolrig.engines.files.document import Document
from toolrig.engines.files.lines import Lines, ending_of, without_ending
from toolrig_handlers.files.draft import Draft
from toolrig_handlers.files.patches.model import FilePatch, Hunk
from toolrig_handlers.files.patches.placing import Placer

_BOM = "\ufeff"


def apply_hunks(
    document: Document,
    patch: FilePatch,
    check: Callable[[], None] = lambda: None,
    on_lenient: Callable[[], None] = lambda: None,
) -> Document:
    """`check` is called for each hunk, and may raise to stop the work. `on_lenient` tells of an inexact match."""
    # Git takes such a file for one line, and its diffs hold the carriage returns. Others quote lines as a read shows.
    if document.ends_lines_with_cr and not any("\r" in line for hunk in patch.hunks for line in hunk.lines):
        with_feeds = replace(document, source=document.source.replace("\r", "\n"))
        patched = apply_hunks(with_feeds, patch, check, on_lenient)
        return replace(patched, source=patched.source.replace("\n", "\r"))
    if document.encoding.name == "utf-8-sig" and any(line[1:2] == _BOM for hunk in patch.hunks for line in hunk.lines):
        # Git takes the mark for a part of the first line.
        document = replace(document, encoding=encodings.UTF_8, source=_BOM + document.source)
    if patch.in_turn:
        return _apply_in_turn(document, patch, check)
    return _apply_together(document, patch, 1, check, on_lenient)


def _apply_in_turn(document: Document, patch: FilePatch, check: Callable[[], None]) -> Document:
    quotes = ["".join(hunk.side("-")) for hunk in patch.hunks]
    draft = Draft(document, quotes)
    for number, (hunk, quote) in enumerate(zip(patch.hunks, quotes, strict=True), 1):
        alone, spans = replace(patch, hunks=[hunk]), draft.spans_for(quote)
        if spans and (span := range(spans[0].start, spans[-1].stop)) != draft.everything:
            # An error's line numbers and nearest text must come from the whole file.
            with suppress(ToolError):
                draft.put(span, _apply_together(draft.text_of(span), alone, number, check))
                continue
        draft.put(draft.everything, _apply_together(draft.text_of(draft.everything), alone, number, check))
    return draft.text_of(draft.everything)


def _apply_together(
    document: Document,
    patch: FilePatch,
    first_number: int,
    check: Callable[[], None],
    on_lenient: Callable[[], None] = lambda: None,
) -> Document:
    source = Lines(document.source)
    placer = Placer(document, source, patch)
    places = []
    for place in placer.placed(first_number):
        check()
        places.append(place)
    if placer.was_lenient:
        on_lenient()
    pieces: list[str] = []
    done = 0
    for start, number, hunk in sorted(places, key=lambda place: place[:2]):
        if start < done:
            raise ToolError("invalid_patch", f"Hunk {number} of {document.path} overlaps another. Nothing was written.")
        pieces.append(source.joined(done, start))
        pieces += _new_lines(document, source, start, hunk, patch.exact_endings)
        done = start + len(hunk.side("-"))
    pieces = list(filter(None, [*pieces, source.joined(done, len(source))]))
    usual = (ending_of(source[len(source) - 2]) if len(source) > 1 else "") or "\n"
    whole = [piece if piece.endswith("\n") else piece + usual for piece in pieces[:-1]]
    says_how_it_ends = any(not line.endswith("\n") for hunk in patch.hunks for line in hunk.lines)
    keep_unfinished = source.text and not source.text.endswith("\n") and not says_how_it_ends
    last = [without_ending(piece) if keep_unfinished else piece for piece in pieces[-1:]]
    return replace(document, source="".join(whole + last))


def _new_lines(document: Document, source: Lines, start: int, hunk: Hunk, exact_endings: bool) -> Iterator[str]:
    old = hunk.side("-")
    # A diff that has the old endings right is believed about the new ones. That is how it can convert them.
    endings = list(map(ending_of, old))
    has_them_right = endings == list(map(ending_of, source.between(start, start + len(old))))
    verbatim = not source or (exact_endings and has_them_right and (any(endings) or len(old) == len(source)))
    nearby = [*source.between(start - 1, start + 1), *source.between(len(source) - 2, len(source))]
    ending = next(filter(None, map(ending_of, nearby)), "\n")
    removed: deque[str] = deque()
    for line in hunk.lines:
        if line[0] == "+":
            # The first added line ends like the first removed one, and so on.
            ending = (removed.popleft() if removed else "") or ending
            text = line[1:]
            is_literal = verbatim or not ending_of(text) or (exact_endings and has_them_right and text.endswith("\r\n"))
            yield document.storable(text if is_literal else without_ending(text) + ending)
            continue
        ending = ending_of(source[start]) or ending
        if line[0] == " ":
            removed.clear()
            yield source[start]
        else:
            removed.append(ending)
        start += 1
