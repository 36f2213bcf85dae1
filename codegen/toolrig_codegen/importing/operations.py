"""One OpenAPI operation: a tool's parameters, where each goes in the request, and the shape of the answer."""

import re
from dataclasses import dataclass
from typing import Any

from toolrig.base.model import JsonObject
from toolrig_codegen.importing.converting import Converter
from toolrig_codegen.model import Shape

_JSON = re.compile(r"application/(.+\+)?json\b.*|\*/\*")
_SEPARATORS = {"form": ",", "spaceDelimited": " ", "pipeDelimited": "|"}
# OpenAPI says to ignore a parameter for one of these.
_OWN_HEADERS = ("accept", "content-type", "authorization")
# How many levels of objects in an answer get their keys listed.
_ANSWER_DEPTH = 2
# An object with more keys than this is the answer itself, and no wrapper around it. Those inside it are not listed.
_MOST_KEYS_OF_A_WRAPPER = 6
_ANSWER_TYPES = ("string", "integer", "number", "boolean", "array", "object")


class Unsupported(Exception):
    """The operation cannot be called without something that a handler cannot send."""


@dataclass(frozen=True, slots=True)
class Operation:
    id: str
    method: str
    path: str
    spec: JsonObject
    # Those of its path, then its own.
    parameters: list[JsonObject]

    @property
    def tags(self) -> list[str]:
        return self.spec.get("tags") or []


@dataclass(slots=True)
class Request:
    """The arguments of `Api.send`."""

    method: str
    path: str
    options: JsonObject


class _Input:
    """A tool's parameters, under names that every client takes."""

    def __init__(self) -> None:
        self.properties: dict[str, Shape] = {}
        self.required: list[str] = []

    def add(self, theirs: str, shape: Shape, *, required: bool, place: str) -> str:
        name = re.sub(r"[^A-Za-z0-9_]+", "_", theirs).strip("_")[:56]
        if not name[:1].isalpha():
            name = f"{place}_{name}"
        while name in self.properties:
            name = f"{place}_{name}"
        self.properties[name] = shape
        if required:
            self.required.append(name)
        return name

    def shape(self) -> Shape:
        parts = {"properties": self.properties, "required": self.required}
        return {key: value for key, value in parts.items() if value}


def request_of(converter: Converter, operation: Operation, secret_name: str | None) -> tuple[Shape, Request]:
    """The tool's input, and how it is sent. Raises `Unsupported`."""
    taken = _Input()
    names: dict[str, dict[str, str]] = {"path": {}, "query": {}, "header": {}}
    styles = {}
    for (place, theirs), parameter in _parameters(converter, operation).items():
        if theirs == secret_name or (place == "header" and theirs.lower() in _OWN_HEADERS):
            continue
        if place not in names and parameter.get("required"):
            raise Unsupported(f"it needs the {place} parameter `{theirs}`")
        if place not in names:
            converter.lose(f"the {place} parameter `{theirs}` is left out")
            continue
        shape = _parameter_shape(converter, parameter, f"{operation.id}.{theirs}")
        required = place == "path" or (parameter.get("required", False) and "default" not in shape)
        names[place][taken.add(theirs, shape, required=required, place=place)] = theirs
        if place == "query" and (style := _query_style(parameter)):
            styles[theirs] = style
        elif place != "query" and (parameter.get("style", "simple") != "simple" or "content" in parameter):
            converter.lose(f"`{theirs}` is sent in the simple style")
    ours = {theirs: name for name, theirs in names["path"].items()}
    path = re.sub(r"\{(.+?)\}", lambda found: f"{{{ours[found[1]]}}}", operation.path.partition("#")[0])
    options = {"query": _brief(names["query"]), "headers": _brief(names["header"]), "styles": styles}
    options = {key: value for key, value in options.items() if value} | _body(converter, operation, taken)
    return taken.shape(), Request(operation.method, path, options)


def _parameters(converter: Converter, operation: Operation) -> dict[tuple[str, str], JsonObject]:
    """By place and name. One that the path has but the document forgot is text."""
    found = {("path", name): {"schema": {"type": "string"}} for name in re.findall(r"\{(.+?)\}", operation.path)}
    for parameter in map(converter.references.flat, operation.parameters):
        if "name" not in parameter:
            raise Unsupported("one of its parameters is not in this file")
        found[parameter["in"], parameter["name"]] = parameter
    return found


