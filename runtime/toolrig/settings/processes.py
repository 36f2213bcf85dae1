from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from toolrig.base.model import Model
from toolrig.settings.hosts import PRESETS, parse_rules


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
    slurm_poll_s: float = Field(default=10, ge=1, description="Least time between two status queries to Slurm.")
    redact_output: bool | None = Field(
        default=None, description="Redact known secrets in command and job output. Unset: only with `sandbox`."
    )
    sandbox: bool = Field(
        default=False, description="Run commands, jobs and terminals in one sandbox, which reaches only allowed hosts."
    )
    sandbox_allow_hosts: list[str] = Field(
        default=[],
        description="What `sandbox` may reach: names, `*.suffix` and addresses, each with an optional `:port`, "
        f"and the presets {', '.join(PRESETS)}.",
    )
    sandbox_max_memory_mb: int | None = Field(
        default=None, ge=16, le=2**30, description="With `sandbox`, the most memory of each process, and of /tmp."
    )
    sandbox_max_processes: int | None = Field(
        default=None, ge=8, le=2**30, description="With `sandbox`, the most processes and threads. Not for root."
    )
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

    @field_validator("sandbox_allow_hosts")
    @classmethod
    def _entries_are_hosts(cls, entries: list[str]) -> list[str]:
        parse_rules(entries)
        return entries

    @model_validator(mode="after")
    def _apply_what_sandbox_implies(self) -> Self:
        if self.sandbox:
            self.sandbox_commands = True
            self.sandbox_fallback = False
            if self.redact_output is None:
                self.redact_output = True
        return self
