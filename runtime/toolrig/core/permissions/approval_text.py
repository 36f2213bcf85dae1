"""What a person reads before approving a call. The agent wrote the arguments, so none of them can hide another."""

import json
import re
from collections.abc import Collection
from itertools import groupby
from typing import Any

from toolrig.base.errors import ToolError
from toolrig.core.call import Call
from toolrig.core.permissions.previews import Preview

_LONGEST_ARGUMENT = 16_000
_LONGEST_DIFF = 16_000
_MOST_FACTS = 200
_FITS_A_DIALOG = 400
_PADDING = re.compile(r"(\s{24,})")
# Deep indentation is no padding in a script or a diff.
_PADDING_IN_A_LINE = re.compile(r"[ \t]{81,}")
_MOST_EMPTY_LINES = 3
_NOT_PLAIN_ASCII = re.compile(r"[^ -~]")
# Unicode counts these as printable, yet they draw nothing.
_BLANK_GLYPHS = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\ufe00-\ufe0f\U000e0100-\U000e01ef]")


def approval_text(call: Call, preview: Preview | None = None) -> str:
    """A heading that tells of anything long or left out, the preview's facts, the arguments, and the diff."""
    preview = preview or Preview()
    heading = f"Allow {call.name}{f' on the machine {_quote(call.machine)}' if call.machine else ''}?"
    parts = [visible(fact) for fact in preview.facts[:_MOST_FACTS]]
    if len(preview.facts) > _MOST_FACTS:
        heading += f" {len(preview.facts) - _MOST_FACTS} more files are NOT SHOWN."
    if preview.script:
        parts.append(_script(preview.script[:_LONGEST_ARGUMENT]).removeprefix("\n"))
        if len(preview.script) > _LONGEST_ARGUMENT:
            heading += " The end of the command is NOT SHOWN."
    # A change of files is shown in place of the arguments that ask for it.
    if not preview.files:
        arguments, left_out = _arguments(call)
        parts += arguments
        heading += left_out
    if diff := shown_diff(preview):
        parts.append(diff)
        if len(preview.diff) > _LONGEST_DIFF:
            heading += " The end of the diff is NOT SHOWN."
    body = "\n".join(parts)
    if len(body) > _FITS_A_DIALOG:
        heading += f" {len(body)} characters follow: read to the end."
    return f"{heading}\n{body}" if body else heading


def shown_diff(preview: Preview | None) -> str:
    """The preview's diff as the approval's text ends with it."""
    if preview is None or not preview.diff:
        return ""
    lines = preview.diff[:_LONGEST_DIFF].removesuffix("\n").split("\n")
    # Where every line ends with CRLF, the CR tells nothing.
    content = (line for line in lines if line.startswith((" ", "+", "-")) and not line.startswith(("+++ ", "--- ")))
    if all(line.endswith("\r") for line in content):
        lines = [line.removesuffix("\r") for line in lines]
    if len(preview.diff) > _LONGEST_DIFF:
        lines.append("<the rest is not shown>")
    return "\n".join(map(_visible_line, lines))


def visible(text: str) -> str:
    """The text with escapes in place of control, invisible and direction-changing characters."""

    def escape(found: re.Match[str]) -> str:
        character = found[0]
        return character if character.isprintable() and not _BLANK_GLYPHS.match(character) else ascii(character)[1:-1]

    return _NOT_PLAIN_ASCII.sub(escape, text)


def _arguments(call: Call) -> tuple[list[str], str]:
    """Each argument, shortest first, and sentences about those that were cut."""
    shown = []
    left_out = ""
    for name, value in call.own_arguments.items():
        is_script = name in call.spec.preview.lines and isinstance(value, str) and "\n" in value
        if is_script and (name,) not in call.spec.hidden_in_approvals:
            text, length = _script(value), len(value)
        else:
            text = " " + _render(value, (name,), call.spec.hidden_in_approvals)
            length = len(text) - 1
        if length > _LONGEST_ARGUMENT:
            if call.policy.effect == "execute":
                raise ToolError(
                    "too_large",
                    f"`{name}` is too long for a person to approve: over {_LONGEST_ARGUMENT} characters. "
                    "Write it to a file and run that.",
                )
            half, excess = _LONGEST_ARGUMENT // 2, len(text) - 1 - _LONGEST_ARGUMENT
            text = f"{text[: half + 1]}\n<{excess} characters not shown>\n{text[-half:]}"
            left_out += f" {excess} characters of {name} are NOT SHOWN."
        shown.append(f"{name}:{text}")
    return sorted(shown, key=len), left_out


def _script(text: str) -> str:
    """Numbered lines. No line of the script starts at the margin, so none can pass for another argument."""
    shown = []
    numbered = enumerate(text.removesuffix("\n").split("\n"), 1)
    for is_empty, run in groupby(numbered, key=lambda pair: not pair[1].strip(" \t")):
        lines = [f"{number:>4} | {_visible_line(line)}".rstrip(" ") for number, line in run]
        if is_empty and len(lines) > _MOST_EMPTY_LINES:
            lines = [f"     <{len(lines)} empty lines>"]
        shown += lines
    return "\n" + "\n".join(shown)


def _visible_line(line: str) -> str:
    counted = _PADDING_IN_A_LINE.sub(lambda blanks: _describe_padding(blanks[0]), line)
    return "\t".join(map(visible, counted.split("\t")))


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
