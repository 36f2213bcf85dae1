"""A terminal as the Live Workspace draws it, and a person's keys. Nothing that a person types is kept."""

import asyncio
import re
import time
from dataclasses import replace

from toolrig import Call, Runtime, Service, ToolError
from toolrig.core.entries import new_entry
from toolrig.text.loggable import clip
from toolrig.text.secrets import find_secrets
from toolrig_generated.models.terminals import (
    TerminalScreen,
    TerminalTypeInput,
    TerminalWatchInput,
    TerminalWatchOutput,
)
from toolrig_handlers.terminals.backend import Backend, Screen, Terminal
from toolrig_handlers.terminals.keyboard import AFTER_ESCAPE_S, key_sequence
from toolrig_handlers.terminals.service import Terminals

# A key's echo comes back with the key's own reply, if the program is this quick.
_ECHO_PATIENCE_S = 0.03
_LOOK_S = 0.003
_RECORD_EVERY_S = 60
_STYLE = re.compile(r"\x1b\[[0-9;:]*m|[\x0e\x0f]")
# How a question or a REPL's prompt ends. A shell's `$`, `#` or `%` is left out: an idle shell waits for nobody.
_PROMPT_END = re.compile(r"[:?>\])] ?$")
# With these, pasted text could end its own paste and go on as keys.
_NOT_PASTED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


async def terminal_watch(call: Call, args: TerminalWatchInput) -> TerminalWatchOutput:
    terminals = call.service(Terminals)
    backend = await terminals.backend()
    if args.session_id is not None:
        screen = await backend.screen(await terminals.find(args.session_id), args.history)
        output = TerminalWatchOutput(screen=_shown(call, screen))
        call.make_room_for(output)
        return output
    running = [terminal for terminal in await terminals.all() if terminal.running]
    return TerminalWatchOutput(waiting=[one.origin.id for one in running if await _is_at_a_prompt(backend, one)])


async def terminal_type(call: Call, args: TerminalTypeInput) -> TerminalScreen:
    if call.caller.actor != "person":
        refused = {"tool": call.name, "ok": False, "code": "not_a_viewer"}
        call.runtime.audit.append(new_entry(call.runtime, "tool_call", call.caller, call.id) | refused)
        raise ToolError("not_a_viewer", "terminal_type is for the person in the Live Workspace. Use shell_send.")
    terminals = call.service(Terminals)
    backend = await terminals.backend()
    terminal = await terminals.taking_input(args.session_id)
    if args.columns and args.rows:
        await backend.resize(terminal, args.columns, args.rows)
    before = await backend.screen(terminal, 0)
    if args.input:
        call.service(Typists).record(call, terminal)
        await _type(backend, terminal, args)
        deadline = time.monotonic() + _ECHO_PATIENCE_S
        while await backend.screen(terminal, 0) == before and time.monotonic() < deadline:
            await asyncio.sleep(_LOOK_S)
    output = _shown(call, await backend.screen(terminal, args.history))
    call.make_room_for(output)
    return output


class Typists(Service):
    """One audit entry a minute says that a person typed. One for each key would give away a password's length."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._recorded_at: dict[tuple[str, str], float] = {}

    def record(self, call: Call, terminal: Terminal) -> None:
        now = self.runtime.clock()
        self._recorded_at = {key: then for key, then in self._recorded_at.items() if now - then < _RECORD_EVERY_S}
        typist = (call.caller.client, terminal.origin.id)
        if typist not in self._recorded_at:
            self._recorded_at[typist] = now
            details = {"tool": call.name, "ok": True, "arguments": {"session_id": clip(terminal.origin.id)}}
            self.runtime.audit.append(new_entry(self.runtime, "tool_call", call.caller, call.id) | details)


async def _type(backend: Backend, terminal: Terminal, args: TerminalTypeInput) -> None:
    follows_escape = False
    for stroke in args.input:
        if follows_escape:
            await asyncio.sleep(AFTER_ESCAPE_S)
        if stroke.kind == "paste":
            await backend.paste(terminal, _NOT_PASTED.sub("", re.sub(r"\r\n?", "\n", stroke.value)))
        else:
            sequence = key_sequence(stroke.value, terminal) if stroke.kind == "key" else stroke.value
            await backend.write(terminal, sequence.encode(errors="replace"))
        follows_escape = (stroke.kind, stroke.value) == ("key", "Escape")


async def _is_at_a_prompt(backend: Backend, terminal: Terminal) -> bool:
    try:
        screen = await backend.screen(terminal, 0)
    except ToolError as error:
        if error.code != "not_found":
            raise
        return False
    before_cursor = _STYLE.sub("", screen.lines[screen.cursor_line]).ljust(screen.cursor_column)[: screen.cursor_column]
    return not terminal.full_screen and _PROMPT_END.search(before_cursor) is not None


def _shown(call: Call, screen: Screen) -> TerminalScreen:
    # The owner at /ui may be editing that very secret. Any other caller's result passes through a client.
    if not call.caller.is_proven_person:
        screen = _without_secrets(screen)
    return TerminalScreen(
        lines=list(screen.lines),
        earlier=screen.earlier,
        columns=screen.columns,
        rows=screen.rows,
        cursor_line=screen.cursor_line,
        cursor_column=screen.cursor_column,
        cursor_shown=screen.cursor_shown and screen.terminal.running,
        running=screen.terminal.running,
        exit_code=screen.terminal.exit_code,
    )


def _without_secrets(screen: Screen) -> Screen:
    """Each character of a secret becomes a dot, so that all else stays in its place. Those lines lose their colours."""
    plain = [_STYLE.sub("", line) for line in screen.lines]
    # A full row goes on in the next, and so may a secret.
    rows = [line if len(line.rstrip(" ")) == screen.columns else line + "\n" for line in plain]
    text = "".join(rows)
    for secret in find_secrets(text):
        text = text[: secret.start] + re.sub(r"\S", "•", text[secret.start : secret.end]) + text[secret.end :]
    lines, start = [], 0
    for styled, unstyled, row in zip(screen.lines, plain, rows, strict=True):
        masked = text[start : start + len(unstyled)]
        lines.append(styled if masked == unstyled else masked + "".join(_STYLE.findall(styled)))
        start += len(row)
    return replace(screen, lines=lines)
