"""The user's language servers, one file each in the config folder, so that writers need no lock."""

import re
from pathlib import Path

from pydantic import Field, ValidationError

from toolrig import JsonObject, Model, Runtime, ToolError, ToolrigError
from toolrig.base.atomic import write_atomically
from toolrig.base.errors import did_you_mean
from toolrig_handlers.lsp.registry_files import REGISTRY_FOLDER, registry_files

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}")


class Registration(Model):
    # The file's name holds it.
    name: str = Field(default="", exclude=True)
    command: list[str] = Field(min_length=1)
    extensions: list[str] = Field(min_length=1)
    language_id: str | None = None
    initialization_options: JsonObject | None = None

    def covers(self, path: str) -> bool:
        return path.lower().endswith(tuple(extension.lower() for extension in self.extensions))


def require_valid_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise ToolrigError(f"`{name}` cannot be a server's name. Use letters, digits and dashes.")


class Registry:
    def __init__(self, config_folder: Path) -> None:
        self._config_folder = config_folder

    @classmethod
    def of(cls, runtime: Runtime) -> "Registry":
        return cls(runtime.sources.file.parent)

    def names(self) -> list[str]:
        return [file.stem for file in registry_files(self._config_folder)]

    def all(self) -> list[Registration]:
        return [self.read(name) for name in self.names()]

    def read(self, name: str) -> Registration:
        file = self._file(name)
        try:
            return Registration.model_validate_json(file.read_text("utf-8-sig")).model_copy(update={"name": name})
        except ValidationError as error:
            problem = error.errors()[0]
            cause = ": ".join([*map(str, problem["loc"]), problem["msg"]])
        except (OSError, UnicodeError) as error:
            cause = str(error)
        raise ToolError("unavailable", f"Cannot use {file} ({cause}). Mend it, or run `toolrig lsp remove {name}`.")

    def save(self, registration: Registration) -> None:
        require_valid_name(registration.name)
        file = self._file(registration.name)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, registration.model_dump_json(indent=2).encode() + b"\n", mode=0o600)
        except OSError as error:
            raise ToolrigError(f"Cannot write {file}: {error.strerror}.") from error

    def remove(self, name: str) -> None:
        if name not in (names := self.names()):
            raise ToolrigError(f"No language server is registered as `{name}`.{did_you_mean(name, names)}")
        try:
            self._file(name).unlink()
        except OSError as error:
            raise ToolrigError(f"Cannot remove {self._file(name)}: {error.strerror}.") from error

    def _file(self, name: str) -> Path:
        return self._config_folder / REGISTRY_FOLDER / f"{name}.json"
