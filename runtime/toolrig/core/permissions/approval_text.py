"""What a person reads before approving a call. The agent wrote the arguments, so none of them can hide another."""

import json
import re
from collections.abc import Collection
from typing import Any

from toolrig.base.errors import ToolError
from toolrig.core.call import Call

_LONGEST_ARGUMENT = 16_000
_FITS_A_DIALOG = 400
_PADDING = re.compile(r"(\s{24,})")
_NOT_PLAIN_ASCII = re.compile(r"[^ -~]")
# Unicode counts these as printable, yet they draw nothing.
_BLANK_GLYPHS = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\ufe00-\ufe0f\U000e0100-\U000e01ef]")


def approval_text(call: Call) -> str:
    """One line per argument, shortest first, under a line that tells of anything long or left out."""
    shown = {
        name: _render(value, (name,), call.spec.hidden_in_approvals)
        for name, value in call.arguments.items()
        if name not in call.spec.mixin_parameters
    }
    heading = f"Allow {call.name}{f' on the machine {_quote(call.machine)}' if call.machine else ''}?"
    for name, text in shown.items():
        if (excess := len(text) - _LONGEST_ARGUMENT) > 0:
            if call.policy.effect == "execute":
                raise ToolError(
                    "too_large",
                    f"`{name}` is too long for a person to approve: over {_LONGEST_ARGUMENT} characters. "
                    "Write it to a file and run that.",
                )
            half = _LONGEST_ARGUMENT // 2
            shown[name] = f"{text[:half]}\n<{excess} characters not shown>\n{text[-half:]}"
            heading += f" {excess} characters of {name} are NOT SHOWN."
    body = "\n".join(sorted((f"{name}: {text}" for name, text in shown.items()), key=len))
    if len(body) > _FITS_A_DIALOG:
        heading += f" {len(body)} characters follow: read to the end."
    return f"{heading}\n{body}".rstrip()


def visible(text: str) -> str:
    """The text with escapes in place of control, invisible and direction-changing characters."""

    def escape(found: re.Match[str]) -> str:
        character = found[0]
        return character if character.isprintable() and not _BLANK_GLYPHS.match(character) else ascii(character)[1:-1]

    return _NOT_PLAIN_ASCII.sub(escape, text)


def _render(value: Any, path: tuple[str, ...], sensitive: Collection[tuple[str, ...]]) -> str:
    if value is not None and path in sensitive:
        # A variable's name is no secret, and one such as LD_PRELOAD changes what runs.
        names = [f"{_quote(key)}: <hidden>" for key in value] if isinstance(value, dict) else None
        return "<hidden>" if names is None else f"{{{', '.join(names)}}}"
    if isinstance(value, str):
        return _quote(value)
    if isinstance(value, dict):
        pairs = (f"{_quote(key)}: {_render(item, (*path, key), sensitive)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(_render(item, path, sensitive) for item in value)}]"
    return json.dumps(value)


def _quote(text: str) -> str:
    """Padding becomes a note outside the quotes, where the text itself cannot put one."""
    return " ".join(
        _describe_padding(piece) if index % 2 else visible(json.dumps(piece, ensure_ascii=False))
        for index, piece in enumerate(_PADDING.split(text))
    )


def _describe_padding(blanks: str) -> str:
    # A line break ends a command, so it must not pass for a space.
    breaks = blanks.count("\n") + blanks.count("\r")
    return f"<{len(blanks)} blanks{f', {breaks} of them line breaks' if breaks else ''}>"
