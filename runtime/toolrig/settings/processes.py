from pathlib import Path
from typing import Literal

from pydantic import Field

from toolrig.base.model import Model


class ProcessSettings(Model):
    """Processes"""

    shell: str | None = Field(
        default=None, description="The shell that runs commands. Unset: bash, else sh; on Windows, PowerShell."
    )
    command_timeout_s: int = Field(default=30, ge=1, le=3600, description="Time limit of a command that names none.")
    env_passthrough: list[str] = Field(
        default=[], description="Credential variables that commands may still see, as names or globs."
    )
    saved_output_bytes: int = Field(
        default=64 * 1024 * 1024, ge=4_000, description="Most of one command's long output that is saved."
    )
    job_log_bytes: int = Field(default=10 * 1024 * 1024, ge=4_000, description="Size of a job's log; the end is kept.")
    jobs_kept: int = Field(default=500, ge=1, description="Ended jobs that are kept.")
    job_retention_days: float = Field(default=30, gt=0, description="How long an ended job is kept.")
    sandbox_commands: bool = Field(default=False, description="Run every command, job and terminal in the sandbox.")
    sandbox_backend: Literal["os", "docker"] = Field(
        default="os", description="The sandbox: `os` is bubblewrap on Linux and sandbox-exec on macOS."
    )
    sandbox_image: str = Field(default="python:3.13-slim", description="The image of the docker sandbox.")
    sandbox_readable: list[Path] = Field(
        default=[], description="More folders that the sandbox may read, such as a toolchain's."
    )
    sandbox_fallback: bool = Field(
        default=False, description="Without a sandbox, run a command on the host and say so. Never for code_run."
    )
