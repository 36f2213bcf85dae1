"""One skill's folder, which is the jail for its files."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from toolrig import Location, Runtime, ToolError, Workspace
from toolrig.engines.files import encodings
from toolrig.jail.workspace import printable
from toolrig.text.secrets import redact
from toolrig_generated.models.skills import SkillsDir
from toolrig_handlers.skills.frontmatter import allows_implicit_use, fields_of, is_yes

ENTRY = "SKILL.md"

_LARGEST_FILE_BYTES = 16 * 1024 * 1024
_LONGEST_DESCRIPTION = 1_024
_CUT_MARK = "… [cut: skill_load has the rest]"
# Where Codex keeps its settings for a skill.
_CODEX_POLICY = "agents/openai.yaml"
UNLISTED_FOLDERS = ("__pycache__", "node_modules")


@dataclass(frozen=True, slots=True)
class Text:
    path: str
    content: str
    size: int


class Skill:
    """Building one reads only the head of its SKILL.md, and fails with a `ToolError` if that cannot be used."""

    def __init__(self, runtime: Runtime, name: str, home: SkillsDir, folder: Path, entry: str) -> None:
        self.name = name
        self.home = home
        self.entry = entry
        self._workspace = runtime.workspace
        self._jail = Workspace(folder, denied=runtime.settings.denied_paths)
        base = folder.relative_to(runtime.workspace.root) if home.source == "workspace" else folder
        self.entry_path = printable((base / entry).as_posix())
        try:
            fields = fields_of(self._decoded(self._locate(entry), encodings.HEAD_BYTES).content)
        except ValueError as error:
            raise ToolError("broken_skill", f"{error}.") from error
        description = redact(f"{fields.get('description', '')} {fields.get('when_to_use', '')}".strip())
        if not description:
            raise ToolError("broken_skill", "its front matter has no `description` text.")
        if len(description) > _LONGEST_DESCRIPTION:
            description = description[: _LONGEST_DESCRIPTION - len(_CUT_MARK)] + _CUT_MARK
        self.description = description
        self.stated_name = fields.get("name", self.name)
        # Its author may want it used only when a person asks for it by name.
        self.is_offered = not is_yes(fields.get("disable-model-invocation", "")) and self._codex_offers_it()

    def read(self, path: str) -> Text:
        text = self._decoded(self._locate(path), _LARGEST_FILE_BYTES)
        if text.size > _LARGEST_FILE_BYTES:
            raise ToolError("too_large", f"{text.path} is over 16 MiB, too large to read as a skill's file.")
        return Text(text.path, redact(text.content), text.size)

    def related_files(self) -> Iterator[str]:
        """The other files that `read` would open, the shallow ones first."""
        for folder, folders, names in os.walk(self._jail.root):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in UNLISTED_FOLDERS)
            for name in sorted(names):
                path = Path(folder, name).relative_to(self._jail.root).as_posix()
                if path != self.entry and not name.startswith(".") and self._is_reachable(path):
                    yield printable(path)

    def _codex_offers_it(self) -> bool:
        if not os.path.isfile(self._jail.root / _CODEX_POLICY):
            return True
        try:
            return allows_implicit_use(self._decoded(self._locate(_CODEX_POLICY), encodings.HEAD_BYTES).content)
        except (ToolError, OSError):
            return True

    def _is_reachable(self, path: str) -> bool:
        try:
            self._locate(path)
        except ToolError:
            return False
        return True

    def _locate(self, path: str) -> Location:
        try:
            location = self._jail.existing(path)
        except ToolError as error:
            if error.code != "outside_workspace":
                raise
            raise ToolError("outside_skill", f"{path} leads out of the folder of the skill `{self.name}`.") from error
        if self.home.source == "workspace" and location.absolute.is_relative_to(self._workspace.root):
            # What the workspace closes stays closed, whichever of its folders a skill is linked to.
            self._workspace.resolve(str(location.absolute))
        return location

    def _decoded(self, location: Location, most_bytes: int) -> Text:
        with location.reader() as file:
            size = os.fstat(file.fileno()).st_size
            content = encodings.decode(file.read(min(size, most_bytes)))
        if content is None:
            raise ToolError(
                "binary_file", f"{location.relative} is not text. It is at {printable(str(location.absolute))}."
            )
        return Text(location.relative, content, size)
