"""Windows' rules for paths and command lines. They need no Windows, so they are tested everywhere."""

import ntpath
import re
import subprocess
from collections.abc import Mapping, Sequence

_DEVICE = re.compile(r"(?:CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(?:COM|LPT)[0-9¹²³]) *(?:\..*)?", re.IGNORECASE)
_FORBIDDEN = re.compile(r'[<>"|?*\x01-\x1f]')
_NEEDS_NO_QUOTES = re.compile(r"[\w\\/:.+-]+")


def path_objection(path: str, root: str) -> str | None:
    drive, rest = ntpath.splitdrive(path.replace("/", "\\"))
    # Merely looking at a share sends the user's credentials to its host.
    if drive.startswith("\\\\") and drive.casefold() != ntpath.splitdrive(root)[0].casefold():
        return "it names a network share or a device"
    for name in rest.split("\\"):
        if ":" in name:
            return "a colon names an alternate data stream"
        if found := _FORBIDDEN.search(name):
            return f"a name cannot hold {found[0]!r}"
        if name.endswith((".", " ")) and name not in (".", ".."):
            return "a dot or a space at the end of a name is dropped"
        if _DEVICE.fullmatch(name):
            return f"{name} is the name of a device"
    return None


def command_line(argv: Sequence[str]) -> str:
    """cmd does not undo the usual escapes. After `/s /c` it takes all between the outer quotes as it is."""
    if list(argv[-3:-1]) == ["/s", "/c"] and ntpath.basename(argv[0]).lower() in ("cmd", "cmd.exe"):
        return f'{subprocess.list2cmdline(argv[:-1])} "{argv[-1]}"'
    return subprocess.list2cmdline(argv)


def quoted(argv: Sequence[str], variables: Mapping[str, str] | None = None) -> str:
    """For cmd, which knows only double quotes."""
    settings = [f'set "{name}={value}"' for name, value in (variables or {}).items()]
    return " && ".join([*settings, " ".join(map(_quoted_word, argv))])


def _quoted_word(word: str) -> str:
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    # A program reads `""` as one quote, and to cmd the text stays quoted. Backslashes before a quote count half.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
