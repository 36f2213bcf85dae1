"""When text is not in a file: the lines that come closest, and how they differ."""

import heapq
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice

from toolrig.engines.files import diffs
from toolrig.engines.files.lines import stretches
from toolrig.engines.files.redaction import excerpt

_MOST_VOTES = 200_000
_MOST_PROBES = 12
_MOST_CANDIDATES = 50
_COMPARED_CHARACTERS = 200
_SHOWN_CHARACTERS = 1_500


@dataclass(frozen=True, slots=True)
class Nearest:
    start_line: int
    end_line: int
    text: str
    difference: str


def describe(near: Nearest | None) -> str:
    if near is None:
        return "Nothing like it is there. Read the file again."
    where = (
        f"line {near.start_line}" if near.start_line == near.end_line else f"lines {near.start_line}-{near.end_line}"
    )
    return f"The nearest text is at {where} (- yours, + the file's):\n{near.difference}"


def find_nearest(text: str, wanted: str) -> Nearest | None:
    """Both have LF endings."""
    wanted_lines = wanted.removesuffix("\n").split("\n")
    origin, stop = _likeliest_part(text, wanted_lines, margin=2 * len(wanted))
    lines = text[origin:stop].removesuffix("\n").split("\n")
    first = _by_shared_lines(lines, wanted_lines)
    if first is None:
        first = _by_likeness(lines, wanted_lines)
    if first is None:
        return None
    first = max(first, 0)
    found = lines[first : first + len(wanted_lines)]
    start = origin + sum(map(len, lines[:first])) + first
    end = start + len("\n".join(found))
    if len(wanted_lines) == 1 and end - start > len(wanted) + _COMPARED_CHARACTERS:
        start += _column_of(wanted_lines[0], found[0])
        end = min(end, start + len(wanted_lines[0]))
    shown = excerpt(text, start, end)
    difference = diffs.hunks("\n".join(wanted_lines) + "\n", shown + "\n", 20_000)
    # These hunks count lines from the start of the excerpt, which would mislead.
    difference = re.sub(r"(?m)^@@ .*", "…", difference).removeprefix("…\n")
    difference = diffs.brief(difference, _SHOWN_CHARACTERS) + _hard_to_see(wanted, shown)
    first += text.count("\n", 0, origin)
    return Nearest(first + 1, first + len(found), shown[:_SHOWN_CHARACTERS], difference)


def _likeliest_part(text: str, wanted: list[str], margin: int) -> tuple[int, int]:
    """The bounds of the whole lines that hold most of the wanted text. Only they are compared, which bounds memory."""
    longest = heapq.nlargest(
        _MOST_PROBES, dict.fromkeys(line.strip()[:_COMPARED_CHARACTERS] for line in wanted), key=len
    )
    # Its two ends as well, as a slip in the last character leaves the rest whole.
    probes = {*longest, *_pieces(longest[0]).values(), longest[0][:-1], longest[0][1:]}

    def score(part: tuple[int, int]) -> int:
        return sum(len(probe) for probe in probes if text.find(probe, *part) >= 0)

    start, end = max(stretches(text), key=score, default=(0, 0))
    return text.rfind("\n", 0, max(start - margin, 0)) + 1, text.find("\n", end + margin) + 1 or len(text)


def _hard_to_see(wanted: str, found: str) -> str:
    """Names the first characters to differ, if one may be invisible or look like the other."""
    at = diffs.common_length(wanted, 0, found, 0)
    # A combining accent comes after the letter that differs.
    at_issue = [text[at : at + 1 + any(map(unicodedata.combining, text[at + 1 : at + 2]))] for text in (wanted, found)]
    if not all(at_issue) or "".join(at_issue).isascii():
        return ""
    mine, theirs = (
        " + ".join(f"U+{ord(each):04X} {unicodedata.name(each, '')}".strip() for each in text) for text in at_issue
    )
    return f"Where yours has {mine}, the file has {theirs}.\n"


def _by_shared_lines(lines: list[str], wanted: list[str]) -> int | None:
    """Each line that both have votes for the place where the wanted text would begin. Rare lines vote first."""
    places: defaultdict[str, list[int]] = defaultdict(list)
    keys = {line.strip() for line in wanted} - {""}
    for index, line in enumerate(map(str.strip, lines)):
        if line in keys:
            places[line].append(index)
    votes: Counter[int] = Counter()
    left = _MOST_VOTES
    for offset, line in sorted(enumerate(wanted), key=lambda item: len(places[item[1].strip()])):
        voters = places[line.strip()][:left]
        votes.update(index - offset for index in voters)
        left -= len(voters)
    return votes.most_common(1)[0][0] if votes else None


def _by_likeness(lines: list[str], wanted: list[str]) -> int | None:
    offset, longest = max(enumerate(wanted), key=lambda item: len(item[1].strip()))
    probe = longest.strip()[:_COMPARED_CHARACTERS]
    scores: Counter[int] = Counter()
    for piece in set(_pieces(probe).values()):
        scores.update(index for index, line in enumerate(lines) if piece in line)
    candidates = heapq.nlargest(_MOST_CANDIDATES, scores, key=scores.__getitem__)
    likeness = {index: _likeness(probe, lines[index].strip()) for index in candidates}
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best - offset if best is not None and likeness[best] >= 0.3 else None


def _pieces(text: str) -> dict[int, str]:
    """By offset. A slip in one place leaves most of them whole, and they are cheap to look for."""
    size = max(len(text) // 5, 1)
    return {at: text[at : at + size] for at in range(0, len(text), size)}


def _likeness(probe: str, line: str) -> float:
    if len(line) > _COMPARED_CHARACTERS:
        line = line[_column_of(probe, line) :][: len(probe)]
    return SequenceMatcher(None, probe, line).ratio()


def _column_of(fragment: str, line: str) -> int:
    """Where in a long line, such as a paragraph or minified code, most of the fragment's pieces would have it begin."""
    votes = Counter(
        max(match.start() - at, 0)
        for at, piece in _pieces(fragment[:_COMPARED_CHARACTERS]).items()
        for match in islice(re.finditer(re.escape(piece), line), _MOST_VOTES // _MOST_CANDIDATES)
    )
    return votes.most_common(1)[0][0] if votes else 0
