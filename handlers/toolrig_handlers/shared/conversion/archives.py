"""What a zip or tar archive holds. Nothing is unpacked."""

import io
import itertools
import tarfile
import zipfile
from collections.abc import Iterator

from toolrig_handlers.shared.conversion.parts import Converted, Refusal, Wanted, table

_MOST_ENTRIES = 50_000


def read(content: bytes, suffix: str, wanted: Wanted) -> Converted:
    if content.startswith(b"PK") or suffix == ".zip":
        entries = _in_zip(content)
    elif suffix in (".tar", ".tgz") or tarfile.is_tarfile(io.BytesIO(content)):
        entries = _in_tar(content)
    else:
        raise Refusal(
            "unreadable_document",
            "is not a PDF, Word, Excel, PowerPoint, OpenDocument or EPUB file, nor a zip or tar archive.",
        )
    wanted.refuse_pages()
    converted = Converted(table(["name", "bytes"], itertools.islice(entries, _MOST_ENTRIES)))
    if next(entries, None):
        converted.notes.append(f"Only the first {_MOST_ENTRIES:,} entries are listed.")
        converted.cut = True
    return converted


def _in_zip(content: bytes) -> Iterator[list[str]]:
    for entry in zipfile.ZipFile(io.BytesIO(content)).infolist():
        remark = " (encrypted)" if entry.flag_bits & 1 else ""
        yield [entry.filename + remark, "" if entry.is_dir() else str(entry.file_size)]


def _in_tar(content: bytes) -> Iterator[list[str]]:
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        for entry in archive:
            if entry.isdir():
                yield [entry.name + "/"]
            elif entry.linkname:
                yield [f"{entry.name} -> {entry.linkname}"]
            else:
                yield [entry.name, str(entry.size)]
