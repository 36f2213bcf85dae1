"""Strict YAML: JSON's values only, no duplicate keys, and a line number for each value."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import yaml

from toolrig_codegen.problems import Place, Problem, SpecError

Steps: TypeAlias = tuple[str | int, ...]

# YAML 1.1 would also read `on`, `no`, `1:30` and dates as something other than text.
_WORDS = {
    **dict.fromkeys(("null", "~", "")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]*)")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?[eE][-+]?[0-9]+|[-+]?[0-9]+\.[0-9]+")
_DEEPEST = 64


@dataclass
class Document:
    name: str
    data: Any = None
    _lines: dict[Steps, int] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path, name: str) -> "Document":
        document = cls(name)
        raw = path.read_bytes()
        try:
            node = yaml.compose(raw, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            cause = _syntax_cause(error, b"".join(raw.splitlines()[line - 1 : line]))
            raise SpecError([Problem(Place(name, line), f"not valid YAML: {cause}")]) from error
        except yaml.reader.ReaderError as error:
            place = Place(name, raw.count(b"\n", 0, error.position) + 1)
            raise SpecError([Problem(place, f"not UTF-8 text ({error.reason}); save it as UTF-8")]) from error
        document.data = document._value(node, ()) if node else None
        return document

    def place(self, steps: Iterable[str | int]) -> Place:
        """The line of this value, or of the nearest one around it that is written down."""
        asked = path = tuple(steps)
        while path and path not in self._lines:
            path = path[:-1]
        return Place(self.name, self._lines.get(path, 1), asked)

    def _value(self, node: yaml.Node, steps: Steps) -> Any:
        self._lines.setdefault(steps, node.start_mark.line + 1)
        if len(steps) > _DEEPEST:
            raise SpecError([Problem(self.place(steps), "nested too deeply; does an alias refer to itself?")])
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, (*steps, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, steps)
        assert isinstance(node, yaml.ScalarNode)
        return node.value if node.style else plain_scalar(node.value)

    def _mapping(self, node: yaml.MappingNode, steps: Steps) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            place = Place(self.name, key.start_mark.line + 1)
            if not isinstance(key, yaml.ScalarNode):
                raise SpecError([Problem(place, "a key must be text")])
            inner = (*steps, key.value)
            if key.value in mapping:
                raise SpecError([Problem(place, f"duplicate key `{key.value}`, first on line {self._lines[inner]}")])
            self._lines[inner] = place.line
            mapping[key.value] = self._value(value, inner)
        return mapping


def _syntax_cause(error: yaml.MarkedYAMLError, line: bytes) -> str:
    if re.match(rb" *\t", line):
        return "this line is indented with a tab. Use spaces"
    if "mapping values are not allowed" in str(error.problem):
        return "check this line's indentation, and put quotes around text that has a colon"
    if error.context_mark and error.context and "flow" in error.context:
        return f"the bracket on line {error.context_mark.line + 1} is not closed, or text inside it needs quotes"
    if "did not find expected key" in str(error.problem):
        return "this line's indentation matches no line above it, or text follows a closing quote"
    if "cannot start any token" in str(error.problem):
        return "put quotes around text that starts with `, @ or %"
    return str(error.problem)


def plain_scalar(text: str) -> Any:
    """The value of text that has no quotes around it."""
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _NUMBER.fullmatch(text) else text
