"""Comparing names as a file system that ignores letter case does."""

import re
import unicodedata

# HFS+ leaves these invisible characters out of a name.
_IGNORED = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")


def folded(name: str) -> str:
    """The same for all spellings that can open one file, such as `id_rsa`, `ID_RSA` and one with a long s."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", _IGNORED.sub("", name).casefold())
