"""The name and description at the top of a SKILL.md, as people really write them."""

import re
from contextlib import suppress

import yaml

_BLOCK = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"^([\w-]+):[ \t]*(.*(?:\n+[ \t]+.*)*)", re.MULTILINE)


def fields_of(text: str) -> dict[str, str]:
    """The text fields, each on one line. The first paragraph stands in for a missing description.

    Raises ValueError, saying what is wrong, if there is no front matter.
    """
    block = _BLOCK.match(re.sub(r"\r\n?", "\n", text))
    if block is None:
        raise ValueError("it does not start with front matter between two `---` lines")
    fields = _as_yaml(block[1])
    if fields is None:
        # `description: Use when: tidying` is not YAML, yet it is common and its meaning is plain.
        fields = {field[1]: (_as_yaml(field[0]) or {}).get(field[1], field[2]) for field in _FIELD.finditer(block[1])}
    if not fields.get("description"):
        fields["description"] = _first_paragraph(block.string[block.end() :])
    return {name: " ".join(value.split()) for name, value in fields.items() if isinstance(value, str)}


def is_yes(value: str) -> bool:
    return value.lower() in ("true", "yes", "on", "1")


def allows_implicit_use(codex_settings: str) -> bool:
    policy = (_as_yaml(codex_settings) or {}).get("policy")
    return not isinstance(policy, dict) or is_yes(str(policy.get("allow_implicit_invocation", "true")))


def _first_paragraph(markdown: str) -> str:
    without_headings = re.sub(r"(?m)^#+ .*", "", markdown)
    return without_headings.strip().partition("\n\n")[0]


def _as_yaml(text: str) -> dict[str, object] | None:
    with suppress(yaml.YAMLError, RecursionError, ValueError):
        # This loader builds only strings, lists and dicts, so `name: 1.10` and `name: no` stay as written.
        loaded = yaml.load(text, yaml.BaseLoader)
        return loaded if isinstance(loaded, dict) else None
    return None
