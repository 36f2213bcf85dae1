"""As much of what was seen as a result has room for."""

from dataclasses import dataclass

from toolrig.text.excerpts import decode, end_of, start_of
from toolrig_handlers.terminals.places import Place
from toolrig_handlers.terminals.watching import Seen


@dataclass(frozen=True, slots=True)
class TerminalPage:
    text: str
    # Where reading goes on.
    end: Place
    truncated: bool


def last_page(seen: Seen, most_lines: int, room: int) -> TerminalPage:
    data = "\n".join(seen.lines[-most_lines:]).encode()
    shown = end_of(data, room)
    truncated = len(seen.lines) > most_lines or len(shown) < len(data)
    return TerminalPage(decode(shown).rstrip(" "), Place.after(seen.view.lines, seen.view.screen), truncated)


def first_page(seen: Seen, most_lines: int, room: int) -> TerminalPage:
    """A full screen has no order to page through, so it gives its last page."""
    data = "\n".join(seen.lines[:most_lines]).encode()
    shown = start_of(data, room)
    if seen.view.screen is not None or (len(seen.lines) <= most_lines and len(shown) == len(data)):
        return last_page(seen, most_lines, room)
    text = decode(shown.removesuffix(b"\n") if len(shown) < len(data) else shown)
    taken = text.split("\n")
    # `seen.lines` are the view's last ones, and the first of them may lack its start.
    last = len(seen.view.lines) - len(seen.lines) + len(taken) - 1
    unread = len(seen.lines[len(taken) - 1]) - len(taken[-1])
    line = seen.view.lines[last]
    return TerminalPage(text, Place.after([*seen.view.lines[:last], line[: len(line) - unread]]), truncated=True)
