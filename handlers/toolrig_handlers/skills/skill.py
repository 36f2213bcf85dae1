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
from toolrig_handlers.skills.frontmatter import fields_of

ENTRY = "SKILL.md"

_LARGEST_FILE_BYTES = 16 * 1024 * 1024
_LONGEST_DESCRIPTION = 1_024
_UNLISTED_FOLDERS = ("__pycache__", "node_modules")


@dataclass(frozen=True, slots=True)
class Text:
    path: str
    content: str
    size: int


class Skill:
    """Building one reads only the head of its SKILL.md, and fails with a `ToolError` if that cannot be used."""

    def __init__(self, runtime: Runtime, home: SkillsDir, folder: Path, entry: str) -> None:
        self.name = printable(folder.name)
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
        if not fields.get("description"):
            raise ToolError("broken_skill", "its front matter has no `description` text.")
        self.description = redact(fields["description"])[:_LONGEST_DESCRIPTION]
        self.stated_name = fields.get("name", self.name)

    def read(self, path: str) -> Text:
        text = self._decoded(self._locate(path), _LARGEST_FILE_BYTES)
        if text.size > _LARGEST_FILE_BYTES:
            raise ToolError("too_large", f"{text.path} is over 16 MiB, too large to read as a skill's file.")
        return Text(text.path, redact(text.content), text.size)

    def related_files(self) -> Iterator[str]:
        """The other files that `read` would open, the shallow ones first."""
        for folder, folders, names in os.walk(self._jail.root):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _UNLISTED_FOLDERS)
            for name in sorted(names):
                path = Path(folder, name).relative_to(self._jail.root).as_posix()
                if path != self.entry and not name.startswith(".") and self._is_reachable(path):
                    yield printable(path)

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
