"""The sandbox on Linux. It starts from an empty root: a read-only copy of the host's would expose every socket."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from toolrig.engines.processes.sandbox.backend import Covers, View, host_interpreter

SYSTEM = tuple(map(Path, ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store")))
# Without this a process could make a mount namespace of its own, and from there rename a covered file.
NO_NEW_NAMESPACES = ("--unshare-user", "--disable-userns")

# What programs need to start. The rest of /etc holds passwords and keys.
_FROM_ETC = (
    *("alternatives", "fonts", "group", "hosts", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "localtime"),
    *("mime.types", "nsswitch.conf", "os-release", "passwd", "ssl/certs", "ssl/openssl.cnf", "terminfo"),
)
_HOME = "/tmp/home"


class Bubblewrap:
    name = "bubblewrap"
    program = "bwrap"
    advice = "Install bubblewrap and allow user namespaces, or set `sandbox_backend` to docker."
    remedy = "sudo apt install bubblewrap"

    def wrap(self, argv: Sequence[str], view: View) -> list[str]:
        options = [*isolation(), "--tmpfs", "/tmp", "--dir", _HOME]
        if not view.terminal:
            options.append("--new-session")
        options += folders(view, view.installations(argv[0], [*SYSTEM, *view.readable, Path("/etc")]))
        if view.covers:
            options += [*NO_NEW_NAMESPACES, *_covering(view.covers, view.workspace)]
        options += ["--remount-ro", "/", "--chdir", str(view.cwd)]
        options += ["--setenv", "HOME", _HOME, "--setenv", "TMPDIR", "/tmp"]
        return [shutil.which(self.program) or self.program, *options, "--", *argv]

    def probe(self, view: View) -> list[str]:
        return self.wrap(["/bin/sh", "-c", ":"], view)

    def interpreter(self, name: str, own: Path | None) -> str | None:
        return host_interpreter(name, own)


def isolation() -> list[str]:
    """The options that cut a sandbox off from the host's processes, network and devices."""
    options = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
    # A server that runs as root owns the kernel's settings, and needs no capability to write them.
    for path in ("/proc/sys", "/proc/sysrq-trigger"):
        options += ["--ro-bind-try", path, path]
    return options


def folders(view: View, also_readable: Iterable[Path], also_writable: Iterable[Path] = ()) -> list[str]:
    """The options that show the system and the workspace, and hide toolrig's own folders in them."""
    options = []
    for folder in SYSTEM:
        link = folder.is_symlink()
        options += ["--symlink", os.readlink(folder)] if link else ["--ro-bind-try", str(folder)]
        options.append(str(folder))
    shared = [*view.readable, *also_readable]
    for path in (*(f"/etc/{name}" for name in _FROM_ETC), *map(str, shared)):
        options += ["--ro-bind-try", path, path]
    writable = [*also_writable, view.workspace]
    hidden = view.to_hide([*SYSTEM, *shared, *writable])
    for folder in (*writable, *view.to_pin(hidden)):
        options += ["--bind", str(folder), str(folder)]
    for folder in hidden:
        options += ["--tmpfs", str(folder), "--remount-ro", str(folder)]
    return options


def _covering(covers: Covers, workspace: Path) -> list[str]:
    def mountable(paths: Sequence[str]) -> list[str]:
        return [path for path in paths if Path(path).is_relative_to(workspace) and not os.path.islink(path)]

    options = []
    for path in mountable(covers.pinned):
        options += ["--bind", path, path]
    for path in mountable(covers.read_only):
        options += ["--ro-bind", path, path]
    for path in mountable(covers.hidden):
        options += ["--tmpfs", path, "--remount-ro", path] if os.path.isdir(path) else ["--ro-bind", os.devnull, path]
    return options
