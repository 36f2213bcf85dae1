"""Where skills are. Nothing is cached, so a change shows at the next call."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from toolrig import Runtime, ToolError
from toolrig.base.errors import did_you_mean
from toolrig.jail.workspace import printable
from toolrig_generated.models.skills import Settings, SkillsDir
from toolrig_handlers.skills.skill import ENTRY, UNLISTED_FOLDERS, Skill

_IN_WORKSPACE = (".agents/skills", ".claude/skills")
# Other clients' own folders. Results name them only where they exist.
_OF_OTHER_CLIENTS = (".github/skills", ".codex/skills", ".cursor/skills", ".gemini/skills", ".opencode/skills")
_DEEPEST = 5
_MOST_FOLDERS = 2_000


class Finder:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._user_dirs = [
            Path.home() / os.path.expanduser(path) for path in runtime.configured(Settings).skills_user_dirs
        ]
        root = runtime.workspace.root
        in_workspace = [*_IN_WORKSPACE, *(path for path in _OF_OTHER_CLIENTS if os.path.isdir(root / path))]
        self.dirs = [
            *(SkillsDir(source="workspace", path=str(root / path)) for path in in_workspace),
            *(SkillsDir(source="user", path=str(path)) for path in self._user_dirs),
        ]
        self.warnings: list[str] = []

    def all(self) -> list[Skill]:
        found: dict[str, Skill] = {}
        for name, home, folder in self._folders():
            if name not in found and (skill := self._open(name, home, folder)):
                found[name] = skill
        return [found[name] for name in sorted(found)]

    def named(self, name: str) -> Skill:
        """By its folder's name, or else by the name in its front matter."""
        candidates = [(home, folder) for its_name, home, folder in self._folders() if its_name == name]
        self.warnings.clear()
        for home, folder in candidates:
            if skill := self._open(name, home, folder):
                return skill
        if self.warnings:
            raise ToolError("broken_skill", " ".join(self.warnings))
        skills = self.all()
        self.warnings.clear()
        for skill in skills:
            if skill.stated_name == name:
                return skill
        hint = (
            did_you_mean(name, (skill.name for skill in skills if skill.is_offered))
            or " skill_list shows what there is."
        )
        raise ToolError("not_found", f"No skill is called `{name[:100]}`.{hint}")

    def _folders(self) -> Iterator[tuple[str, SkillsDir, Path]]:
        """Each folder that should be a skill, with its name. The second of one name in a home is named by its path."""
        for home in self.dirs:
            taken = set()
            for folder in self._skill_folders(home):
                name = folder.relative_to(home.path).as_posix() if folder.name in taken else folder.name
                taken.add(name)
                yield printable(name), home, folder

    def _skill_folders(self, home: SkillsDir) -> list[Path]:
        try:
            top = _subfolders(Path(home.path))
        except FileNotFoundError:
            return []
        except OSError as error:
            self.warnings.append(f"{home.path} cannot be read: {error.strerror}.")
            return []
        # A folder with no skill in it stays, to be reported as broken.
        found = [skill for folder in top for skill in self._skills_under(home, folder) or [folder]]
        return sorted(found, key=lambda folder: len(folder.parts))

    def _skills_under(self, home: SkillsDir, top: Path) -> list[Path]:
        """The folder itself if it is a skill, or else the skills that it groups, as in `writing/tidy/SKILL.md`."""
        found = []
        seen: set[str] = set()
        waiting = deque([top])
        while waiting and len(seen) < _MOST_FOLDERS:
            folder = waiting.popleft()
            real = os.path.realpath(folder)
            if real in seen:
                continue
            seen.add(real)
            try:
                self._check_reach(home, folder)
                if _entry_in(folder):
                    found.append(folder)
                elif len(folder.relative_to(home.path).parts) < _DEEPEST:
                    waiting += _subfolders(folder)
            except (ToolError, OSError):
                # Opening it reports the cause.
                found.append(folder)
        if waiting:
            self.warnings.append(f"Only the first {_MOST_FOLDERS} folders in {printable(str(top))} were searched.")
        return found

    def _open(self, name: str, home: SkillsDir, folder: Path) -> Skill | None:
        try:
            self._check_reach(home, folder)
            entry = _entry_in(folder)
            if entry is None:
                raise ToolError("broken_skill", f"it has no {ENTRY}, nor has a folder in it down to depth {_DEEPEST}.")
            return Skill(self._runtime, name, home, folder, entry)
        except (ToolError, OSError) as error:
            reason = f"{error.strerror}." if isinstance(error, OSError) else error.message
            self.warnings.append(f"The skill {printable(str(folder))} was skipped: {reason}")
            return None

    def _check_reach(self, home: SkillsDir, folder: Path) -> None:
        """An agent can make links in the workspace, so they may lead only where it can read anyway."""
        if home.source == "user":
            return
        real = Path(os.path.realpath(folder))
        for user_dir in self._user_dirs:
            if real.is_relative_to(os.path.realpath(user_dir)) or real == Path(os.path.realpath(user_dir / real.name)):
                return
        self._runtime.workspace.resolve(str(folder))


def _subfolders(folder: Path) -> list[Path]:
    """Dangling links count, so that they are reported."""
    names = sorted(name for name in os.listdir(folder) if not name.startswith(".") and name not in UNLISTED_FOLDERS)
    return [folder / name for name in names if not os.path.isfile(folder / name)]


def _entry_in(folder: Path) -> str | None:
    return min((name for name in os.listdir(folder) if name.lower() == ENTRY.lower()), default=None)
