"""The one-line commands of an invite."""

import shlex
from dataclasses import dataclass

from toolrig.remote.bootstrap import ALLOW_HTTP, is_exposed, is_loopback
from toolrig.remote.link.handshake import SCRIPT_PATH


@dataclass(frozen=True, slots=True)
class JoinCommands:
    url: str
    code: str

    def posix(self, *flags: str) -> str:
        return f'python3 -Ic "{self._program}" {shlex.join([self.url, "--code", self.code, *flags])}'

    def powershell(self) -> str:
        url = "'" + self.url.replace("'", "''") + "'"
        return f'python -Ic "{self._program}" {url} --code {self.code}'

    @property
    def caveat(self) -> str:
        if is_loopback(self.url):
            return (
                "Only this computer reaches that URL: for another, use a tunnel or start the server with --public-url."
            )
        return f"The URL is plain http, so the command needs {ALLOW_HTTP} added." if is_exposed(self.url) else ""

    @property
    def _program(self) -> str:
        """Has nothing that either shell reads inside double quotes. The URL comes as an argument."""
        # Over plain http the script itself could be forged, so the flag is checked before it is fetched.
        guard = f"'{ALLOW_HTTP}' in sys.argv or sys.exit('This is plain http. Add {ALLOW_HTTP} to accept that.');"
        opener = "r.build_opener(r.ProxyHandler({})).open" if is_loopback(self.url) else "r.urlopen"
        return (
            f"import sys,urllib.request as r;{guard if is_exposed(self.url) else ''}"
            f"exec({opener}(sys.argv[1]+'{SCRIPT_PATH}').read())"
        )
