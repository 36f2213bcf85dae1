from pathlib import Path
from typing import Literal

from pydantic import Field

from toolrig.base.model import Model


class ServerSettings(Model):
    """Server"""

    workspace: Path = Field(default=Path(), description="The folder that tools work in.")
    state_dir: Path | None = Field(
        default=None, description="Where state is kept. Unset: a folder per workspace under the user's state folder."
    )
    profile: str = Field(default="full", description="Which set of tools is listed.")
    packs: list[str] = Field(default=[], description="Outside packs to load.")
    lang: str = Field(default="en", description="Language of the tool descriptions.")
    max_result_bytes: int = Field(
        default=48_000, ge=4_000, description="Largest result, unless a parameter asks for more."
    )
    max_commands: int = Field(default=64, ge=1, description="Commands that run at once; more wait.")
    max_writes: int = Field(default=16, ge=1, description="File changes that run at once; more wait.")
    audit_max_bytes: int = Field(default=16_000_000, ge=4_000, description="Size at which the audit log is rotated.")
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        default="warning", description="Least severe message that is logged to stderr."
    )
