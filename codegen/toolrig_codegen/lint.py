"""Named rules for specs that generate, but would serve a model or a client badly."""

import json
import re
from collections.abc import Callable, Iterator, Mapping

from toolrig.base.errors import did_you_mean
from toolrig.base.formats import FORMAT_EXAMPLES
from toolrig.catalog.catalog import without_parameters
from toolrig.catalog.lean_list import ListedTool, lean_listing
from toolrig_codegen import shapes
from toolrig_codegen.breaking import BREAKING_RULES
from toolrig_codegen.checks import all_shapes
from toolrig_codegen.findings import Finding, subject_of, without_waived
from toolrig_codegen.model import Pack, Profile, Shape, Tool
from toolrig_codegen.problems import Place, Problem

_LONGEST_TOOL_DESCRIPTION = 300
_LONGEST_PROPERTY_DESCRIPTION = 160
# The strictest rule among the model APIs that take tool schemas.
_PARAMETER_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
# Clients put the server's name before a tool's, and allow 64 characters in all.
_LONGEST_TOOL_NAME = 40
# Formats that only describe a value.
_LABELS = ("int32", "int64", "float", "double", "byte", "binary", "password")
_READ_SCOPE = "shell:read"
_WRITE_SCOPE = "shell:write"


def lint(pack: Pack) -> list[Finding]:
    """The findings that no waiver lets pass, and the waivers that have no use."""
    findings = [
        Finding(found.place, name, found.cause, subject_of(found.place.steps))
        for name, rule in RULES.items()
        for found in rule(pack)
    ]
    found = {(finding.rule, finding.subject) for finding in findings}
    for waiver in pack.waivers:
        if waiver.rule not in (*RULES, *BREAKING_RULES):
            cause = f"there is no rule {waiver.rule}.{did_you_mean(waiver.rule, [*RULES, *BREAKING_RULES])}"
            findings.append(Finding(waiver.place, "WAIVER_UNUSED", cause, waiver.subject))
        elif waiver.rule in RULES and (waiver.rule, waiver.subject) not in found:
            cause = f"{waiver.rule} finds nothing at `{waiver.subject}`; `toolrig lint --waivers` shows what it finds"
            findings.append(Finding(waiver.place, "WAIVER_UNUSED", cause, waiver.subject))
    return without_waived(pack, findings)


def _shapes(pack: Pack) -> Iterator[tuple[Place, Shape]]:
    for document in pack.documents.values():
        yield from ((document.place(steps), shape) for steps, shape in all_shapes(document))


def _properties(pack: Pack) -> Iterator[tuple[Place, str, Shape]]:
    for document in pack.documents.values():
        holders = [((*steps, "properties"), shape.get("properties", {})) for steps, shape in all_shapes(document)]
        for steps, properties in (*holders, (("settings",), document.data.get("settings", {}))):
            for name, shape in properties.items():
                yield document.place((*steps, name)), name, shapes.dereference(pack, shape)


def _parameters(pack: Pack) -> Iterator[tuple[Place, str, Shape]]:
    """Every input property, nested ones too, placed at the tool's own parameter."""
    for tool in pack.tools():
        for steps, holder in shapes.walk(shapes.inline(pack, tool.input), ("tools", tool.name, "input")):
            for name, shape in holder.get("properties", {}).items():
                yield pack.documents[tool.place.file].place((*steps, "properties", name)), name, shape


def _description_missing(pack: Pack) -> Iterator[Problem]:
    for place, name, shape in _properties(pack):
        if not shape.get("description", "").strip():
            yield Problem(place, f"`{name}` has no description")


def _description_too_long(pack: Pack) -> Iterator[Problem]:
    described = [(tool.place, tool.name, tool.description, _LONGEST_TOOL_DESCRIPTION) for tool in pack.tools()]
    described += [
        (place, name, shape.get("description", ""), _LONGEST_PROPERTY_DESCRIPTION)
        for place, name, shape in _properties(pack)
    ]
    for place, name, text, limit in described:
        if len(text) > limit:
            yield Problem(place, f"`{name}` has {len(text)} characters, over {limit}; move the rest to `details`")


def _example_missing(pack: Pack) -> Iterator[Problem]:
    return (Problem(tool.place, f"`{tool.name}` has no example") for tool in pack.operations() if not tool.examples)


def _effect_scope_mismatch(pack: Pack) -> Iterator[Problem]:
    for tool in pack.operations():
        for policy in tool.policies:
            scopes = set(policy.scopes)
            if not scopes:
                yield Problem(tool.place, f"`{tool.name}` needs no scope, so any token could call it")
            elif policy.effect != "read" and scopes == {_READ_SCOPE}:
                yield Problem(tool.place, f"`{tool.name}` has the effect {policy.effect}, yet needs only {_READ_SCOPE}")
            elif policy.effect == "execute" and scopes <= {_READ_SCOPE, _WRITE_SCOPE}:
                yield Problem(tool.place, f"`{tool.name}` executes, yet a token that may only write could call it")
        if all(policy.effect == "read" for policy in tool.policies) and _WRITE_SCOPE in tool.scopes:
            yield Problem(tool.place, f"`{tool.name}` only reads, yet needs {_WRITE_SCOPE}; is its effect right?")


