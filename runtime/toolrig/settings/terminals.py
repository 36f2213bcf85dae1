from typing import Literal

from pydantic import Field

from toolrig.base.model import Model


class TerminalSettings(Model):
    """Terminals"""

    terminal_backend: Literal["auto", "tmux", "pty"] = Field(
        default="auto", description="What holds terminals. `auto` is tmux if it is installed, else a plain PTY."
    )
    max_terminals: int = Field(default=16, ge=1, description="Terminals that run at once. As many ended ones are kept.")
    terminal_history_lines: int = Field(default=5_000, ge=100, le=50_000, description="Scrollback of a new terminal.")
