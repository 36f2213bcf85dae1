"""The rules of .gitignore files."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import regex

from toolrig.jail.workspace import Location
from toolrig_handlers.search.globs import glob_expression
from toolrig_handlers.search.limits import Deadline

_LARGEST_FILE = 1_000_000
_GLOB_SIGNS = re.compile(r"[*?\[\]{}\\]")


@dataclass(frozen=True, slots=True)
class IgnoreRules:
    """The rules for paths under `base`, which is empty or ends in a slash. They overrule the `outer` ones."""

    lines: tuple[str, ...] = ()
    base: str = ""
    outer: "IgnoreRules | None" = None

    @classmethod
    def inherited(cls, start: Location, deadline: Deadline) -> "IgnoreRules":
        """What the folders above `start` rule, back to its repository's top, rewritten to apply from the root.

        If they ignore `start` itself there are none: whoever names an ignored folder wants to see inside it.
        """
        lines: list[str] = []
        for depth in range(len(start.parts) + 1):
            folder = start.root.joinpath(*start.parts[:depth])
            base = "".join(f"{part}/" for part in start.parts[:depth])
            if os.path.lexists(folder / ".git"):
                lines = [_from_root(line, base) for line in _read(folder / ".git" / "info" / "exclude")]
            elif depth and cls(tuple(lines)).ignores(base[:-1], True, deadline):
                return cls()
            if depth < len(start.parts):
                lines += [_from_root(line, base) for line in _read(folder / ".gitignore")]
        return cls(tuple(lines))

    def within(self, root: Path, base: str) -> "IgnoreRules":
        """These rules, and those of the folder's own .gitignore."""
        return IgnoreRules(tuple(_read(root / base / ".gitignore")), base, self)

    def ignores(self, path: str, is_folder: bool, deadline: Deadline) -> bool:
        rules: IgnoreRules | None = self
        while rules:
            for expression, ignored in _compiled(rules.lines, is_folder):
                if expression.fullmatch(path[len(rules.base) :], timeout=deadline.left()):
                    return ignored
            rules = rules.outer
        return False


def _read(file: Path) -> Iterator[str]:
    with suppress(OSError):
        if file.is_file() and file.stat().st_size <= _LARGEST_FILE:
            for line in file.read_bytes().decode("utf-8-sig", "replace").split("\n"):
                line = line.removesuffix("\r")
                line = line if line.endswith("\\ ") else line.rstrip()
                if line.strip("!/") and not line.startswith("#"):
                    yield line


def _from_root(line: str, base: str) -> str:
    glob = line.removeprefix("!")
    if "/" not in glob.rstrip("/"):
        return line
    literal_base = _GLOB_SIGNS.sub(r"\\\g<0>", base)
    return f"{'!' if line.startswith('!') else ''}/{literal_base}{glob.removeprefix('/')}"


@lru_cache(maxsize=256)
def _compiled(lines: tuple[str, ...], for_folders: bool) -> list[tuple[regex.Pattern[str], bool]]:
    """One expression for each run of rules with the same verdict, last run first, as the last rule to match wins."""
    runs: list[tuple[list[str], bool]] = []
    for line in reversed(lines):
        if for_folders or not line.endswith("/"):
            ignored = not line.startswith("!")
            if not runs or runs[-1][1] != ignored:
                runs.append(([], ignored))
            # Git passes over a rule that it cannot read, too.
            with suppress(ValueError):
                runs[-1][0].append(glob_expression(line.removeprefix("!").rstrip("/")))
    return [(regex.compile("|".join(expressions)), ignored) for expressions, ignored in runs]
