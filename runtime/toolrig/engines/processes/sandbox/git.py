"""What git needs in the shared sandbox, where the user's home folder is out of sight."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from toolrig.base.atomic import write_atomically
from toolrig.engines.processes.launching import run_blocking
from toolrig.engines.processes.sandbox.warden.orders import SHOWN_AT

CONFIG_FILE = "gitconfig"

_IGNORE_FILE = "gitignore"
# These name no program and hold no credential.
_CARRIED_OVER = (
    *("user.name", "user.email", "author.name", "author.email", "committer.name", "committer.email"),
    *("init.defaultbranch", "core.autocrlf", "core.eol", "pull.rebase", "pull.ff", "merge.conflictstyle"),
)
_TIMEOUT_S = 30


@dataclass(frozen=True, slots=True)
class GitPlaces:
    # The repository of a workspace that is a linked worktree or a submodule.
    outside_folder: Path | None = None
    # Hooks and configuration that are not in their usual places.
    read_only: Sequence[str] = ()


def prepare_git(workspace: Path, shown: Path, denied_paths: Sequence[str]) -> GitPlaces:
    """Write the sandbox's git configuration into the folder `shown`, and find what else git uses. Blocks."""
    if not shutil.which("git"):
        return GitPlaces()
    config, read_only = _read_configuration(workspace)
    # git would fail on a hidden file that it tried to add.
    denied = "".join(f"{pattern}\n" for pattern in denied_paths).encode()
    write_atomically(shown / _IGNORE_FILE, denied + _users_ignores(workspace))
    settings = {key: config[key] for key in _CARRIED_OVER if key in config}
    settings["core.excludesfile"] = f"{SHOWN_AT}/{_IGNORE_FILE}"
    if _git(workspace, "ls-files", "--cached", "--ignored", f"--exclude-from={shown / _IGNORE_FILE}"):
        # A hidden file's stand-in has only its size and time.
        settings |= {"core.checkstat": "minimal", "core.trustctime": "false"}
    write_atomically(shown / CONFIG_FILE, os.fsencode("".join(_line(*setting) for setting in settings.items())))
    return GitPlaces(_outside_folder(workspace, config.get("core.worktree")), read_only)


def hooks_and_configuration(workspace: Path) -> list[str]:
    """The real paths of those that git uses, wherever they are. Blocks."""
    return _read_configuration(workspace)[1] if shutil.which("git") else []


def _read_configuration(workspace: Path) -> tuple[dict[str, str], list[str]]:
    """The settings, and the real paths of their files and of the hooks that they name."""
    fields = _git(workspace, "config", "--list", "--show-origin", "-z").split("\0")[:-1]
    config = dict(entry.partition("\n")[::2] for entry in fields[1::2])
    files = {origin.removeprefix("file:") for origin in fields[::2] if origin.startswith("file:")}
    hooks = [os.path.expanduser(config["core.hookspath"])] if config.get("core.hookspath") else []
    # husky's hooks, in `.husky/_`, only run those of the folder above.
    hooks = [folder.removesuffix("/_") for folder in hooks]
    return config, sorted({os.path.realpath(workspace / path) for path in (*files, *hooks)})


def _users_ignores(workspace: Path) -> bytes:
    """Nothing in the workspace has a say, as the agent could name any file of the user's there."""
    configured = _git(workspace, "config", "--global", "--includes", "--type=path", "core.excludesfile").strip()
    default = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore")
    path = workspace / (configured or default)
    with suppress(OSError):
        if not path.is_relative_to(workspace):
            return path.read_bytes()
    return b""


def _outside_folder(workspace: Path, configured_worktree: str | None) -> Path | None:
    """Only a repository that itself names this workspace: a `.git` file may be the agent's, and name any other."""
    if not (workspace / ".git").is_file():
        return None
    answer = _git(workspace, "rev-parse", "--git-dir", "--git-common-dir").splitlines()
    if len(answer) != 2:
        return None
    own, common = ((workspace / line).resolve() for line in answer)
    if own.is_relative_to(workspace) or common not in (own, own.parent.parent):
        return None
    if configured_worktree and (own / configured_worktree).resolve() == workspace:
        return common
    with suppress(OSError):
        if (own / os.fsdecode((own / "gitdir").read_bytes().strip())).resolve() == workspace / ".git":
            return common
    return None


def _git(workspace: Path, *arguments: str) -> str:
    done = run_blocking(["git", "-C", str(workspace), "-c", "core.fsmonitor=", *arguments], _TIMEOUT_S)
    return "" if done.returncode else os.fsdecode(done.stdout)


def _line(key: str, value: str) -> str:
    section, name = key.split(".")
    escaped = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'[{section}]\n\t{name} = "{escaped}"\n'