def _parameter_shape(converter: Converter, parameter: JsonObject, where: str) -> Shape:
    holder = next(iter(parameter["content"].values())) if parameter.get("content") else parameter
    beside = {key: parameter[key] for key in ("description", "deprecated", "example") if key in parameter}
    return converter.shape({**holder.get("schema", {"type": "string"}), **beside}, where)


def _query_style(parameter: JsonObject) -> str | None:
    """None for the default, which repeats the name for each item."""
    style = parameter.get("style", "form")
    if "content" in parameter:
        return "json"
    if style == "deepObject":
        return "deepObject"
    return None if parameter.get("explode", style == "form") else _SEPARATORS.get(style, ",")


def _body(converter: Converter, operation: Operation, taken: _Input) -> JsonObject:
    body = converter.references.flat(operation.spec.get("requestBody"))
    content = body.get("content") or {}
    media_type = next(filter(_JSON.fullmatch, content), None)
    if media_type is None:
        if content:
            raise Unsupported(f"its body is {' or '.join(content)}, not JSON")
        return {}
    options: JsonObject = {} if media_type in ("application/json", "*/*") else {"media_type": media_type}
    schema = content[media_type].get("schema", {})
    flat = converter.references.flat(schema)
    if not _can_be_spread(flat):
        described = {"description": body.get("description") or flat.get("description") or "The request's body."}
        shape = converter.shape({**schema, **described}, f"{operation.id}.body")
        return {"body": taken.add("body", shape, required=body.get("required", False), place="request"), **options}
    shape = converter.shape(flat, operation.id)
    names = {
        taken.add(theirs, member, required=theirs in shape.get("required", ()), place="body"): theirs
        for theirs, member in shape.get("properties", {}).items()
    }
    return {"body": _brief(names), **options}


def _can_be_spread(schema: JsonObject) -> bool:
    """Whether a body is just its named keys, so that each can be a parameter of the tool."""
    as_a_whole = {"anyOf", "oneOf", "patternProperties", "minProperties", "maxProperties", "propertyNames"}
    return bool(schema.get("properties")) and not schema.get("additionalProperties") and not schema.keys() & as_a_whole


def _brief(names: dict[str, str]) -> list[str] | dict[str, str]:
    return list(names) if all(ours == theirs for ours, theirs in names.items()) else names


def answer_shape(converter: Converter, operation: Operation) -> Shape:
    """Real answers stray from their documents. So this requires no key, limits no value, and allows null."""
    responses = operation.spec.get("responses") or {}
    successes = [converter.references.flat(one) for status, one in responses.items() if status.startswith("2")]
    schemas = [
        (media or {}).get("schema")
        for response in successes
        for media_type, media in (response.get("content") or {}).items()
        if _JSON.fullmatch(media_type)
    ]
    shape: Shape = {}
    if schemas and all(schema == schemas[0] for schema in schemas):
        shape = _loose(converter, schemas[0], _ANSWER_DEPTH)
    if "properties" in shape or ("items" in shape and len(successes) == 1):
        return shape
    return {"description": "The API's answer."}


def _loose(converter: Converter, schema: Any, depth: int, arrays: int = 0) -> Shape:
    flat = converter.references.flat(schema)
    kind = flat.get("type", "object" if "properties" in flat else None)
    if isinstance(kind, list):
        kinds = [one for one in kind if one != "null"]
        kind = kinds[0] if len(kinds) == 1 else None
    shape: Shape = {"type": kind} if kind in _ANSWER_TYPES else {}
    if kind == "array":
        shape["items"] = _loose(converter, flat.get("items"), depth, arrays + 1) if arrays < _ANSWER_DEPTH else {}
    if kind == "object" and depth and flat.get("properties"):
        depth = depth - 1 if len(flat["properties"]) <= _MOST_KEYS_OF_A_WRAPPER else 0
        members = {name: _loose(converter, member, depth) for name, member in flat["properties"].items()}
        for member in members.values():
            if "type" in member:
                member["type"] = [member["type"], "null"]
        shape |= {"properties": members, "additionalProperties": True}
    if description := str(flat.get("description") or "").strip():
        shape["description"] = description
    return shape
