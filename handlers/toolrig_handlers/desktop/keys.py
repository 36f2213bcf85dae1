"""Key names as people write them, turned into the chords that xa11y takes."""

import re
from dataclasses import dataclass
from types import MappingProxyType

from toolrig import ToolError
from toolrig.base.errors import did_you_mean

_MOST_KEYS = 16
_SPELLINGS = {
    "Ctrl": "control",
    "Shift": "",
    "Alt": "option",
    "Meta": "super win cmd command",
    "Enter": "return",
    "Escape": "esc",
    "Tab": "",
    "Space": "",
    "Backspace": "",
    "Delete": "del",
    "Insert": "ins",
    "Home": "",
    "End": "",
    "PageUp": "pgup",
    "PageDown": "pgdn",
    "ArrowUp": "up",
    "ArrowDown": "down",
    "ArrowLeft": "left",
    "ArrowRight": "right",
    "+": "plus",
    "-": "minus",
    **{f"F{number}": "" for number in range(1, 25)},
}
_NAMES = MappingProxyType({each: key for key, others in _SPELLINGS.items() for each in (key.lower(), *others.split())})
_MODIFIERS = ("Ctrl", "Shift", "Alt", "Meta")


@dataclass(frozen=True, slots=True)
class Chord:
    key: str
    held: tuple[str, ...]


def chords(keys: str | list[str]) -> list[Chord]:
    """Modifiers are held for the next other key: `ctrl+a delete` is two chords."""
    words = re.findall(r"[^+\s]+|(?<![^+\s])\+(?!\s*[^+\s])", keys) if isinstance(keys, str) else keys
    if not 0 < len(words) <= _MOST_KEYS:
        raise ToolError("invalid_argument", f"`keys` takes 1 to {_MOST_KEYS} keys.")
    found: list[Chord] = []
    held: list[str] = []
    for name in map(_name, words):
        if name in _MODIFIERS:
            held.append(name)
        else:
            found.append(Chord(name.lower() if held and len(name) == 1 else name, tuple(held)))
            held = []
    return [*found, Chord(held[-1], tuple(held[:-1]))] if held else found


def _name(word: str) -> str:
    if len(word) == 1:
        return word
    if name := _NAMES.get(re.sub("[-_]", "", word.lower())):
        return name
    advice = did_you_mean(word.lower(), _NAMES, cutoff=0.7) or " Use the action `type` for text."
    raise ToolError("invalid_argument", f"`keys` holds a name that is no key.{advice}")
