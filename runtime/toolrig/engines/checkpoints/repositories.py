"""What a scan needs of git, read from its files: the ignore rules, and where HEAD points."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from toolrig.engines.checkpoints.paths import folders_above
from toolrig.jail.workspace import printable

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_LARGEST_FILE_BYTES = 8 << 20


@dataclass(frozen=True, slots=True)
class _Rules:
    """One file's rules, for paths under the absolute `base`. They overrule the `outer` ones."""

    spec: "GitIgnoreSpec"
    base: str
    outer: "_Rules | None"


class IgnoreRules:
    """The rules as they stand during one scan. A file is read when a path first needs it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._prefix = os.path.join(root, "").replace(os.sep, "/")
        self._rules: dict[str, _Rules | None] = {}
        self._ignored_folders: set[str] = set()

    def ignores(self, folder: str, name: str, *, is_folder: bool) -> bool:
        if folder not in self._rules:
            self._load_down_to(folder)
        if folder in self._ignored_folders:
            return True
        path = self._prefix + (f"{folder}/{name}" if folder else name)
        return _verdict(self._rules[folder], path + "/" * is_folder)

    def ignores_itself(self, folder: str) -> bool:
        """Whether a folder's own rules hide all of it, as those of a virtual environment or a tool's cache do."""
        lines = _text(self._root / folder / ".gitignore").splitlines()
        return [line for line in lines if line and not line.startswith("#")] == ["*"]

    def _load_down_to(self, folder: str) -> None:
        if "" not in self._rules:
            self._rules[""] = _with_own(self._root, self._above_the_root())
        for path in reversed([folder, *folders_above(folder)]):
            if path not in self._rules:
                parent, _, name = path.rpartition("/")
                if self.ignores(parent, name, is_folder=True):
                    self._ignored_folders.add(path)
                self._rules[path] = _with_own(self._root / path, self._rules[parent])

    def _above_the_root(self) -> _Rules | None:
        """A workspace may be one folder of a repository. If that ignores the whole of it, its rules do not count."""
        top = repository_around(self._root)
        rules = None
        for folder in reversed(self._root.parents):
            if top and folder.is_relative_to(top):
                rules = _with_own(folder, rules)
        return None if _verdict(rules, self._prefix) else rules


def repository_around(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if os.path.lexists(above / ".git")), None)


def git_folder(top: Path) -> Path:
    """In a submodule or a linked worktree, `.git` is a file that names it."""
    pointer = _text(top / ".git").removeprefix("gitdir:").strip()
    return top / (pointer or ".git")


def head_of(top: Path) -> str:
    """The branch and the commit. Empty if there is no repository."""
    folder = git_folder(top)
    head = _text(folder / "HEAD").strip()
    if not head.startswith("ref: "):
        return head
    ref = head.removeprefix("ref: ")
    common = folder / _text(folder / "commondir").strip()
    commit = _text(common / ref).strip()
    if not commit:
        packed = _text(common / "packed-refs").splitlines()
        commit = next((line.partition(" ")[0] for line in packed if line.endswith(f" {ref}")), "")
    return f"{ref} {commit}"


def _with_own(folder: Path, outer: _Rules | None) -> _Rules | None:
    files = [folder / ".gitignore"]
    # A nested repository has its own rules only.
    if os.path.lexists(folder / ".git"):
        outer = None
        files.insert(0, git_folder(folder) / "info" / "exclude")
    rules = outer
    for text in filter(None, map(_text, files)):
        if spec := _compiled(text):
            rules = _Rules(spec, os.path.join(folder, "").replace(os.sep, "/"), rules)
    return rules


def _verdict(rules: _Rules | None, path: str) -> bool:
    while rules:
        ignored = rules.spec.check_file(printable(path[len(rules.base) :])).include
        if ignored is not None:
            return ignored
        rules = rules.outer
    return False


@lru_cache(maxsize=512)
def _compiled(text: str) -> "GitIgnoreSpec | None":
    """With RE2, so that no rule can take long. Git passes over a rule that it cannot read, too."""
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    if not lines:
        return None
    # pathspec takes `a/**` to ignore `a` itself, which would hide what a later rule lets back in.
    lines = [f"{line}/*" if line.endswith("/**") else line for line in lines]
    return _spec_of(lines) or _spec_of([line for line in lines if _spec_of([line])])


def _spec_of(lines: list[str]) -> "GitIgnoreSpec | None":
    import re

    import re2  # type: ignore[import-untyped]
    from pathspec import GitIgnoreSpec

    with suppress(ValueError, re.error, re2.error):
        return GitIgnoreSpec.from_lines(lines, backend="re2")
    return None


def _text(path: Path) -> str:
    """Empty for all but a regular file: a pipe in its place would never end."""
    with suppress(OSError, ValueError):
        found = os.stat(path)
        if stat.S_ISREG(found.st_mode) and found.st_size <= _LARGEST_FILE_BYTES:
            return path.read_bytes().decode("utf-8-sig", "backslashreplace")
    return ""
