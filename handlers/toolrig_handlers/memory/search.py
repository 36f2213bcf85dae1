"""Ranking notes across files. Scores run from 0 to 1, so that scopes and both kinds of search compare."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from toolrig_generated.models.memory import Scope
from toolrig_handlers.memory import terms
from toolrig_handlers.memory.markdown import Note
from toolrig_handlers.memory.note_file import NoteFile

Scores: TypeAlias = dict[int, float]

_DECISION_BONUS = 0.1
_SHARE_OF_MEANING = 0.6
_SHARE_OF_PHRASE = 0.3
# Most pairs of unrelated texts have a lower cosine than this, and most paraphrases a higher one.
_LEAST_SIMILARITY = 0.25


@dataclass(frozen=True, slots=True)
class Found:
    scope: Scope
    note: Note
    score: float | None = None


def newest(note_files: Sequence[NoteFile], limit: int) -> list[Found]:
    query = "SELECT id FROM notes ORDER BY id DESC LIMIT ?"
    notes = [
        (note_file.scope, note_file.note(note_id))
        for note_file in note_files
        for note_id in note_file.ids(query, limit)
    ]
    found = [Found(scope, note) for scope, note in notes if note]
    # A note without a date is a person's own, which is as current as the file.
    return sorted(found, key=lambda one: one.note.date or "9999", reverse=True)[:limit]


def best(note_files: Sequence[NoteFile], query: str, similarities: Sequence[Scores] | None, limit: int) -> list[Found]:
    """`similarities` holds each file's cosines to the query, when there is a model."""
    ranked: list[tuple[float, NoteFile, int]] = []
    for place, (note_file, scores) in enumerate(zip(note_files, _lexical(note_files, query), strict=True)):
        if similarities is not None:
            scores = _fused(scores, similarities[place])
        for note_id in scores.keys() & note_file.ids("SELECT id FROM notes WHERE category = 'decision'"):
            scores[note_id] += _DECISION_BONUS
        # Among equals, the newer note and the nearer scope come first.
        top = heapq.nlargest(limit, sorted(scores, reverse=True), key=scores.__getitem__)
        ranked += [(scores[note_id], note_file, note_id) for note_id in top]
    ranked = heapq.nlargest(limit, ranked, key=lambda one: one[0])
    return [
        Found(note_file.scope, note, score) for score, note_file, note_id in ranked if (note := note_file.note(note_id))
    ]


def _fused(lexical: Scores, similarity: Scores) -> Scores:
    scores = {note_id: _SHARE_OF_MEANING * near for note_id, near in similarity.items() if near >= _LEAST_SIMILARITY}
    for note_id, score in lexical.items():
        near = similarity.get(note_id, 0)
        scores[note_id] = (_SHARE_OF_MEANING * near if near > 0 else 0) + (1 - _SHARE_OF_MEANING) * score
    return scores


def _lexical(note_files: Sequence[NoteFile], query: str) -> list[Scores]:
    """The share of the query that a note holds, rare terms counting more. FTS5's bm25 holds only within one index."""
    total = sum(note_file.count() for note_file in note_files)
    having = "SELECT rowid AS id FROM note_terms WHERE note_terms MATCH ?"
    postings = [[note_file.ids(having, f'"{term}"') for note_file in note_files] for term in terms.of_query(query)]
    weights = [math.log(1 + (total + 1) / (sum(map(len, posting)) + 1)) for posting in postings]
    scores: list[defaultdict[int, float]] = [defaultdict(float) for _ in note_files]
    for posting, weight in zip(postings, weights, strict=True):
        share = (1 - _SHARE_OF_PHRASE) * weight / sum(weights)
        for of_note_file, note_ids in zip(scores, posting, strict=True):
            for note_id in note_ids:
                of_note_file[note_id] += share
    # The text as it was typed: this is what finds punctuation, and the middle of a word.
    for of_note_file, note_file in zip(scores, note_files, strict=True):
        for note_id in note_file.ids("SELECT id FROM notes WHERE instr(folded, ?)", terms.folded(query)):
            of_note_file[note_id] += _SHARE_OF_PHRASE if postings else 1
    return list(scores)
