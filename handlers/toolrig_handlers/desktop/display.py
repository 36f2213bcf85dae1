"""Which kind of desktop this process can reach."""

import os

from toolrig.base.platforms import system

NO_DISPLAY = "There is no display: neither DISPLAY nor WAYLAND_DISPLAY is set for the server."
VIRTUAL_DISPLAY = "xvfb-run dbus-run-session toolrig serve"


def session_type() -> str | None:
    if system.name != "linux":
        return "native"
    if os.environ.get("WAYLAND_DISPLAY") and not (os.environ.get("DISPLAY") and _declared() == "x11"):
        return "wayland"
    if os.environ.get("DISPLAY"):
        return "wayland" if _declared() == "wayland" else "x11"
    return None


def _declared() -> str:
    return os.environ.get("XDG_SESSION_TYPE", "")
