"""What the history holds, as diffs and line counts. These functions block.

The content of a denied file, or of a browser's saved login, is never shown.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from toolrig import Workspace
from toolrig.engines.checkpoints import states
from toolrig.engines.checkpoints.contents import Contents
from toolrig.engines.checkpoints.history import Net, without_implied_folders
from toolrig.engines.checkpoints.states import Details, State
from toolrig.engines.files import diffs, encodings
from toolrig.jail.workspace import printable

_LONGEST_DIFF = 4_000_000
# Matching two files' lines takes about a second for this product of their numbers of lines.
_MOST_LINE_PAIRS = 40_000_000_000
_START_OF_A_LOGIN = re.compile(r'\s*\{\s*"(?:cookies|origins)"\s*:\s*\[')
_NOT_SHOWN = "its content is not shown, as it may hold secrets"


@dataclass(frozen=True, slots=True)
class FileDiff:
    path: str
    before: State
    after: State
    old_path: str | None = None
    # Whether its text can be shown.
    is_open: bool = False

    @property
    def action(self) -> str:
        return "renamed" if self.old_path else states.action(self.before, self.after)


def file_diffs(workspace: Workspace, nets: Sequence[Net]) -> list[FileDiff]:
    """A file that left one path and came to another unchanged counts as renamed."""
    nets = without_implied_folders(nets)
    gone = {net.before: net.path for net in nets if net.after is None and states.kept_bytes(net.before)}
    found = {}
    for net in nets:
        old_path = gone.pop(net.after, None) if net.before is None else None
        is_text = all(states.details(state).kind in ("file", "nothing") for state in (net.before, net.after))
        is_open = is_text and not old_path and not workspace.is_denied(net.path)
        found[net.path] = FileDiff(net.path, net.before, net.after, old_path, is_open)
    renamed = {file.old_path for file in found.values()}
    return [file for file in found.values() if file.path not in renamed]


def line_counts(contents: Contents, file: FileDiff) -> tuple[int, int]:
    """Lines added and removed."""
    return _compared(contents, _digest(file.before), _digest(file.after))[:2] if file.is_open else (0, 0)


@lru_cache(maxsize=4)
def diff_text(contents: Contents, file: FileDiff) -> str:
    if not file.is_open:
        return ""
    old, new = (_bytes(contents, _digest(state)) for state in (file.before, file.after))
    if any(_is_saved_login(encodings.decode(data) or "") for data in (old, new)):
        return ""
    path = printable(file.path)
    return diffs.of_file(file.before and path, file.after and path, old, new, _LONGEST_DIFF)


def as_one_diff(workspace: Workspace, contents: Contents, files: Sequence[FileDiff], room: int) -> str:
    """Of about `room` characters at most."""
    diff = ""
    for file in files:
        if file.old_path:
            diff += f"rename from {printable(file.old_path)}\nrename to {printable(file.path)}\n"
        elif said := remark(workspace, contents, file):
            diff += f"{printable(file.path)}: {file.action}; {said}\n"
        diff += diff_text(contents, file)
        if len(diff) > room:
            return diff[:room].rstrip("\n") + "\n" + diffs.CUT_NOTICE
    return diff


def remark(workspace: Workspace, contents: Contents, file: FileDiff) -> str:
    """What the diff does not show."""
    before, after = states.details(file.before), states.details(file.after)
    remarks = []
    if before.kind == after.kind and before.mode != after.mode:
        remarks.append(f"mode {before.mode:o} to {after.mode:o}")
    if not (states.can_be_restored(file.before) and states.can_be_restored(file.after)):
        remarks.append("no copy was kept")
    elif not {before.kind, after.kind} <= {"file", "nothing"}:
        kinds = (_in_words(details) for details in (before, after) if details.kind != "nothing")
        remarks.append(", now ".join(dict.fromkeys(kinds)))
    elif workspace.is_denied(file.path):
        remarks.append(_NOT_SHOWN)
    elif file.is_open:
        remarks.append(_compared(contents, _digest(file.before), _digest(file.after))[2])
    return "; ".join(filter(None, remarks))


def _in_words(details: Details) -> str:
    if details.kind == "link":
        return f"a symlink to {bytes.fromhex(details.content).decode(errors='backslashreplace')}"
    return f"a {details.kind}"


@lru_cache(maxsize=50_000)
def _compared(contents: Contents, old_digest: str, new_digest: str) -> tuple[int, int, str]:
    if old_digest == new_digest:
        return 0, 0, ""
    old, new = (encodings.decode(_bytes(contents, digest)) for digest in (old_digest, new_digest))
    if old is None or new is None:
        return 0, 0, "binary"
    if _is_saved_login(old) or _is_saved_login(new):
        return 0, 0, _NOT_SHOWN
    old_lines, new_lines = encodings.split_lines(old), encodings.split_lines(new)
    note = ""
    if old == new and old_digest and new_digest:
        note = "only its encoding changed"
    elif old != new and old.replace("\r\n", "\n") == new.replace("\r\n", "\n"):
        note = "line endings CRLF to LF" if len(new) < len(old) else "line endings LF to CRLF"
    if len(old_lines) * len(new_lines) > _MOST_LINE_PAIRS:
        common = (Counter(old_lines) & Counter(new_lines)).total()
        note = note or "lines that only moved are not counted"
    else:
        from rapidfuzz.distance import LCSseq

        common = LCSseq.similarity(old_lines, new_lines)
    return len(new_lines) - common, len(old_lines) - common, note


def _is_saved_login(text: str) -> bool:
    """A browser's storage state. It can have any name, and its cookies fit no pattern of a secret."""
    return bool(_START_OF_A_LOGIN.match(text)) and '"cookies"' in text and '"origins"' in text


def _digest(state: State) -> str:
    return states.details(state).content


def _bytes(contents: Contents, digest: str) -> bytes:
    return contents.read(digest) if digest else b""
