"""A pack's surface: all that programs can depend on, without the prose. A release's baseline is this as JSON."""

import io
import json
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from toolrig.base.errors import ToolrigError
from toolrig.base.formats import FORMAT_EXAMPLES
from toolrig.base.model import JsonObject
from toolrig.settings import Settings
from toolrig_codegen import shapes
from toolrig_codegen.building import build_pack
from toolrig_codegen.model import Pack, Shape, Tool
from toolrig_codegen.project import Project

FORMAT = 1
LOWER_LIMITS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
UPPER_LIMITS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
# Rules that cannot be ranked, so that any new or changed one counts as tighter.
OTHER_LIMITS = ("pattern", "format", "multipleOf", "uniqueItems", "propertyNames")
EVERY_TYPE = ("array", "boolean", "null", "number", "object", "string")
ROOT = "$"


def surface_of(pack: Pack) -> JsonObject:
    settings = {name: shape for group in pack.groups for name, shape in group.settings.items()}
    return {
        "format": FORMAT,
        "tools": {tool.name: _tool(pack, tool) for tool in pack.tools()},
        "resources": {tool.name: _tool(pack, tool) for group in pack.groups for tool in group.resources},
        "prompts": {tool.name: _tool(pack, tool) for group in pack.groups for tool in group.prompts},
        "profiles": {profile.name: list(profile.tools) for profile in pack.profiles},
        "settings": _flatten(shapes.inline(pack, {"properties": settings})),
    }


def current_surface(project: Project, pack: Pack) -> JsonObject:
    """With the runtime's own settings, which only the running code can tell."""
    runtime = {"runtime_settings": _flatten(Settings.model_json_schema())} if project.is_core else {}
    return surface_of(pack) | runtime


def released_surface(project: Project, reference: str) -> JsonObject:
    """`reference` is a baseline file, or a git revision whose specs are read."""
    if not Path(reference).is_file():
        return _at_revision(project, reference)
    try:
        surface: JsonObject = json.loads(Path(reference).read_bytes())
        if surface["format"] == FORMAT:
            return surface | {part: dict(surface[part]) for part in ("tools", "profiles", "settings")}
    except (ValueError, KeyError, TypeError) as error:
        raise ToolrigError(f"{reference} is not a baseline written by `toolrig breaking --save`.") from error
    raise ToolrigError(f"{reference} is from a newer toolrig. Upgrade toolrig.")


def baseline_text(surface: JsonObject) -> str:
    """One line per parameter or key, so that a diff of two releases reads well."""

    def lines(value: object, indent: str) -> str:
        if not isinstance(value, dict) or not value or isinstance(value.get("types"), list):
            return json.dumps(value, ensure_ascii=False)
        rows = (f"{indent} {json.dumps(key)}: {lines(item, indent + ' ')}" for key, item in value.items())
        return "{\n" + ",\n".join(rows) + f"\n{indent}}}"

    return lines(surface, "") + "\n"


def _at_revision(project: Project, revision: str) -> JsonObject:
    command = ["git", "archive", "--format=tar", "--end-of-options", revision, "schemas"]
    try:
        archive = subprocess.run(command, cwd=project.root, capture_output=True, check=True).stdout
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        cause = (
            error.stderr.decode(errors="replace").strip() if isinstance(error, subprocess.CalledProcessError) else error
        )
        raise ToolrigError(f"`{revision}` is neither a baseline file nor a git revision with specs: {cause}") from error
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        for member in tar:
            if member.isfile() and (content := tar.extractfile(member)):
                Path(scratch, member.name).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, member.name).write_bytes(content.read())
        return surface_of(build_pack(replace(project, root=Path(scratch))))


