"""The sandbox on macOS."""

from collections.abc import Sequence
from pathlib import Path

from toolrig.engines.processes.sandbox.backend import View, host_interpreter

_SYSTEM = tuple(
    Path(folder)
    for folder in (
        *("/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes"),
        *("/Library/Developer", "/Library/Frameworks", "/Applications/Xcode.app", "/opt/homebrew"),
        *("/private/etc/ssl", "/private/var/db/dyld", "/private/var/db/timezone", "/private/var/select"),
    )
)
# Whatever is not allowed is denied, and that covers the network and Unix sockets.
_RULES = """(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/zero"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
; Python's multiprocessing and openpty, and Node's os.cpus().
(allow ipc-posix-sem pseudo-tty mach-host*)
(allow file-read* file-write* file-ioctl (literal "/dev/ptmx"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
"""
_TERMINAL_RULE = '(allow file-read* file-write-data file-ioctl (literal "/dev/tty") (regex #"^/dev/ttys[0-9]+$"))\n'


class Seatbelt:
    name = "sandbox-exec"
    program = "sandbox-exec"
    advice = "Start toolrig outside any other sandbox, or set `sandbox_backend` to docker."
    remedy = "export TOOLRIG_SANDBOX_BACKEND=docker"

    def wrap(self, argv: Sequence[str], view: View) -> list[str]:
        readable = [*_SYSTEM, *view.readable, *view.installations(argv[0], _SYSTEM)]
        # The last rule that matches decides. Paths go in as parameters, so that none is ever read as a rule.
        rules = [
            *(("allow file-read*", path) for path in readable),
            ("allow file-read* file-write*", view.workspace),
            *(("deny file-read* file-write*", path) for path in view.to_hide(readable)),
        ]
        profile = _RULES + (_TERMINAL_RULE if view.terminal else "")
        parameters = []
        for number, (rule, path) in enumerate(rules):
            profile += f'({rule} (subpath (param "P{number}")))\n'
            parameters += ["-D", f"P{number}={path}"]
        # There is no private /tmp here, so the workspace stands in for it.
        places = (f"HOME={view.workspace}", f"TMPDIR={view.workspace}")
        return [self.program, "-p", profile, *parameters, "/usr/bin/env", *places, *argv]

    def probe(self, view: View) -> list[str]:
        return self.wrap(["/usr/bin/true"], view)

    def interpreter(self, name: str, own: Path | None) -> str | None:
        return host_interpreter(name, own)
