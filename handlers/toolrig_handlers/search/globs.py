"""Globs from callers and from .gitignore files, as regular expressions that a deadline can stop."""

import os
import re
import unicodedata
from collections.abc import Sequence
from itertools import product

import regex

from toolrig.base.errors import ToolError
from toolrig.jail.workspace import Location, Workspace, printable
from toolrig_handlers.search.limits import Deadline

_LONGEST_GLOB = 4_096
_MOST_BRACKETED_PARTS = 5
_MOST_ALTERNATIVES = 1_000
_LITERAL_FOLDERS = re.compile(r"(?:[^/*?\[{\\]+/)*")
_SIMPLE_NAME = re.compile(r"[\w.*-]+", re.ASCII)


def glob_expression(glob: str, *, literal_brackets: bool = False) -> str:
    """What a whole path must match. A glob with no slash matches a name at any depth. Raises ValueError.

    With `literal_brackets`, a part such as `[id]` also matches a name that is spelled just so.
    """
    from wcmatch import glob as wcmatch

    anchored = [each.lstrip("/") if "/" in each else f"**/{each}" for each in _without_braces(glob)]
    # `folder/**` means what is inside, and not the folder itself.
    inside = [each + "/*" if each.endswith("/**") else each for each in anchored]
    if literal_brackets:
        inside = [reading for each in inside for reading in _bracket_readings(each)]
    if len(inside) > _MOST_ALTERNATIVES:
        raise ValueError("its braces and brackets give too many alternatives")
    expressions, _ = wcmatch.translate(inside, flags=wcmatch.GLOBSTAR | wcmatch.DOTGLOB | wcmatch.FORCEUNIX)
    return "|".join(expressions)


def through_links(workspace: Workspace, start: Location, glob: str) -> tuple[Location, str]:
    """A glob that begins by naming a linked folder starts from where the link leads, as it would in a shell."""
    folders = _LITERAL_FOLDERS.match(glob[:_LONGEST_GLOB].removeprefix("./").removesuffix("/"))
    parts = folders[0].split("/")[:-1] if folders and not glob.startswith("!") else []
    for depth in range(len(parts), 0, -1):
        named = "/".join(parts[:depth])
        if ".." not in parts and os.path.islink(start.absolute / named) and os.path.isdir(start.absolute / named):
            return workspace.resolve(named, base=start), glob.removeprefix("./").removeprefix(named)
    return start, glob


def _bracket_readings(glob: str) -> list[str]:
    choices, bracketed = [], 0
    for part in glob.split("/"):
        escaped = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", part)
        bracketed += escaped != part
        choices.append({part, escaped} if bracketed <= _MOST_BRACKETED_PARTS else {part})
    return ["/".join(parts) for parts in product(*choices)]


def _without_braces(glob: str) -> Sequence[str]:
    import bracex

    try:
        return bracex.expand(glob, keep_escapes=True)
    except (bracex.ExpansionLimitException, RecursionError) as error:
        raise ValueError("its braces give too many alternatives") from error


class Glob:
    """A caller's glob, matched against paths below `start`. A leading `!` turns it round."""

    def __init__(self, text: str, start: Location, deadline: Deadline) -> None:
        self._deadline = deadline
        self._negated = text.startswith("!")
        self.wants_folders = text.endswith("/")
        glob = text.removeprefix("!")
        if glob.startswith("./"):
            glob = glob[1:]
        elif glob.startswith(prefix := os.path.join(start.absolute, "")):
            glob = "/" + glob.removeprefix(prefix)
        self._glob = unicodedata.normalize("NFC", glob.rstrip("/"))
        self._base = len("".join(f"{part}/" for part in start.parts))
        try:
            if ".." in glob.split("/"):
                raise ValueError("it cannot hold `..`; choose the folder with `cwd`")
            if not self._glob or len(glob) > _LONGEST_GLOB:
                raise ValueError(f"it must have 1 to {_LONGEST_GLOB} characters")
            self._expression = regex.compile(glob_expression(self._glob, literal_brackets=True))
        except (ValueError, regex.error) as error:
            raise ToolError("invalid_pattern", f"The glob `{text[:200]}` is not valid: {error}.") from error
        folders = _LITERAL_FOLDERS.match(self._glob.lstrip("/"))
        self._folders = folders[0] if folders and not self._negated else ""

    def matches(self, path: str) -> bool:
        """`path` is relative to the workspace root."""
        return self._matches(self._below_start(path)) != self._negated

    def selects(self, file: str) -> bool:
        """As a filter on files, a glob that matches a folder also stands for all that is in it."""
        path = self._below_start(file)
        found = not self.wants_folders and self._matches(path)
        # `src/*` is the files of one folder, though it matches the subfolders too.
        while not found and (self._negated or self.wants_folders) and (path := path.rpartition("/")[0]):
            found = self._matches(path)
        return found != self._negated

    def may_match_inside(self, folder: str) -> bool:
        path = self._below_start(folder) + "/"
        return path.startswith(self._folders) or self._folders.startswith(path)

    def names(self) -> list[str]:
        """Plain globs such as `*.py`, one of which each selected file's name matches. Empty if there are none."""
        names = [each.rpartition("/")[2] for each in _without_braces(self._glob)]
        simple = all(_SIMPLE_NAME.fullmatch(name) and "**" not in name for name in names)
        return names if simple and not (self._negated or self.wants_folders) else []

    def _below_start(self, path: str) -> str:
        return unicodedata.normalize("NFC", printable(path[self._base :]))

    def _matches(self, path: str) -> bool:
        return self._expression.fullmatch(path, timeout=self._deadline.left()) is not None
