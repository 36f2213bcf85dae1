"""What an import reads, and the YAML that it writes."""

import json
from pathlib import Path
from typing import Any

import yaml

from toolrig.base.errors import ToolrigError
from toolrig.base.model import JsonObject
from toolrig_codegen.documents import Document, plain_scalar
from toolrig_codegen.problems import SpecError

_WIDTH = 120
# With its key and its indentation, a value of this length still fits a line.
_LONGEST_ON_ONE_LINE = 88
_SPACED_SECTIONS = ("types", "tools")


def read(path: Path) -> Any:
    """A JSON or YAML file's value."""
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        if path.suffix.lower() == ".json":
            raise ToolrigError(f"{path} is not valid JSON: {error}") from error
    try:
        return Document.read(path, str(path)).data
    except SpecError as error:
        raise ToolrigError(str(error.problems[0])) from error


def spec_text(spec: JsonObject) -> str:
    """As a person would write it: small shapes on one line, and a blank line between tools."""
    plain = {key: value for key, value in spec.items() if isinstance(value, str)}
    blocks = ["# yaml-language-server: $schema=../meta/spec.schema.json\n" + _dump(plain)]
    for key, section in spec.items():
        if key in _SPACED_SECTIONS and section:
            entries = [_dump({key: {name: entry}}).partition("\n")[2] for name, entry in section.items()]
            blocks.append(f"{key}:\n" + "\n".join(entries))
        elif key not in plain and section:
            blocks.append(_dump({key: section}))
    return "\n".join(blocks)


def _dump(mapping: JsonObject) -> str:
    return str(yaml.serialize(_node(mapping, depth=0), allow_unicode=True, width=_WIDTH))


def _node(value: Any, depth: int) -> yaml.Node:
    if isinstance(value, str):
        style = None
        if "\n" in value:
            style = "|"
        elif plain_scalar(value) != value:
            style = '"'
        return yaml.ScalarNode("tag:yaml.org,2002:str", value, style=style)
    if not isinstance(value, dict | list):
        return yaml.representer.SafeRepresenter().represent_data(value)
    text = json.dumps(value, ensure_ascii=False)
    one_line = depth > 2 and len(text) <= _LONGEST_ON_ONE_LINE and "\\n" not in text
    if isinstance(value, list):
        one_line = one_line or not any(isinstance(item, dict | list) for item in value)
        items = [_node(item, depth + 1) for item in value]
        return yaml.SequenceNode("tag:yaml.org,2002:seq", items, flow_style=one_line)
    pairs = [(_node(key, depth), _node(item, depth + 1)) for key, item in value.items()]
    return yaml.MappingNode("tag:yaml.org,2002:map", pairs, flow_style=one_line and "properties" not in value)
