"""Files outside the workspace that may be read: in `readable_folders`, or named by a language server."""

import os
from pathlib import Path

from toolrig import Location, Runtime, Service, ToolError
from toolrig.jail.workspace import printable
from toolrig.settings.sources import user_state_folder
from toolrig_generated.models.files import Settings

# A language server's word counts only for these, or an import would be a way to read any file.
_LIBRARY_FOLDERS = frozenset(
    {"lib", "lib64", "include", "site-packages", "node_modules", "typeshed", "rustlib", ".cargo", "go"}
)


class Libraries(Service):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._named: set[Path] = set()

    def admit(self, path: str) -> Location | None:
        """A file outside the workspace that a language server points to. If it may be read, it stays readable."""
        real = Path(os.path.realpath(path))
        # A sandboxed server must not be able to name a file of the host and have it read.
        if not self.runtime.settings.sandbox_commands and self._is_in_library(real):
            self._named.add(real)
        return self._readable(real)

    def outside(self, path: str, refusal: ToolError) -> Location:
        """The place of a path that the workspace has refused, if it may be read all the same."""
        if refusal.code != "outside_workspace":
            raise refusal
        real = Path(os.path.realpath(self.runtime.workspace.root / os.path.expanduser(path)))
        if location := self._readable(real):
            return location
        advice = "Outside it, only a library file that lsp_definition has named, or one in `readable_folders`, is read."
        raise ToolError(refusal.code, f"{refusal.message} {advice}")

    def is_closed(self, real: Path) -> bool:
        private = (self.runtime.state_dir, self.runtime.sources.file.parent, user_state_folder())
        if any(real.is_relative_to(folder.resolve()) for folder in private):
            return True
        return self.runtime.workspace.is_denied("/".join(real.parts[1:]))

    def _readable(self, real: Path) -> Location | None:
        folders = (Path(folder).expanduser().resolve() for folder in self.runtime.configured(Settings).readable_folders)
        if (real in self._named or any(map(real.is_relative_to, folders))) and not self.is_closed(real):
            return _Outside(Path(real.anchor), real.parts[1:])
        return None

    def _is_in_library(self, real: Path) -> bool:
        # The folders that it shares with the workspace say nothing about it.
        root = self.runtime.workspace.root
        own_folders = {folder.name.lower() for folder in real.parents if not root.is_relative_to(folder)}
        return bool(own_folders & _LIBRARY_FOLDERS)


class _Outside(Location):
    @property
    def relative(self) -> str:
        """Results name it by its absolute path."""
        return printable(str(self.absolute))


def readable(runtime: Runtime, path: str) -> Location:
    """Like `Workspace.resolve`, for a tool that only reads. Never write to the result."""
    try:
        return runtime.workspace.resolve(path)
    except ToolError as refusal:
        return runtime.services.get(Libraries).outside(path, refusal)
