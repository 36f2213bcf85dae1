"""Pages of the audit log for the Live Workspace: new entries, and older ones, that hold a filter's words."""

import re
from dataclasses import dataclass

from pydantic_core import to_json

from toolrig import JsonObject
from toolrig.state.audit import AuditLog

PAGE = 500
# Entries that have no `exit_code`, such as job_tail's, tell of one in their message.
_BAD_EXIT = re.compile(r"\bexit code -?[1-9]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Page:
    """Oldest first."""

    entries: list[JsonObject]
    cursor: str
    more_newer: bool = False
    more_older: bool = False


def newer(log: AuditLog, cursor: str, wanted: str) -> Page:
    page = log.after(cursor, PAGE)
    words = wanted.casefold().split()
    return Page([entry for entry in page.entries if _holds(entry, words)], page.cursor, more_newer=page.more)


def older(log: AuditLog, before_id: str | None, wanted: str) -> Page:
    """The matches that come before that entry, or else the newest."""
    words = wanted.casefold().split()
    found: list[JsonObject] = []
    is_past = before_id is None
    with log.backwards() as (cursor, entries):
        for entry in entries:
            if is_past and _holds(entry, words):
                if len(found) == PAGE:
                    return Page(found[::-1], cursor, more_older=True)
                found.append(entry)
            is_past = is_past or entry["id"] == before_id
    return Page(found[::-1], cursor)


def _holds(entry: JsonObject, words: list[str]) -> bool:
    if not words:
        return True
    # The word `failed` means the outcome, and not a text that happens to have it.
    if "failed" in words and not _has_failed(entry):
        return False
    text = to_json(list(entry.values())).decode().casefold()
    return all(word in text for word in words if word != "failed")


def _has_failed(entry: JsonObject) -> bool:
    if entry.get("code") == "outcome_unknown":
        return False
    return entry.get("ok") is False or "exit_code" in entry or bool(_BAD_EXIT.search(str(entry.get("message", ""))))
