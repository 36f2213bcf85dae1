"""Text and named keys as the bytes that a keyboard would send."""

import asyncio
import re
from collections.abc import Sequence

from toolrig.base.errors import ToolError, did_you_mean
from toolrig.base.platforms import system
from toolrig_handlers.terminals.backend import Backend, Terminal

_ESCAPE = "\x1b"
_ARROWS = {"Up": "A", "Down": "B", "Right": "C", "Left": "D"}
_HELD = {"S": 2, "C": 5}
_NUMBERED = {"Home": 1, "Insert": 2, "Delete": 3, "End": 4, "PageUp": 5, "PageDown": 6}
_NUMBERED |= {f"F{key}": number for key, number in enumerate((15, 17, 18, 19, 20, 21, 23, 24), 5)}
_KEYS = {
    "Enter": "\r",
    "Tab": "\t",
    "BTab": "\x1b[Z",
    "Space": " ",
    "Backspace": "\x7f",
    "BSpace": "\x7f",
    "Escape": _ESCAPE,
    "C-Space": "\0",
    **{name: f"\x1b[{letter}" for name, letter in _ARROWS.items()},
    **{name: f"\x1b[{number}~" for name, number in _NUMBERED.items()},
    **{f"F{key}": f"\x1bO{letter}" for key, letter in enumerate("PQRS", 1)},
    **{f"{held}-{name}": f"\x1b[1;{code}{letter}" for held, code in _HELD.items() for name, letter in _ARROWS.items()},
    **{f"C-{chr(64 + code).lower()}": chr(code) for code in range(32)},
}
_SPELLINGS = {name.lower(): name for name in _KEYS}
# Sent sooner, the next key would be read together with Escape as one Alt chord.
AFTER_ESCAPE_S = 0.1
_LONGEST_LINE_BYTES = system.longest_typed_line_bytes
_LINE = re.compile(r"[^\r\n]+")
_ONLY_TEXT = re.compile(r"[^\x00-\x08\x0b-\x1f\x7f]*")


def key_sequence(name: str, terminal: Terminal) -> str:
    if len(name) == 1:
        return name
    if name.startswith("M-") and name[2:] and not name.startswith("M-M-"):
        return _ESCAPE + key_sequence(name[2:], terminal)
    known = _SPELLINGS.get(name.lower())
    if known is None:
        hint = did_you_mean(name, _KEYS) or " Use names such as C-c, M-x, Up, Escape or F1."
        raise ToolError("invalid_argument", f"`keys` has the unknown key `{name[:40]}`, so nothing was sent.{hint}")
    return f"\x1bO{_ARROWS[known]}" if known in _ARROWS and terminal.application_keys else _KEYS[known]


async def type_into(backend: Backend, terminal: Terminal, text: str, keys: Sequence[str]) -> None:
    sequences = [key_sequence(name, terminal) for name in keys]
    if len(text.encode()) > _LONGEST_LINE_BYTES and (flush := system.flush_character(terminal.device)):
        text = _LINE.sub(lambda line: flush.join(_pieces(line[0])), text)
    # Typed into a shell or REPL, a tab would complete a word. A line break that ends the text must still submit it.
    if "\t" in text and not terminal.full_screen and _ONLY_TEXT.fullmatch(text):
        pasted = text.rstrip("\n")
        await backend.write(terminal, pasted.encode(), as_paste=True)
        text = text[len(pasted) :]
    for index, sequence in enumerate(sequences):
        if index and sequences[index - 1] == _ESCAPE:
            await backend.write(terminal, text.encode())
            await asyncio.sleep(AFTER_ESCAPE_S)
            text = ""
        text += sequence
    await backend.write(terminal, text.encode())


def _pieces(line: str) -> list[str]:
    if len(line.encode()) <= _LONGEST_LINE_BYTES:
        return [line]
    # A character takes up to four bytes.
    size = _LONGEST_LINE_BYTES // 4
    return [line[start : start + size] for start in range(0, len(line), size)]
