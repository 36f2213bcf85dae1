"""What a worker keeps from joining, so that `toolrig worker run` needs no flags."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ConfigDict, Field

from toolrig.base.atomic import write_atomically
from toolrig.base.errors import ToolrigError
from toolrig.base.model import Model
from toolrig.base.product import product
from toolrig.catalog.specs import Mode
from toolrig.settings import Settings
from toolrig.settings.sources import Sources, default_state_folder, user_state_folder

_FILE = "worker.json"
# Inside the workspace's state folder, so that a worker and a server on one workspace keep their jobs apart.
_SUBFOLDER = "worker"


class Identity(Model):
    model_config = ConfigDict(extra="ignore")

    url: str
    name: str
    token: str
    workspace: str
    mode: Mode | None = None
    packs: list[str]
    sandbox: bool = False
    sandbox_allow_hosts: list[str] = Field(default_factory=list)


def identity_file(state_dir: Path) -> Path:
    return state_dir / _FILE


def save(identity: Identity, state_dir: Path) -> None:
    content = json.dumps(identity.model_dump(), indent=1).encode()
    write_atomically(identity_file(state_dir), content, mode=0o600, durable=True)


def load(state_dir: Path) -> Identity:
    path = identity_file(state_dir)
    try:
        return Identity.model_validate(json.loads(path.read_bytes()))
    except FileNotFoundError:
        join = f"{product().name} worker join"
        raise ToolrigError(f"No worker has joined from {state_dir}. Run `{join}` first.") from None
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is damaged"
        raise ToolrigError(f"Cannot read {path}: {cause}. Join again with a new invite.") from None


def state_dir_for(settings: Settings, workspace: Path) -> Path:
    return (settings.state_dir or default_state_folder(workspace) / _SUBFOLDER).expanduser().resolve()


def find_state_dir(sources: Sources) -> Path:
    """The state folder that the settings name. Failing that, the one of this user's only worker."""
    settings = sources.read(Settings)
    named = state_dir_for(settings, settings.workspace.expanduser().resolve())
    if sources.gives_any(["state_dir", "workspace"]) or identity_file(named).exists():
        return named
    found = sorted(path.parent for path in user_state_folder().glob(f"*/{_SUBFOLDER}/{_FILE}"))
    if len(found) > 1:
        choices = ", ".join(load(folder).workspace for folder in found)
        raise ToolrigError(f"Several workers have joined from this account. Pass --workspace with one of: {choices}.")
    return found[0] if found else named


@contextmanager
def exclusively(state_dir: Path) -> Iterator[None]:
    lock = FileLock(state_dir / "worker.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise ToolrigError(
            f"A worker is running on {state_dir} already. Stop it, or use another --state-dir."
        ) from None
    try:
        yield
    finally:
        lock.release()


def is_running(state_dir: Path) -> bool:
    try:
        with exclusively(state_dir):
            return False
    except ToolrigError:
        return True
