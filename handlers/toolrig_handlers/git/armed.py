"""Git as its user runs it: with hooks, filters and signing, and confined like any command."""

import os
from pathlib import Path

from toolrig.base.errors import ToolError
from toolrig.engines.processes import Processes, Sandbox
from toolrig.text.capture import Capture
from toolrig.text.excerpts import excerpt
from toolrig.text.secrets import redact
from toolrig_handlers.git import disarming
from toolrig_handlers.git.repository import Repository

# The sandbox hides the user's own configuration. Without these, a commit made there would quietly be another one.
_CARRIED_SETTINGS = ("user.", "author.", "committer.", "filter.", "gpg.", "commit.gpgsign", "core.hookspath")
_SHOWN_BYTES = 4_000


class ArmedGit:
    """Has the `git` method of a `Repository`. `notes` gathers what the caller must be told."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.notes: list[str] = []

    async def git(self, *arguments: str, stdin: str = "", index: Path | None = None) -> bytes:
        call, top = self._repository.call, self._repository.top
        processes = call.service(Processes)
        environment = disarming.without_repository_variables(processes.environment()) | {"GIT_TERMINAL_PROMPT": "0"}
        if index:
            environment["GIT_INDEX_FILE"] = str(index)
        confined = await call.service(Sandbox).confine(["git", *self._options(), *arguments], top, call=call)
        output = Capture(_SHOWN_BYTES, _SHOWN_BYTES)
        timeout_s = call.settings.command_timeout_s
        finished = await processes.run(
            confined.argv,
            cwd=top,
            env=environment,
            stdin=os.fsencode(stdin),
            timeout_s=timeout_s,
            on_stdout=output.feed,
            on_stderr=output.feed,
        )
        printed = redact(excerpt(output, _SHOWN_BYTES)[0]).strip()
        if finished.timed_out:
            cause = f"git {arguments[0]} was stopped after {timeout_s} s. Run it in a shell to give it longer."
            raise ToolError("timeout", f"{cause} {printed}")
        if finished.exit_code:
            cause = f"git {arguments[0]} or a hook failed with exit code {finished.exit_code}"
            raise ToolError("git_failed", f"Nothing was committed: {cause}. What was staged stays staged.\n{printed}")
        if confined.note and confined.note not in self.notes:
            self.notes.append(confined.note)
        if printed:
            self.notes.append(f"Git and its hooks printed:\n{printed}")
        return b""

    def _options(self) -> list[str]:
        options = ["--no-pager", "-c", "i18n.commitEncoding=UTF-8"]
        if self._repository.call.settings.sandbox_commands:
            for key, value in self._repository.config.items():
                if key.startswith(_CARRIED_SETTINGS) and "=" not in key:
                    options += ["-c", f"{key}={value}"]
        return options
