"""From an output schema and its `text` keys to the layout that the runtime shows a result by."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from jinja2 import meta, nodes

from toolrig.base.model import JsonObject
from toolrig.text.templates import ENVIRONMENT
from toolrig_codegen import shapes
from toolrig_codegen.model import Pack, Shape, Tool

# Filters that take a key's name as text.
_FILTERS_WITH_KEYS = frozenset({"by", "groupby", "selectattr", "rejectattr", "map", "sum", "sort"})


@dataclass(frozen=True, slots=True)
class Mentions:
    """The names in a template."""

    variables: frozenset[str]
    # Names after a dot, which are keys further down.
    attributes: frozenset[str]
    parameters: frozenset[str]


def mentions_in(template: str) -> Mentions:
    """Raises Jinja's `TemplateSyntaxError`."""
    tree = ENVIRONMENT.parse(template)
    attributes: set[str] = set()
    parameters: set[str] = set()
    for lookup in tree.find_all(nodes.Getattr):
        is_argument = isinstance(lookup.node, nodes.Name) and lookup.node.name == "args"
        (parameters if is_argument else attributes).add(lookup.attr)
    for applied in tree.find_all(nodes.Filter):
        if applied.name in _FILTERS_WITH_KEYS:
            given = [*applied.args[:1], *(keyword.value for keyword in applied.kwargs if keyword.key == "attribute")]
            attributes.update(one.value for one in given if isinstance(one, nodes.Const))
    return Mentions(frozenset(meta.find_undeclared_variables(tree)), frozenset(attributes), frozenset(parameters))


def variants(shape: Shape) -> Iterator[Shape]:
    """The shape, and whatever it may stand for: its options, and its items."""
    yield shape
    for inner in (*shapes.options(shape), *([shape["items"]] if "items" in shape else ())):
        yield from variants(inner)


def keys_of(shape: Shape) -> dict[str, Shape]:
    return {key: inner for one in variants(shape) for key, inner in one.get("properties", {}).items()}


def layout_of(pack: Pack, tool: Tool) -> JsonObject:
    """What `toolrig.text.layouts.Layout` is read from."""
    if tool.output is None:
        return {}
    output = shapes.unfold(pack, tool.output)
    # A template of the items' type is not one for the whole list.
    whole = output.get("text", {})
    layout = _layout(output, [*_rules_of_type(output), tool.text])
    return _with_template(output, layout, tool.text if "template" in tool.text else whole)


def _rules_of_type(shape: Shape) -> list[Mapping[str, Any]]:
    return [one["text"] for one in variants(shape) if "text" in one]


def _layout(shape: Shape, rules: list[Mapping[str, Any]]) -> JsonObject:
    layout: JsonObject = {}
    for key, inner in keys_of(shape).items():
        own_rules = _rules_of_type(inner)
        nested = _layout(inner, own_rules)
        for rule in own_rules:
            nested = _with_template(inner, nested, rule)
        if nested:
            _at(layout, key).update(nested)
    if any(map(_is_free_form, variants(shape))) and not keys_of(shape):
        layout["free_form"] = True
    if "default" in shape:
        layout["usual"] = [shape["default"]]
    for rule in rules:
        for path in (*rule.get("omit", ()), *rule.get("omit_on_failure", ())):
            _at(layout, *path.split("."))["omitted"] = True
        for path, value in rule.get("usual", {}).items():
            _at(layout, *path.split("."))["usual"] = [value]
    return layout


def _is_free_form(shape: Shape) -> bool:
    if not shape.keys() & {"type", *shapes.UNIONS, "enum", "const", "properties"}:
        return True
    return "object" in shape.get("type", "") and "properties" not in shape


def _with_template(shape: Shape, layout: JsonObject, rule: Mapping[str, Any]) -> JsonObject:
    """Mark what the template names. All else is left for the default form, so that no key is lost."""
    if "template" not in rule:
        return layout
    layout["template"] = rule["template"]
    if rule.get("on_failure"):
        layout["on_failure"] = True
    mentions = mentions_in(rule["template"])
    keys = keys_of(shape)
    if "data" in mentions.variables and "data" not in keys:
        _mark(shape, layout, mentions.attributes)
    for key in keys:
        if key in mentions.variables:
            _mark(keys[key], _at(layout, key), mentions.attributes)
            _at(layout, key).pop("template", None)
    return layout


def _mark(shape: Shape, layout: JsonObject, attributes: frozenset[str]) -> None:
    layout["in_template"] = True
    for key, inner in keys_of(shape).items():
        nested = _at(layout, key)
        if key in attributes:
            nested.pop("template", None)
            _mark(inner, nested, attributes)
        else:
            _unmark(nested)


def _unmark(layout: JsonObject) -> None:
    """A type's own template gives way to one further up, which may show less."""
    if "template" not in layout:
        layout.pop("in_template", None)
        for inner in layout.get("keys", {}).values():
            _unmark(inner)


def _at(layout: JsonObject, *path: str) -> JsonObject:
    for key in path:
        layout = layout.setdefault("keys", {}).setdefault(key, {})
    return layout
