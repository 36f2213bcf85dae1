"""What the model is told about the shared sandbox: what it blocked, and which failures it probably caused."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from toolrig.engines.processes.tree import Running
from toolrig.settings import Settings
from toolrig.settings.hosts import REGISTRY_PRESETS, registry_presets
from toolrig.text.advice import sentences

_MOST_HOSTS = 20
_MOST_REASONS = 3
_SEARCHED_CHARACTERS = 8_000
_SIGNS = (
    (
        r"Read-only file system|EROFS|Device or resource busy|EBUSY|could not (?:write|commit) config file",
        "only the workspace, /tmp and $HOME are writable, and git's hooks and configuration and the configuration of "
        "editors and agent clients are read-only. The user can change those outside",
    ),
    (
        r"Network is unreachable|ENETUNREACH|[Cc]ould not resolve|failure in name resolution|EAI_AGAIN|ENOTFOUND"
        r"|Connection refused|ECONNREFUSED|Failed to connect|Couldn't connect",
        "its loopback is not the host's, and other hosts are reached only through $HTTPS_PROXY, if they are allowed. "
        "code_run and `sandbox: true` have no network at all",
    ),
    (
        r"Permission denied|EACCES|Operation not permitted|EPERM|no new privileges",
        "files that match `denied_paths` cannot be opened, and no process has root's privileges",
    ),
    (
        r"command not found|failed to execute|not a git repository"
        r"|(?<![\w.])/(?:home|root|opt|etc|srv|mnt|var)/\S*: No such",
        "it sees only the workspace and the system's programs. The user can add folders with `sandbox_readable`",
    ),
)
_OUT_OF_MEMORY = r"MemoryError|[Oo]ut of memory|[Cc]annot allocate|bad_alloc|allocation failed|No space left"
_OUT_OF_PROCESSES = r"Resource temporarily unavailable|EAGAIN|can't start new thread|[Cc]annot fork"


@dataclass(frozen=True, slots=True)
class News:
    """What the sandbox did to a command. `message` says so, and names the remedy."""

    settings: Settings
    blocked_hosts: Sequence[str] = ()
    message: str = ""

    def explain(self, failed_output: str) -> str:
        """The message, and a guess if the output of a command that failed looks like the sandbox's doing."""
        if self.blocked_hosts or not failed_output or not self.settings.sandbox:
            return self.message
        return sentences(self.message, _probable_cause(failed_output, self.settings))


def as_seen_inside(processes: Sequence[Running]) -> list[Running]:
    """With the pids that `kill` takes in the sandbox."""
    seen = []
    for process in processes:
        with suppress(OSError):
            status = Path(f"/proc/{process.pid}/status").read_bytes()
            pids = status.partition(b"\nNSpid:")[2].partition(b"\n")[0].split()
            seen.append(replace(process, pid=int(pids[-1])) if pids else process)
    return seen


def read_news(
    settings: Settings, blocked_file: Path, notes: Sequence[str] = (), preset_problems: Sequence[str] = ()
) -> News:
    try:
        lines = blocked_file.read_bytes().split(b"\n")[:-1]
    except FileNotFoundError:
        lines = []
    reasons = {entry["host"]: entry["reason"] for entry in map(json.loads, lines)}
    if not reasons:
        return News(settings, message=sentences(*notes))
    hosts = list(reasons)[:_MOST_HOSTS]
    more = f" and {len(reasons) - len(hosts)} more" if len(reasons) > len(hosts) else ""
    message = sentences(
        f"The sandbox blocked {', '.join(hosts)}{more}.",
        *list(dict.fromkeys(filter(None, reasons.values())))[:_MOST_REASONS],
        "To allow a host, the user adds it to `sandbox_allow_hosts` (TOOLRIG_SANDBOX_ALLOW_HOSTS) and restarts.",
        _about_presets(settings),
        *preset_problems,
        *notes,
    )
    return News(settings, hosts, message)


def _about_presets(settings: Settings) -> str:
    listed = registry_presets(settings.sandbox_allow_hosts)
    others = ", ".join(f"`{preset}`" for preset in REGISTRY_PRESETS if preset not in listed)
    return others and f"A preset there ({others}) allows the index that the user's own package tool uses."


def _probable_cause(output: str, settings: Settings) -> str:
    signs = list(_SIGNS)
    if megabytes := settings.sandbox_max_memory_mb:
        signs.insert(0, (_OUT_OF_MEMORY, f"a process, and /tmp, may take {megabytes} MB (`sandbox_max_memory_mb`)"))
    if count := settings.sandbox_max_processes:
        signs.insert(0, (_OUT_OF_PROCESSES, f"{count} processes and threads may run (`sandbox_max_processes`)"))
    for sign, rule in signs:
        if re.search(sign, output[-_SEARCHED_CHARACTERS:]):
            return f"The sandbox may be the cause: {rule}."
    return ""