def _tool(pack: Pack, tool: Tool) -> JsonObject:
    place = {"uri": tool.uri, "mime_type": tool.mime_type} if tool.kind == "resource" else {}
    return {
        **place,
        "aliases": list(tool.aliases),
        "result": tool.result,
        "effects": {"*": tool.policy.effect} | {key: case.effect for key, case in tool.policy_cases.items()},
        "errors": sorted({*tool.errors} - {*pack.every_tool_errors}),
        "scopes": {"*": list(tool.policy.scopes)} | {key: list(case.scopes) for key, case in tool.policy_cases.items()},
        "input": _flatten(shapes.inline(pack, shapes.parameters(pack, tool))),
        "parameter_aliases": dict(_aliases(shapes.unfold(pack, tool.input), ROOT)),
        "output": _flatten(shapes.inline(pack, tool.output)) if tool.output is not None else {},
    }


def _aliases(shape: Shape, path: str) -> Iterator[tuple[str, str]]:
    """The path of each parameter's alias, with the path that it stands for. Outer ones come first."""
    for steps, inner in shapes.children(shape):
        step = {"properties": f".{steps[-1]}", "items": "[]", "additionalProperties": ".*"}.get(str(steps[0]), "")
        for alias in inner.get("aliases", ()):
            yield f"{path}.{alias}", path + step
        yield from _aliases(inner, path + step)


def _flatten(shape: Shape) -> JsonObject:
    """The facts of each value, by a path such as `$.edits[].old`."""
    return dict(_facts([shape], ROOT, required=False))


def _options(shape: Shape) -> list[Shape]:
    if "properties" in shape or not shapes.options(shape):
        return [shape]
    return [option for inner in shapes.options(shape) for option in _options(inner)]


def _takes_any_key(shape: Shape) -> bool:
    return "object" in (shapes.types(shape) or EVERY_TYPE) and shape.get("additionalProperties") is not False


def _facts(
    alternatives: list[Shape], path: str, *, required: bool, with_variants: bool = True
) -> Iterator[tuple[str, JsonObject]]:
    """The options of a union are merged. If several are objects, each is also kept apart, under `variants`."""
    options = [option for shape in alternatives for option in _options(shape)]
    facts: JsonObject = {"types": sorted({kind for option in options for kind in shapes.types(option) or EVERY_TYPE})}
    if required:
        facts["required"] = True
    if defaults := [shape["default"] for shape in alternatives if "default" in shape]:
        facts["default"] = defaults[0]
    facts |= _limits(options)
    objects = [option for option in options if "properties" in option]
    if len(objects) > 1 and with_variants:
        facts["variants"] = [dict(_facts([option], path, required=False)) for option in objects]
        with_variants = False
    yield path, facts
    for name in dict.fromkeys(name for option in objects for name in option["properties"]):
        holders = [option for option in objects if name in option["properties"]]
        always = all(name in option.get("required", ()) for option in holders)
        members = [option["properties"][name] for option in holders]
        yield from _facts(members, f"{path}.{name}", required=always, with_variants=with_variants)
    for key, step in (("items", "[]"), ("additionalProperties", ".*")):
        if inner := [option[key] for option in options if isinstance(option.get(key), dict)]:
            yield from _facts(inner, path + step, required=False, with_variants=with_variants)


def _limits(options: list[Shape]) -> JsonObject:
    facts: JsonObject = {}
    valued = [option for option in options if option.get("type") != "null"]
    if valued and all(shapes.values(option) for option in valued):
        facts["enum"] = list(dict.fromkeys(value for option in valued for value in shapes.values(option)))
    for key in (*LOWER_LIMITS, *UPPER_LIMITS):
        if limits := [option[key] for option in options if key in option]:
            facts[key] = max(limits) if key in UPPER_LIMITS else min(limits)
    for key in OTHER_LIMITS:
        if limits := [option[key] for option in options if option.get(key)]:
            facts[key] = limits[0]
    # Any other format only describes the value.
    if facts.get("format") not in FORMAT_EXAMPLES:
        facts.pop("format", None)
    if "propertyNames" in facts:
        facts["propertyNames"] = _limits([facts["propertyNames"]])
    if any(_takes_any_key(option) for option in options):
        facts["open"] = True
    return facts
