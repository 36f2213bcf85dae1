"""Reading a terminal, now or when what the caller waits for has come."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from toolrig.text.secrets import redact
from toolrig_handlers.shared.until import Until
from toolrig_handlers.terminals.backend import Backend, Terminal, View
from toolrig_handlers.terminals.echo import without_echo
from toolrig_handlers.terminals.places import Place

ANY_PROMPT = ""

_QUIET_S = 0.3
_LONGEST_PAUSE_S = 0.05


@dataclass(frozen=True, slots=True)
class Watch:
    """Without `until`, a wait ends when output has come and then paused."""

    since: Place | None = None
    wait_s: float = 0
    until: Until | None = None
    typed: str = ""
    # The prompt that `typed` was an answer to. Then a pause ends the wait only at a prompt, and this one at once.
    prompt: str | None = None


@dataclass(frozen=True, slots=True)
class Seen:
    view: View
    lines: Sequence[str]
    since: Place | None
    # Whether `since` was no longer to be found, so that `lines` is all there is.
    gap: bool
    matched: bool | None


async def watch(backend: Backend, terminal: Terminal, wanted: Watch) -> Seen:
    deadline = time.monotonic() + wanted.wait_s
    previous: View | None = None
    pause = 0.0005
    while True:
        began = time.monotonic()
        view = await backend.view(terminal)
        terminal = view.terminal
        if view != previous:
            seen, answered = await _examine(redacted(view), wanted)
            previous, changed = view, time.monotonic()
        now = time.monotonic()
        settled = wanted.until is None and answered and _at_rest(seen.view, wanted.prompt, now - changed)
        if seen.matched or settled or not terminal.running or now >= deadline:
            return seen
        # A look at a long scrollback is dear, so the pause after it is longer too.
        pause = min(pause * 1.5, _LONGEST_PAUSE_S)
        await asyncio.sleep(min(max(pause, 2 * (now - began)), deadline - now))


async def _examine(view: View, wanted: Watch) -> tuple[Seen, bool]:
    everything = view.lines if view.screen is None else view.screen
    newer = wanted.since.newer(view) if wanted.since else everything
    lines = everything if newer is None else newer
    answer = without_echo(lines, redact(wanted.typed)) if view.screen is None else lines
    text = "\n".join(answer) + ("\n" if answer and not view.mid_line else "")
    matched = await wanted.until.found_in(text) if wanted.until else None
    return Seen(view, lines, wanted.since, newer is None, matched), bool(answer)


def redacted(view: View) -> View:
    """Done before any cut or search, so that neither can give away part of a secret."""

    def clean(lines: Sequence[str]) -> Sequence[str]:
        return redact("\n".join(lines)).split("\n") if lines else lines

    return replace(view, lines=clean(view.lines), screen=view.screen and clean(view.screen))


def _at_rest(view: View, prompt: str | None, quiet_s: float) -> bool:
    if prompt is None or view.screen is not None:
        return quiet_s >= _QUIET_S
    return view.mid_line and (quiet_s >= _QUIET_S or prompt == ANY_PROMPT or prompt in view.lines[-1:])
