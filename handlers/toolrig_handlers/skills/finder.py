"""Where skills are. Nothing is cached, so a change shows at the next call."""

import os
from collections.abc import Iterator
from pathlib import Path

from toolrig import Runtime, ToolError
from toolrig.base.errors import did_you_mean
from toolrig.jail.workspace import printable
from toolrig_generated.models.skills import Settings, SkillsDir
from toolrig_handlers.skills.skill import ENTRY, Skill

_IN_WORKSPACE = (".agents/skills", ".claude/skills")


class Finder:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._user_dirs = [
            Path.home() / os.path.expanduser(path) for path in runtime.configured(Settings).skills_user_dirs
        ]
        self.dirs = [
            *(SkillsDir(source="workspace", path=str(runtime.workspace.root / path)) for path in _IN_WORKSPACE),
            *(SkillsDir(source="user", path=str(path)) for path in self._user_dirs),
        ]
        self.warnings: list[str] = []

    def all(self) -> list[Skill]:
        found: dict[str, Skill] = {}
        for home, folder in self._folders():
            if folder.name not in found and (skill := self._open(home, folder)):
                found[folder.name] = skill
        return [found[name] for name in sorted(found)]

    def named(self, name: str) -> Skill:
        """By its folder's name, or else by the name in its front matter."""
        candidates = [(home, folder) for home, folder in self._folders() if printable(folder.name) == name]
        self.warnings.clear()
        for home, folder in candidates:
            if skill := self._open(home, folder):
                return skill
        if self.warnings:
            raise ToolError("broken_skill", " ".join(self.warnings))
        skills = self.all()
        self.warnings.clear()
        for skill in skills:
            if skill.stated_name == name:
                return skill
        hint = did_you_mean(name, (skill.name for skill in skills)) or " skill_list shows what there is."
        raise ToolError("not_found", f"No skill is called `{name[:100]}`.{hint}")

    def _folders(self) -> Iterator[tuple[SkillsDir, Path]]:
        for home in self.dirs:
            try:
                names = sorted(os.listdir(home.path))
            except FileNotFoundError:
                continue
            except OSError as error:
                self.warnings.append(f"{home.path} cannot be read: {error.strerror}.")
                continue
            folders = (Path(home.path, name) for name in names if not name.startswith("."))
            yield from ((home, folder) for folder in folders if not os.path.isfile(folder))

    def _open(self, home: SkillsDir, folder: Path) -> Skill | None:
        try:
            if home.source == "workspace":
                self._check_reach(folder)
            entries = sorted(name for name in os.listdir(folder) if name.lower() == ENTRY.lower())
            if not entries:
                raise ToolError("broken_skill", f"it has no {ENTRY}.")
            return Skill(self._runtime, home, folder, entries[0])
        except (ToolError, OSError) as error:
            reason = f"{error.strerror}." if isinstance(error, OSError) else error.message
            self.warnings.append(f"The skill {printable(str(folder))} was skipped: {reason}")
            return None

    def _check_reach(self, folder: Path) -> None:
        """An agent can make links in the workspace, so they may lead only where it can read anyway."""
        real = Path(os.path.realpath(folder))
        if not any(real == Path(os.path.realpath(home / real.name)) for home in self._user_dirs):
            self._runtime.workspace.resolve(str(folder))
