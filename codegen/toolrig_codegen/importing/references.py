"""Reading a foreign JSON Schema: following its `$ref`s, and merging its `allOf`s."""

import json
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

from toolrig.base.model import JsonObject
from toolrig_codegen.surface import LOWER_LIMITS, UPPER_LIMITS

# They say nothing about which values fit, so the outermost wins.
ANNOTATIONS = ("title", "description", "default", "examples", "example", "deprecated", "nullable", "readOnly")


class References:
    def __init__(self, document: JsonObject, lose: Callable[[str], None]) -> None:
        """`lose` is told of whatever cannot be expressed."""
        self._document = document
        self._lose = lose

    def target(self, reference: object) -> Any:
        """What a `$ref` points to, or None if that is not in this document."""
        if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
            return None
        found: Any = self._document
        for step in reference.split("/")[1:]:
            key = unquote(step).replace("~1", "/").replace("~0", "~")
            try:
                found = found[int(key)] if isinstance(found, list) else found[key]
            except (LookupError, TypeError, ValueError):
                return None
        return found

    def fingerprint(self, reference: str) -> str:
        """Equal for two references, of any documents, that mean the same."""
        reached: JsonObject = {}
        waiting = [reference]
        while waiting:
            if (pointer := waiting.pop()) not in reached:
                reached[pointer] = self.target(pointer)
                waiting.extend(_references_in(reached[pointer]))
        return json.dumps([reference, reached], sort_keys=True)

    def flat(self, schema: Any, inside: tuple[str, ...] = ()) -> JsonObject:
        """The schema with no `$ref` and no `allOf` at its top."""
        if not isinstance(schema, dict):
            return {}
        merged = {key: value for key, value in schema.items() if key not in ("$ref", "allOf")}
        parts = [self.flat(part, inside) for part in schema.get("allOf", ())]
        for part in parts:
            # A parent that lists its own children would make each child contain itself.
            if "discriminator" in part:
                for key in ("discriminator", "oneOf", "anyOf"):
                    part.pop(key, None)
        if "$ref" in schema and schema["$ref"] not in inside:
            target = self.target(schema["$ref"])
            if target is None:
                self._lose(f"the reference {schema['$ref']} leads outside this file, or nowhere")
            parts.append(self.flat(target, (*inside, schema["$ref"])))
        for part in parts:
            merged = self._both(merged, part)
        return merged

    def _both(self, first: JsonObject, second: JsonObject) -> JsonObject:
        merged = {**first, **{key: value for key, value in second.items() if key not in first}}
        for key in first.keys() & second.keys():
            one, other = first[key], second[key]
            if one == other or key in ANNOTATIONS or key.startswith("x-"):
                continue
            if key == "properties":
                in_both = {name: {"allOf": [one[name], other[name]]} for name in one if name in other}
                merged[key] = {**other, **one, **in_both}
            elif key == "items":
                merged[key] = {"allOf": [one, other]}
            elif key == "required":
                merged[key] = [*one, *other]
            elif key in LOWER_LIMITS:
                merged[key] = max(one, other)
            elif key in UPPER_LIMITS:
                merged[key] = min(one, other)
            elif key in ("enum", "type") and (shared := [item for item in _listed(one) if item in _listed(other)]):
                merged[key] = shared
            else:
                self._lose(f"two parts of an `allOf` have a `{key}`, and only the first is kept")
        return merged


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _references_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        if isinstance(value.get("$ref"), str):
            yield value["$ref"]
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _references_in(item)
