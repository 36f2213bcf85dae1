"""Letters that Unicode can spell in two ways: `é` as one character, or as `e` and an accent."""

import unicodedata

import regex


def either_form(literal: str) -> str:
    """A regex for this text in which each letter may have either spelling."""
    return "".join(map(_spellings, regex.findall(r"\X", literal)))


def _spellings(letter: str) -> str:
    forms = dict.fromkeys([unicodedata.normalize("NFD", letter), unicodedata.normalize("NFC", letter), letter])
    if len(forms) == 1:
        return regex.escape(letter)
    return f"(?:{'|'.join(map(regex.escape, forms))})"
