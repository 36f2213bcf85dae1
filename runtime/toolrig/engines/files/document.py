"""A text file in memory. It is searched as plain LF text, and changed without disturbing any other byte."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from toolrig.base.errors import ToolError
from toolrig.engines.files import encodings
from toolrig.engines.files.advice import NAME_THE_ENCODING, WRITE_AS_BASE64
from toolrig.engines.files.encodings import Encoding, split_lines
from toolrig.engines.files.lines import counterparts, ending_of
from toolrig.text.advice import sentences

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


class Splice(NamedTuple):
    """Put `new` in place of `Document.text[start:end]`."""

    start: int
    end: int
    new: str


class Position(NamedTuple):
    """As language servers count: both from 0, and `column` in UTF-16 code units."""

    line: int
    column: int


class RangeEdit(NamedTuple):
    start: Position
    end: Position
    new: str


@dataclass(frozen=True)
class Document:
    path: str
    encoding: Encoding
    # Encodes back to the file's very bytes: line endings as they are, undecodable bytes as lone surrogates.
    source: str
    # The incomplete code unit that ends a cut-off UTF-16 file.
    tail: bytes = b""

    @classmethod
    def parse(cls, path: str, data: bytes, stated: Encoding | None = None) -> "Document":
        """`stated` is the encoding that the caller names, in place of the detected one."""
        encoding = encodings.detect(data, stated)
        if encoding is None:
            raise ToolError("binary_file", sentences(f"{path} is a binary file.", WRITE_AS_BASE64))
        if encoding == stated:
            _refuse_wrong_encoding(path, data, encoding)
        whole = len(data) - len(data) % encoding.width
        try:
            source = data[len(encoding.bom) : whole].decode(encoding.codec, encoding.lossless)
            document = cls(path, encoding, source, data[whole:])
            if encoding.codec == "utf-8" or document.to_bytes() == data:
                return document
        except UnicodeError:
            pass
        cause = f"{path} is not clean {encoding.name}, so an edit could change other bytes."
        raise ToolError("binary_file", sentences(cause, NAME_THE_ENCODING if encoding.guessed else None))

    @cached_property
    def text(self) -> str:
        """What a read shows, with every line ending as LF."""
        return self.flatten(self.encoding.shown(self.source))

    @cached_property
    def ends_lines_with_cr(self) -> bool:
        return encodings.ends_lines_with_cr([self.source])

    def flatten(self, text: str) -> str:
        """A caller's text with its line endings as `text` has them."""
        text = text.replace("\r\n", "\n")
        return text.replace("\r", "\n") if self.ends_lines_with_cr else text

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def spliced(self, splices: Iterable[Splice]) -> "Document":
        """Apply splices that are in order and do not overlap. New lines take the endings of those around them."""
        pieces, kept_from = [], 0
        for splice in splices:
            start, end = self._in_source(splice.start), self._in_source(splice.end)
            pieces += [self.source[kept_from:start], self._fitted(splice, start, end)]
            kept_from = end
        return replace(self, source="".join([*pieces, self.source[kept_from:]]))

    def edited(self, edits: Sequence[RangeEdit]) -> "Document":
        """Apply edits whose positions all refer to this document. Insertions at one place keep their order."""
        starts = [0, *(match.end() for match in re.finditer("[\r\n]", self.text))]
        splices = [Splice(self._offset(starts, edit.start), self._offset(starts, edit.end), edit.new) for edit in edits]
        splices.sort(key=lambda splice: splice[:2])
        bounds = [offset for splice in splices for offset in splice[:2]]
        if bounds != sorted(bounds):
            raise ToolError("invalid_argument", f"The edits to {self.path} overlap, or one ends before it starts.")
        return self.spliced(splices)

    def storable(self, text: str) -> str:
        """`text`, once it is known that the file's encoding can hold it, and that no weak guess decides its bytes."""
        if text.isascii():
            return text
        encoding = self.encoding
        seems = f"{self.path} {'seems to be' if encoding.guessed else 'is'} in {encoding.name}"
        try:
            spelling = text.encode(encoding.codec)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            message = sentences(
                f"{seems}, which cannot hold {character!r} (U+{ord(character):04X}).",
                NAME_THE_ENCODING if encoding.guessed else None,
                "Use another character, or write the whole file again as UTF-8.",
            )
            raise ToolError("unencodable", message) from error
        # Words that the file has already get the bytes that they have there, whatever its encoding.
        if encoding.rivals and all(word in self.source for word in _BEYOND_ASCII.findall(text)):
            return text
        for rival in encoding.rivals:
            with suppress(UnicodeEncodeError):
                if text.encode(rival) != spelling:
                    cause = f"{seems}, but may be in {rival}, which spells the new text differently."
                    raise ToolError("unencodable", sentences(cause, "Nothing was written.", NAME_THE_ENCODING))
        return text

    def to_bytes(self) -> bytes:
        return self.encoding.bom + self.source.encode(self.encoding.codec, self.encoding.lossless) + self.tail

    @cached_property
    def _crlf_offsets(self) -> Sequence[int]:
        matches = re.finditer("\r\n", self.source) if len(self.source) != len(self.text) else ()
        return array("q", (match.start() - earlier for earlier, match in enumerate(matches)))

    @cached_property
    def _sole_ending(self) -> str | None:
        """None when the endings are mixed, and empty when there are none."""
        if self.ends_lines_with_cr:
            return "\r"
        if not self._crlf_offsets:
            return "\n" if "\n" in self.source else ""
        return "\r\n" if len(self._crlf_offsets) == self.source.count("\n") else None

    def _in_source(self, offset: int) -> int:
        return offset + bisect_left(self._crlf_offsets, offset)

    def _offset(self, starts: Sequence[int], position: Position) -> int:
        if min(position) < 0:
            raise ToolError("invalid_argument", f"An edit to {self.path} has a negative position.")
        if position.line >= len(starts):
            return len(self.text)
        start = starts[position.line]
        end = starts[position.line + 1] - 1 if position.line + 1 < len(starts) else len(self.text)
        units = self.text[start : min(end, start + position.column)].encode("utf-16-le")
        return start + len(units[: 2 * position.column].decode("utf-16-le", "ignore"))

    def _fitted(self, splice: Splice, start: int, end: int) -> str:
        if self._sole_ending == "":
            return self.storable(splice.new)
        new, old = self.flatten(splice.new), self.source[start:end]
        if self._sole_ending == "\r" or (self._sole_ending and self.encoding.shown(old) == old):
            return self.storable(new).replace("\n", self._sole_ending)
        # Mixed endings or stray bytes: lines that stay are copied, and the others end like the line they replace.
        sources, ending, lines = split_lines(old), self._ending_near(start), []
        old_lines, new_lines = split_lines(self.text[splice.start : splice.end]), split_lines(new)
        for line, index in zip(new_lines, counterparts(old_lines, new_lines), strict=True):
            if index is not None:
                ending = ending_of(sources[index]) or ending
            stays = index is not None and old_lines[index] == line
            lines.append(sources[index or 0] if stays else self.storable(line).replace("\n", ending))
        return "".join(lines)

    def _ending_near(self, offset: int) -> str:
        found = self.source.find("\n", offset)
        found = found if found >= 0 else self.source.rfind("\n")
        return "\r\n" if self.source.endswith("\r", 0, found) else "\n"


def _refuse_wrong_encoding(path: str, data: bytes, stated: Encoding) -> None:
    """New text in an encoding that the rest does not have would leave the file in two."""
    detected = encodings.detect(data)
    if detected is None or detected.codec == stated.codec or data.isascii():
        return
    try:
        text = data.decode(stated.codec)
    except UnicodeDecodeError as error:
        # Another name for what was detected, such as gbk for gb18030.
        if detected.guessed and detected.decode(data) == stated.decode(data):
            return
        cause = f"byte {error.start} is not valid in it"
    else:
        if detected.codec != "utf-8" or detected.guessed:
            return
        # One or two CJK characters are often valid UTF-8 by chance.
        if 0 < len(data) - len(text) <= 2:
            return
        cause = "it is valid UTF-8"
    message = f"`encoding` is {stated.name}, but {path} seems to be in {detected.name}: {cause}. Nothing was written."
    raise ToolError("unencodable", message)
