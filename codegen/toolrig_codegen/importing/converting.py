"""A foreign JSON Schema, of any draft or of OpenAPI, as a spec's shape that takes the same values."""

import re
from typing import Any

from toolrig.base.model import JsonObject
from toolrig_codegen.importing.draft import Draft
from toolrig_codegen.importing.references import ANNOTATIONS, References
from toolrig_codegen.model import Shape
from toolrig_codegen.shapes import UNIONS
from toolrig_codegen.surface import LOWER_LIMITS, UPPER_LIMITS

_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_NUMBERS = (*LOWER_LIMITS, *UPPER_LIMITS, "multipleOf")
_CONVERTED = (
    *("type", "enum", "const", "format", "pattern", "uniqueItems", "discriminator", "items", "propertyNames"),
    *("properties", "required", "additionalProperties", *_NUMBERS, *UNIONS, *ANNOTATIONS),
)
# These restrict no value, so nothing is lost with them.
_IGNORED = (
    *("$schema", "$id", "$anchor", "$comment", "$defs", "definitions", "writeOnly", "xml", "externalDocs"),
    *("contentMediaType", "contentEncoding"),
)


class Converter:
    """Converts the schemas of one document. What a `$ref` points to becomes a named type of the draft."""

    def __init__(self, draft: Draft, document: JsonObject, *, without_read_only: bool = False) -> None:
        self._draft = draft
        self._without_read_only = without_read_only
        self._names: dict[str, str] = {}
        # Where the conversion is, for the list of what was lost.
        self.where = ""
        self.references = References(document, self.lose)

    def lose(self, what: str) -> None:
        self._draft.lose(self.where, what)

    def shape(self, schema: Any, where: str) -> Shape:
        outer, self.where = self.where, where
        try:
            return self._shape(schema)
        finally:
            self.where = outer

    def _shape(self, schema: Any) -> Shape:
        if schema is False:
            self.lose("a schema that allows nothing")
        if not isinstance(schema, dict):
            return {}
        rules = {key: value for key, value in schema.items() if key not in ANNOTATIONS and not _is_ignored(key)}
        if rules.keys() == {"allOf"} and len(rules["allOf"]) == 1:
            shape = self._shape(rules["allOf"][0])
        elif rules.keys() == {"$ref"} and self.references.target(rules["$ref"]) is not None:
            shape = {"$ref": self._named(rules["$ref"])}
        else:
            schema = self.references.flat(schema)
            shape = self._rules(schema)
        if schema.get("nullable") is True:
            shape = _or_null(shape)
        return shape | _annotations(schema)

    def _named(self, reference: str) -> str:
        if reference not in self._names:
            name, is_new = self._draft.type_name(self.references.fingerprint(reference), reference.rpartition("/")[2])
            self._names[reference] = name
            if is_new:
                self._draft.types[name] = self.shape(self.references.target(reference), name)
        return self._names[reference]

    def _rules(self, schema: JsonObject) -> Shape:
        for key in schema:
            if key not in _CONVERTED and not _is_ignored(key):
                self.lose(f"`{key}` is left out, so the handler must check it")
        shape = self._scalar_rules(schema)
        if "array" in shape.get("type", "") or "items" in schema:
            shape["items"] = self._items(schema)
        shape |= self._object_rules(schema)
        for key in UNIONS:
            if schema.get(key) and shape.keys() & set(UNIONS):
                self.lose(f"`{key}` beside another union is left out")
            elif schema.get(key):
                shape = self._with_union(shape, schema, key)
        return shape

    def _scalar_rules(self, schema: JsonObject) -> Shape:
        shape: Shape = {}
        declared = schema.get("type", [])
        kinds = list(dict.fromkeys(declared if isinstance(declared, list) else [declared]))
        if not all(kind in _TYPES for kind in kinds):
            self.lose(f"the type {declared} is not one of JSON's")
        elif kinds:
            shape["type"] = kinds[0] if len(kinds) == 1 else kinds
        values = [schema["const"]] if "const" in schema else schema.get("enum", [])
        if any(isinstance(value, dict | list) for value in values):
            self.lose("a fixed value that is an object or an array is left out")
        elif "const" in schema:
            shape["const"] = schema["const"]
        elif values:
            shape["enum"] = list({(isinstance(value, bool), value): value for value in values}.values())
        if schema.get("format"):
            shape["format"] = schema["format"]
        if schema.get("format") == "password":
            shape["sensitive"] = True
        if "pattern" in schema:
            try:
                shape["pattern"] = re.compile(schema["pattern"]).pattern
            except re.error as error:
                self.lose(f"Python cannot read the pattern {schema['pattern']} ({error})")
        shape |= {key: schema[key] for key in _NUMBERS if type(schema.get(key)) in (int, float)}
        # In draft 4 and OpenAPI 3.0, these two are flags.
        for flag, limit in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            if schema.get(flag) is True and limit in shape:
                shape[flag] = shape.pop(limit)
        if schema.get("uniqueItems"):
            shape["uniqueItems"] = True
        return shape

    def _items(self, schema: JsonObject) -> Shape:
        if isinstance(schema.get("items"), list):
            self.lose("the types of a tuple's items are left out")
        if "prefixItems" in schema:
            return {}
        return self.shape(schema.get("items"), f"{self.where}[]")

    def _object_rules(self, schema: JsonObject) -> Shape:
        shape: Shape = {}
        # Without the patterns, their keys would count as additional ones.
        extra = True if "patternProperties" in schema else schema.get("additionalProperties", True)
        others: Shape | bool = extra
        if not isinstance(extra, bool):
            others = self.shape(extra, f"{self.where}.*") or True
        listed = schema.get("required")
        required = list(dict.fromkeys(listed)) if isinstance(listed, list) else []
        members = dict(schema.get("properties") or {})
        members |= {name: extra or True for name in required if name not in members}
        if self._without_read_only:
            members = {name: member for name, member in members.items() if not _is_read_only(member)}
        if members:
            shape["properties"] = {name: self._member(name, member) for name, member in members.items()}
        if required := [name for name in required if name in members]:
            shape["required"] = required
        # A spec's object is closed unless it says otherwise, and JSON Schema's is open.
        implied = not members
        if others is not implied:
            shape["additionalProperties"] = others
        if isinstance(schema.get("propertyNames"), dict):
            names = self.shape(schema["propertyNames"], f"{self.where} keys")
            if names not in ({}, {"type": "string"}):
                shape["propertyNames"] = names
        return shape

    def _member(self, name: str, schema: Any) -> Shape:
        shape = self.shape(schema, f"{self.where}.{name}")
        # Some generators give every property its own name as a title.
        if shape.get("title", "").lower().replace(" ", "_") == name.lower():
            del shape["title"]
        return shape

    def _with_union(self, shape: Shape, schema: JsonObject, key: str) -> Shape:
        options: list[Shape] = []
        for option in map(self._shape, schema[key]):
            if key == "oneOf" or option not in options:
                options.append(option)
        if len(options) == 1 and not shape:
            return options[0]
        if len(options) == 1:
            rest = {name: value for name, value in schema.items() if name != key}
            return self._rules(self.references.flat({"allOf": [rest, schema[key][0]]}))
        shape = {**shape, key: options}
        if isinstance(schema.get("discriminator"), dict) and "propertyName" in schema["discriminator"]:
            shape["discriminator"] = schema["discriminator"]["propertyName"]
        return shape


def _is_ignored(key: str) -> bool:
    return key in _IGNORED or key.startswith("x-")


def _is_read_only(schema: Any) -> bool:
    return isinstance(schema, dict) and schema.get("readOnly") is True


def _or_null(shape: Shape) -> Shape:
    if shape.keys() & {"$ref", "const", *UNIONS}:
        return {"anyOf": [shape, {"type": "null"}]}
    shape = dict(shape)
    if isinstance(shape.get("type"), str) and shape["type"] != "null":
        shape["type"] = [shape["type"], "null"]
    if "enum" in shape and None not in shape["enum"]:
        shape["enum"] = [*shape["enum"], None]
    return shape


def _annotations(schema: JsonObject) -> Shape:
    kept: Shape = {}
    if "default" in schema:
        kept["default"] = schema["default"]
    if isinstance(schema.get("examples"), list):
        kept["examples"] = schema["examples"]
    elif isinstance(schema.get("example"), str | int | float):
        kept["examples"] = [schema["example"]]
    if schema.get("deprecated") is True:
        kept["deprecated"] = True
    for key in ("title", "description"):
        if isinstance(schema.get(key), str) and schema[key].strip():
            kept[key] = schema[key].strip()
    return kept
