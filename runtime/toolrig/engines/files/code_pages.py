"""The detector's guess at text that is neither UTF-8 nor marked."""

import re
from functools import lru_cache
from typing import NamedTuple

WESTERN = "cp1252"

_MULTI_BYTE = ("cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949")
_LATIN = (WESTERN, "cp1250", "cp1254", "cp1257", "iso8859-1", "iso8859-2", "iso8859-9", "iso8859-15")
_OTHER_ALPHABETS = (
    "cp1251",
    "cp1253",
    "cp1255",
    "cp1256",
    "cp866",
    "cp874",
    "iso8859-5",
    "iso8859-7",
    "koi8-r",
    "koi8-u",
)
# Below either of these a guess is weak: good enough to show, but it rules out no other code page.
_LEAST_CONFIDENCE = 0.2
_LEAST_TELLING_BYTES = 8
# Scores this close are a tie, which Windows-1252 wins, as in browsers.
_TIE = 0.05
# Control codes in the ISO pages, which no text holds.
_ISO_CONTROLS = re.compile(rb"[\x80-\x9f]")
_DECLARATION = re.compile(rb"coding|charset")


class Guess(NamedTuple):
    codec: str
    # Code pages that the bytes do not rule out. Text that one of them spells differently cannot be written safely.
    rivals: tuple[str, ...]


def guess(data: bytes) -> Guess:
    """Give it at most some 64 KB. Bytes that say too little are taken as Windows-1252."""
    # Lines of plain code would drown the few that tell code pages apart.
    telling = [line for line in data.splitlines(keepends=True) if not line.isascii() or _DECLARATION.search(line)]
    # The detector takes a log with colour codes for binary.
    return _detect(b"".join(telling).replace(b"\x1b", b""))


@lru_cache(maxsize=16)
def _detect(sample: bytes) -> Guess:
    import chardet

    # A lone `à` or `è` is the same byte as a common Russian word, and the detector would take it for that.
    others = _OTHER_ALPHABETS if re.search(rb"[\x80-\xff]{2}", sample) else ()
    ranked = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=_LATIN + _MULTI_BYTE + others,
        prefer_superset=True,
        compat_names=False,
    )
    scores = {each["encoding"] or WESTERN: each["confidence"] for each in ranked}
    best, confidence = next(iter(scores.items()))
    western = scores.get(WESTERN, 0)
    if confidence - western < _TIE:
        rivals = [codec for codec in scores if scores[codec] > western]
        if _ISO_CONTROLS.search(sample):
            rivals = [codec for codec in rivals if not codec.startswith("iso8859")]
        return Guess(WESTERN, tuple(rivals))
    if confidence < _LEAST_CONFIDENCE or sum(byte > 127 for byte in sample) < _LEAST_TELLING_BYTES:
        return Guess(best, tuple(scores))
    return Guess(best, tuple(codec for codec in scores if confidence - scores[codec] < _TIE))
