"""A page of HTML as Markdown."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from html.parser import HTMLParser

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

from toolrig_handlers.shared.conversion.parts import MOST_CHARACTERS

_LINK_TARGET = re.compile(r"\]\([^)\s]*\)")
_WORTH_A_WARNING = 200
# The converter indents a copy of the text at each level: 3,000 nested quotes, a page of 39 kB, take over 1 GB.
_DEEPEST_INDENT = 24


def versions(source: str, url: str) -> Iterator[tuple[str, str | None, str]]:
    """Each has a text, the title and a note for the reader. The best comes last."""
    outline = _Outline(source)
    title = " ".join(outline.title.split()) or None
    plain = "\n".join(filter(None, map(str.strip, outline.texts)))
    if outline.deepest_indent > _DEEPEST_INDENT:
        yield plain, title, "The page is nested too deeply for Markdown, so this is its plain text."
        return
    yield plain, title, "Markdown would take too much memory or time, so this is the page's plain text."
    options = ConversionOptions(
        extract_metadata=False,
        base_url=url,
        compact_tables=True,
        inline_data_media="alt_text_only",
        # Some sites wrap the whole page in a form.
        preprocessing=PreprocessingOptions(remove_forms=False),
    )
    text = (convert(source, options).content or "").strip()
    # Padding the rows of a ragged table can make hundreds of millions.
    if len(text) <= MOST_CHARACTERS:
        yield text, title, _loss(plain, text)


def _loss(plain: str, markdown: str) -> str:
    had, kept = _letters(plain), _letters(_LINK_TARGET.sub("", markdown))
    if (had >= _WORTH_A_WARNING and kept < had / 2) or (had and not kept):
        return f"Conversion kept only {kept * 100 // had}% of the page's text. Pass raw for the source."
    return "" if kept else "The page has no text without JavaScript. Only a browser can show it."


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


class _Outline(HTMLParser):
    """A page's title, text and nesting, read without the converter."""

    _NOT_TEXT = ("script", "style", "title")
    _INDENTING = ("blockquote", "ul", "ol")

    def __init__(self, source: str) -> None:
        super().__init__()
        self.title = ""
        self.texts: list[str] = []
        self.deepest_indent = 0
        self._open: Counter[str] = Counter()
        self._inside: str | None = None
        # The standard parser gives up this way on a marked section that it does not know.
        with suppress(AssertionError):
            self.feed(source)
            self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._inside = tag
        self._open[tag] += 1
        if tag in self._INDENTING:
            self.deepest_indent = max(self.deepest_indent, sum(self._open[each] for each in self._INDENTING))

    def handle_endtag(self, tag: str) -> None:
        self._inside = None
        self._open[tag] = max(self._open[tag] - 1, 0)

    def handle_data(self, data: str) -> None:
        if self._inside not in self._NOT_TEXT:
            self.texts.append(data)
        elif self._inside == "title" and not self._open["svg"]:
            self.title = self.title or data
