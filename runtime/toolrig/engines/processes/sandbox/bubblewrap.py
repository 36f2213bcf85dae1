"""The sandbox on Linux. It starts from an empty root: a read-only copy of the host's would expose every socket."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from toolrig.engines.processes.sandbox.backend import View, host_interpreter

_SYSTEM = tuple(map(Path, ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store")))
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
        options = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
        if not view.terminal:
            options.append("--new-session")
        options += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--dir", _HOME]
        # A server that runs as root owns the kernel's settings, and needs no capability to write them.
        for path in ("/proc/sys", "/proc/sysrq-trigger"):
            options += ["--ro-bind-try", path, path]
        for folder in _SYSTEM:
            link = folder.is_symlink()
            options += ["--symlink", os.readlink(folder)] if link else ["--ro-bind-try", str(folder)]
            options.append(str(folder))
        shared = [*view.readable, *view.installations(argv[0], [*_SYSTEM, *view.readable, Path("/etc")])]
        for path in (*(f"/etc/{name}" for name in _FROM_ETC), *map(str, shared)):
            options += ["--ro-bind-try", path, path]
        options += ["--bind", str(view.workspace), str(view.workspace)]
        hidden = view.to_hide([*_SYSTEM, *shared])
        for folder in view.to_pin(hidden):
            options += ["--bind", str(folder), str(folder)]
        for folder in hidden:
            options += ["--tmpfs", str(folder), "--remount-ro", str(folder)]
        options += ["--remount-ro", "/", "--chdir", str(view.cwd)]
        options += ["--setenv", "HOME", _HOME, "--setenv", "TMPDIR", "/tmp"]
        return [shutil.which(self.program) or self.program, *options, "--", *argv]

    def probe(self, view: View) -> list[str]:
        return self.wrap(["/bin/sh", "-c", ":"], view)

    def interpreter(self, name: str, own: Path | None) -> str | None:
        return host_interpreter(name, own)
