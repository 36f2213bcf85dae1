"""Keeps passwords out of results, wherever a page repeats them: in text, URLs, errors or dialogs."""

import json
import re
from urllib.parse import quote_plus

from toolrig.text.surrogates import without_surrogates

HIDDEN = "[hidden]"
# Hiding every occurrence of a shorter one would wreck the page's text, and show the password by its gaps.
_SHORTEST_IN_TEXT = 4
_LONGEST_SPELLED = 256


class Passwords:
    def __init__(self) -> None:
        self._known: set[str] = set()
        self._pattern: re.Pattern[str] | None = None

    def remember(self, password: str) -> None:
        if password and password not in self._known:
            # A page's text has its spaces collapsed, and a style may put it in capitals.
            shown = " ".join(password.split()) or password
            self._known |= {password, shown, shown.upper()}
            self._pattern = None

    def hide(self, text: str, limit: int | None = None) -> str:
        """The cut comes last, so that it cannot leave the start of a password behind."""
        text = without_surrogates(text)
        if self._known:
            if self._pattern is None:
                self._pattern = re.compile("|".join(map(_spellings, sorted(self._known, key=len, reverse=True))))
            text = self._pattern.sub(HIDDEN, text)
        return text if limit is None or len(text) <= limit else text[:limit] + "…"

    def hide_value(self, value: str, limit: int) -> str:
        """A "show password" button turns a password field into a plain one."""
        return HIDDEN if value in self._known else self.hide(value, limit)


def _spellings(password: str) -> str:
    """A pattern for the password with any of its characters plain, percent-encoded or JSON-escaped."""

    def either(character: str) -> str:
        percent = "".join(f"%{byte:02X}" for byte in character.encode())
        forms = {character, percent, percent.lower(), quote_plus(character), json.dumps(character)[1:-1]}
        return f"(?>{'|'.join(map(re.escape, sorted(forms, key=len, reverse=True)))})"

    # The groups are atomic, as a page chooses both the password and the text, and could make them backtrack for ever.
    pattern = f"(?:{re.escape(password)}|{''.join(map(either, password[:_LONGEST_SPELLED]))})"
    return pattern if len(password) >= _SHORTEST_IN_TEXT else rf"(?<==){pattern}(?=&|#|$)"
