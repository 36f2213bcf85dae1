"""Tells a document's format, and hands it to that format's reader."""

import time
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from toolrig_handlers.shared.conversion.parts import MOST_CHARACTERS, Converted, Refusal, Wanted

# The share of its time after which a long document is given as far as it has been read.
_PATIENCE = 0.6


def answer(request: dict[str, Any], content: bytes) -> dict[str, Any]:
    """The fields of a `Converted`, or `png`, or `code` and `message`."""
    try:
        if request["job"] == "picture":
            from toolrig_handlers.shared.conversion import pdf

            return pdf.picture(content, request["page"])
        wanted = Wanted(request["pages"], time.monotonic() + request["timeout_s"] * _PATIENCE)
        return asdict(_bounded(_read(content, PurePath(request["name"]).suffix.lower(), wanted)))
    except Refusal as refusal:
        return {"code": refusal.code, "message": str(refusal)}
    except MemoryError:
        return {"code": "too_large", "message": "takes too much memory to read."}
    except Exception as error:
        # On a damaged file, a parser may raise anything.
        cause = str(error).partition("\n")[0][:200].rstrip(".") or type(error).__name__
        return {"code": "unreadable_document", "message": f"is damaged, or is not what its name says: {cause}."}


def _read(content: bytes, suffix: str, wanted: Wanted) -> Converted:
    import anydoc

    from toolrig_handlers.shared.conversion import archives, office

    kind = anydoc.format_from_bytes(content) or anydoc.format_from_extension(suffix)
    if kind == "pdf":
        from toolrig_handlers.shared.conversion import pdf

        return pdf.read(content, wanted)
    if kind is None or kind == "csv":
        return archives.read(content, suffix, wanted)
    office.refuse_encrypted(content)
    if kind in ("xlsx", "ods"):
        from toolrig_handlers.shared.conversion import workbooks

        return workbooks.read(content, wanted)
    return office.read(content, kind, wanted)


def _bounded(converted: Converted) -> Converted:
    # A part that was begun below the limit is given whole, unless it is huge by itself.
    if len(converted.text) > 2 * MOST_CHARACTERS:
        converted.text = converted.text[: 2 * MOST_CHARACTERS].rpartition("\n")[0]
        converted.notes.append(f"The text is cut after {len(converted.text):,} characters.")
        converted.cut = True
    return converted