def _array_without_items(pack: Pack) -> Iterator[Problem]:
    for place, shape in _shapes(pack):
        if "array" in shape.get("type", "") and "items" not in shape:
            yield Problem(place, "an array needs `items`, or clients reject the whole tool list")


def _parameter_without_type(pack: Pack) -> Iterator[Problem]:
    for place, name, shape in _parameters(pack):
        if not shape.keys() & {"type", "enum", "const", *shapes.UNIONS}:
            yield Problem(place, f"`{name}` has no `type`, which some clients reject")


def _parameter_name_invalid(pack: Pack) -> Iterator[Problem]:
    for place, name, _ in _parameters(pack):
        if not _PARAMETER_NAME.fullmatch(name):
            yield Problem(place, f"`{name}` must match {_PARAMETER_NAME.pattern} for every client to take it")


def _tool_name_too_long(pack: Pack) -> Iterator[Problem]:
    for tool in pack.tools():
        if len(tool.name) > _LONGEST_TOOL_NAME:
            yield Problem(tool.place, f"`{tool.name}` has over {_LONGEST_TOOL_NAME} characters, which clients reject")


def _action_not_enum(pack: Pack) -> Iterator[Problem]:
    for place, name, shape in _parameters(pack):
        if name == "action" and not shapes.values(shape):
            yield Problem(place, "`action` needs an `enum`, so that a model need not guess its values")


def _format_unknown(pack: Pack) -> Iterator[Problem]:
    for place, shape in _shapes(pack):
        if "format" in shape and shape["format"] not in (*FORMAT_EXAMPLES, *_LABELS):
            hint = did_you_mean(shape["format"], FORMAT_EXAMPLES, cutoff=0.65)
            yield Problem(place, f"nothing checks the format `{shape['format']}`.{hint}")


def _annotation_effect_mismatch(pack: Pack) -> Iterator[Problem]:
    for tool in pack.tools():
        if tool.annotations.get("readOnlyHint") and any(policy.effect != "read" for policy in tool.policies):
            yield Problem(tool.place, f"`{tool.name}` has `readOnlyHint`, yet its effect is not only to read")


def _shown_to_model(pack: Pack, profile: Profile) -> list[Tool]:
    return [tool for tool in pack.tools() if tool.name in profile.tools and tool.visibility == "model"]


def _profile_too_many_tools(pack: Pack) -> Iterator[Problem]:
    for profile in pack.profiles:
        count = len(_shown_to_model(pack, profile))
        if profile.max_tools is not None and count > profile.max_tools:
            yield Problem(profile.place, f"`{profile.name}` lists {count} tools, over its {profile.max_tools}")


def _profile_too_many_bytes(pack: Pack) -> Iterator[Problem]:
    for profile in pack.profiles:
        tools = []
        for tool in _shown_to_model(pack, profile):
            mixed_in = frozenset(shapes.mixin_parameters(pack, tool))
            schema = without_parameters(
                shapes.input_schema(pack, tool), mixed_in if profile.hide_mixins else frozenset()
            )
            listed = {"name": tool.name, "description": tool.description, "inputSchema": schema}
            tools.append(ListedTool(tool.group, tool.policy.effect, mixed_in, shapes.spare_parameters(tool), listed))
        for form, listing, most in (
            ("", [tool.descriptor for tool in tools], profile.max_bytes),
            (" with text results", lean_listing(tools, has_workers=True), profile.max_text_bytes),
        ):
            size = len(json.dumps(listing, ensure_ascii=False, separators=(",", ":")).encode())
            if most is not None and size > most:
                yield Problem(profile.place, f"`{profile.name}` takes {size} bytes{form}, over its {most}")


RULES: Mapping[str, Callable[[Pack], Iterator[Problem]]] = {
    "DESCRIPTION_MISSING": _description_missing,
    "DESCRIPTION_TOO_LONG": _description_too_long,
    "EXAMPLE_MISSING": _example_missing,
    "EFFECT_SCOPE_MISMATCH": _effect_scope_mismatch,
    "ARRAY_WITHOUT_ITEMS": _array_without_items,
    "PARAMETER_WITHOUT_TYPE": _parameter_without_type,
    "PARAMETER_NAME_INVALID": _parameter_name_invalid,
    "TOOL_NAME_TOO_LONG": _tool_name_too_long,
    "ACTION_NOT_ENUM": _action_not_enum,
    "FORMAT_UNKNOWN": _format_unknown,
    "ANNOTATION_EFFECT_MISMATCH": _annotation_effect_mismatch,
    "PROFILE_TOO_MANY_TOOLS": _profile_too_many_tools,
    "PROFILE_TOO_MANY_BYTES": _profile_too_many_bytes,
}
