"""Which server this process is: toolrig itself, or a standalone one that was made with it."""

import sys
from dataclasses import dataclass

from toolrig.version import __version__


@dataclass(frozen=True, slots=True)
class Product:
    # Its command, its name in MCP, and the name of its settings and state folders.
    name: str
    version: str
    description: str
    # What `python -m` runs. A standalone server's pack is in there too.
    module: str

    @property
    def is_standalone(self) -> bool:
        return self != TOOLRIG

    @property
    def settings_prefix(self) -> str:
        return self.name.upper() + "_"

    @property
    def launch(self) -> list[str]:
        """The command line that runs this installation."""
        # -P keeps a `toolrig` folder or a `json.py` in the working directory from shadowing ours.
        return [sys.executable, "-P", "-m", self.module]


TOOLRIG = Product("toolrig", __version__, "Give AI agents a real machine to work on.", "toolrig")

_current = TOOLRIG


def product() -> Product:
    return _current


def become(server: Product) -> None:
    """Make this process that server. Call it before any setting is read."""
    global _current
    _current = server
