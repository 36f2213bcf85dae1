"""The command lines that build the shared sandbox and that enter it."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from toolrig.base.platforms import system
from toolrig.engines.processes.sandbox.backend import View, within
from toolrig.engines.processes.sandbox.bubblewrap import NO_NEW_NAMESPACES, SYSTEM, folders, isolation
from toolrig.engines.processes.sandbox.git import CONFIG_FILE
from toolrig.engines.processes.sandbox.warden.orders import SHOWN_AT
from toolrig.settings import Settings

HOME = "/var/lib/toolrig/home"
HELPERS = ("nsenter", "setpriv", "prlimit", "env", "cat")

_MB = 1024 * 1024
_FOR_NETWORKING = (
    *("/etc/protocols", "/etc/services", "/etc/ssl/cert.pem", "/etc/ca-certificates", "/etc/pki/ca-trust"),
    *("/etc/pki/tls/certs", "/etc/pki/tls/cert.pem", "/etc/chromium.d"),
)
_CERTIFICATE_VARIABLES = (
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "NODE_EXTRA_CA_CERTS"),
    "GIT_SSL_CAINFO",
)
# They name places that do not exist inside, or another proxy.
_UNSET = (
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR", "SSH_AUTH_SOCK"),
    *("PIP_CACHE_DIR", "UV_CACHE_DIR", "NPM_CONFIG_CACHE", "GOCACHE", "GOMODCACHE", "TMP", "TEMP"),
    *("GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "PIP_PROXY", "FTP_PROXY"),
    *("NPM_CONFIG_PROXY", "NPM_CONFIG_HTTPS_PROXY", "NPM_CONFIG_NOPROXY"),
)
_OWN_LOOPBACK = "localhost,127.0.0.1,::1,0.0.0.0"


@dataclass(frozen=True, slots=True)
class Entrance:
    """What a warden says of its sandbox: its first process, the user namespace that owns it, and the proxy's port."""

    pid: int
    owner: str
    proxy_port: int


@cache
def helper(name: str) -> str | None:
    """Only the system's own will do: it runs before the last privileges are dropped."""
    return shutil.which(name, path="/usr/bin:/bin:/usr/local/bin")


def building(view: View, settings: Settings, *, home: Path, shown: Path, git_folder: Path | None) -> list[str]:
    """bubblewrap with its options."""
    options = [*isolation(), *NO_NEW_NAMESPACES, "--new-session", "--as-pid-1"]
    if settings.sandbox_max_memory_mb:
        options += ["--size", str(settings.sandbox_max_memory_mb * _MB)]
    options += ["--tmpfs", "/tmp", "--symlink", "/tmp", "/var/tmp"]
    options += folders(view, _also_readable(view), [git_folder] if git_folder else [])
    options += ["--bind", str(home), HOME, "--ro-bind", str(shown), SHOWN_AT, "--remount-ro", "/", "--chdir", "/"]
    return [shutil.which("bwrap") or "bwrap", *options]


def first_process() -> list[str]:
    """It lives as long as its input is open. Nothing inside can signal it, and the kernel collects its orphans."""
    return [_path("env"), "--ignore-signal=CHLD", _path("cat")]


def entering(
    argv: Sequence[str],
    cwd: Path,
    settings: Settings,
    entrance: Entrance,
    address: str,
    more_path: Sequence[str],
    more_variables: Mapping[str, str],
) -> list[str]:
    """`argv`, run inside. It stays a descendant of whoever starts it, with that one's pipes, terminal and marks.

    `address` is where it finds the proxy, and the folders of `more_path` go in front of its PATH.
    """
    words = [_path("nsenter"), "--preserve-credentials", f"--user={entrance.owner}"]
    words += [_path("nsenter"), "--preserve-credentials", f"--target={entrance.pid}"]
    words += ["--user", "--mount", "--net", "--pid", "--ipc", "--uts"]
    words += [_path("env"), f"--chdir={cwd}", *_unsetting()]
    if more_path:
        quoted = ":".join(more_path).replace("\\", "\\\\").replace("'", "\\'")
        words.append(f"--split-string=PATH='{quoted}':${{PATH}}")
    words += _variables(f"http://{address}:{entrance.proxy_port}")
    words += [f"{name}={value}" for name, value in more_variables.items()]
    words += [_path("setpriv"), "--no-new-privs"]
    if system.is_root:
        # Anyone else has lost all capabilities by starting a program.
        words += ["--bounding-set=-all", "--inh-caps=-all"]
    if limits := _limits(settings):
        words += [_path("prlimit"), *limits]
    return [*words, "--", *argv]


def _limits(settings: Settings) -> list[str]:
    limits = []
    if settings.sandbox_max_memory_mb:
        # Not the address space: Node.js, Go and Java reserve far more of it than they use.
        limits.append(f"--data={settings.sandbox_max_memory_mb * _MB}")
    if settings.sandbox_max_processes:
        limits.append(f"--nproc={settings.sandbox_max_processes}")
    return limits


@cache
def _unsetting() -> list[str]:
    return [f"--unset={spelling}" for name in _UNSET for spelling in (name, name.lower())]


def _variables(proxy: str) -> list[str]:
    proxies = {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "ALL_PROXY": proxy, "NO_PROXY": _OWN_LOOPBACK}
    words = [f"{spelling}={value}" for name, value in proxies.items() for spelling in (name, name.lower())]
    return [*words, f"HOME={HOME}", "TMPDIR=/tmp", f"GIT_CONFIG_SYSTEM={SHOWN_AT}/{CONFIG_FILE}"]


def _also_readable(view: View) -> list[Path]:
    """Certificates, and the Pythons and the Node.js that are in use."""
    visible = [*SYSTEM, *view.readable, view.workspace]
    paths = [Path(path) for path in _FOR_NETWORKING]
    for name in _CERTIFICATE_VARIABLES:
        if os.path.isabs(path := os.environ.get(name, "")) and not within(Path(path), [Path("/etc/ssl/certs"), *paths]):
            paths.append(Path(path))
    if sys.prefix != sys.base_prefix:
        # Browser scripts run in the server's own environment.
        paths.append(Path(sys.prefix))
    for program in ("python3", "node", sys.executable):
        needed = view.installations(program, [*visible, *paths, Path("/etc")])
        # Beside the interpreter lie pip, npm and npx.
        paths += [path.parent if path.parent.parent / "lib" in needed else path for path in needed]
    return [path for path in dict.fromkeys(paths) if not within(path, visible)]


def _path(name: str) -> str:
    path = helper(name)
    assert path, "checked before the sandbox is started"
    return path
