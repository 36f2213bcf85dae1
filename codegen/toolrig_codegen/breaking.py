"""Named rules for changes that would break a program written against an earlier surface. Additions pass."""

import json
import math
from collections.abc import Iterator
from typing import TypeAlias

from toolrig.base.model import JsonObject
from toolrig_codegen import shapes
from toolrig_codegen.documents import Steps
from toolrig_codegen.model import Pack, Shape, Tool
from toolrig_codegen.problems import Place, Problem
from toolrig_codegen.surface import EVERY_TYPE, LOWER_LIMITS, ROOT, UPPER_LIMITS

# A rule's name, the value's path, and what happened to it.
_Break: TypeAlias = tuple[str, str, str]
_LIMITED_TYPES = {
    **dict.fromkeys(("minimum", "exclusiveMinimum", "maximum"), ("integer", "number")),
    **dict.fromkeys(("minLength", "maxLength", "pattern"), ("string",)),
    **dict.fromkeys(("minItems", "maxItems"), ("array",)),
    "maxProperties": ("object",),
}


def breaking_changes(pack: Pack, old: JsonObject, new: JsonObject, origin: Place) -> list[Problem]:
    """`origin` stands for the old surface, and is the place of whatever has no line in today's specs."""
    tools = {tool.name: tool for tool in pack.tools()}
    problems: list[Problem] = []
    for name, before in old["tools"].items():
        if name in tools:
            problems += _tool(pack, tools[name], before, new["tools"][name])
        else:
            problems.append(Problem(origin, f"TOOL_NO_DELETE `{name}` was removed"))
    places = {profile.name: profile.place for profile in pack.profiles}
    for name, listed in old["profiles"].items():
        for tool in tools.keys() & set(listed) - set(new["profiles"].get(name, ())):
            problems.append(Problem(places.get(name, origin), f"PROFILE_NO_DELETE `{name}` no longer lists `{tool}`"))
    if "runtime_settings" in old:
        # A setting may move between the runtime and a group.
        old, new = ({"settings": one["settings"] | one["runtime_settings"]} for one in (old, new))
    for rule, path, cause in _inputs(old["settings"], new["settings"]):
        problems.append(Problem(origin, f"{rule.replace('PARAMETER', 'SETTING')} the setting `{_name(path)}` {cause}"))
    return sorted(problems)


def _tool(pack: Pack, tool: Tool, old: JsonObject, new: JsonObject) -> Iterator[Problem]:
    if old["result"] != new["result"]:
        yield Problem(tool.place, f"RESULT_NO_CHANGE `{tool.name}` answered as {old['result']}, now as {new['result']}")
    # A value of the deciding parameter that is new in this release may need any scopes.
    known_values = old["input"].get(f"{ROOT}.{tool.policy_parameter}", {}).get("enum", ())
    for case in {*old["scopes"], *new["scopes"].keys() & set(known_values)}:
        before, after = (side["scopes"].get(case, side["scopes"]["*"]) for side in (old, new))
        for scope in set(after) - set(before):
            when = "" if case == "*" else f" for {case}"
            place = pack.documents[tool.place.file].place(("tools", tool.name, "scopes"))
            yield Problem(place, f"SCOPE_NO_ADD `{tool.name}` now needs {scope}{when}")
    for side, shape, breaks in (
        ("input", tool.input, _inputs(old["input"], new["input"])),
        ("output", tool.output or {}, _outputs(old["output"], new["output"])),
    ):
        for rule, path, cause in breaks:
            place = _locate(
                pack, tool.place.file, ("tools", tool.name, side), shape, path.replace("[]", "").split(".")[1:]
            )
            yield Problem(place, f"{rule} `{_name(path) or 'data'}` of `{tool.name}` {cause}")


def _inputs(old: JsonObject, new: JsonObject) -> Iterator[_Break]:
    for path in _outermost(old, new):
        if not path.endswith(("*", "[]")):
            yield "PARAMETER_NO_DELETE", path, "was removed"
    for path, after in new.items():
        # Inside a kind of value that was refused before, everything is an addition.
        holder = "array" if path.endswith("[]") else "object"
        if holder not in old.get(_parent(path), {}).get("types", ()):
            continue
        # Items and map values with no shape of their own could be anything.
        anything = path.endswith("[]") or (path.endswith("*") and old[_parent(path)].get("open"))
        before = old.get(path, {"types": EVERY_TYPE} if anything else {})
        if after.get("required") and not before.get("required"):
            yield "PARAMETER_NO_NEW_REQUIRED", path, "is now required"
        if before:
            yield from ((rule, path, cause) for rule, cause in _narrowings(before, after))


def _narrowings(before: JsonObject, after: JsonObject) -> Iterator[tuple[str, str]]:
    if lost := _types_beyond(before, after):
        yield "TYPE_NO_NARROW", f"no longer takes {' or '.join(lost)}"
    if "enum" in after and "enum" not in before:
        yield "TYPE_NO_NARROW", "now takes only some values"
    elif "enum" in after and (gone := [value for value in before["enum"] if value not in after["enum"]]):
        yield "ENUM_VALUE_NO_DELETE", f"no longer takes {json.dumps(gone)}"
    tighter = [key for key in LOWER_LIMITS if after.get(key, -math.inf) > before.get(key, -math.inf)]
    tighter += [key for key in UPPER_LIMITS if after.get(key, math.inf) < before.get(key, math.inf)]
    tighter += ["pattern"] if after.get("pattern", before.get("pattern")) != before.get("pattern") else []
    for key in tighter:
        if any(kind in before["types"] for kind in _LIMITED_TYPES[key]):
            yield "TYPE_NO_NARROW", f"now has the {key} {after[key]}"
    if before.get("open") and "object" in after["types"] and not after.get("open"):
        yield "TYPE_NO_NARROW", "now takes only some keys"
    if "default" in before and after.get("default") != before["default"]:
        yield (
            "DEFAULT_NO_CHANGE",
            f"defaulted to {json.dumps(before['default'])}, now {json.dumps(after.get('default'))}",
        )


def _outputs(old: JsonObject, new: JsonObject) -> Iterator[_Break]:
    for path in _outermost(old, new):
        yield "RESULT_KEY_NO_DELETE", path, "was removed"
    for path in old.keys() & new.keys():
        if old[path].get("required") and not new[path].get("required"):
            yield "RESULT_KEY_NO_DELETE", path, "may now be left out"
        if gained := _types_beyond(new[path], old[path]):
            yield "RESULT_NO_CHANGE", path, f"may now be {' or '.join(gained)}"


def _types_beyond(wider: JsonObject, narrower: JsonObject) -> list[str]:
    covered = {*narrower["types"], *(["integer"] if "number" in narrower["types"] else [])}
    return [kind for kind in wider["types"] if kind not in covered]


def _outermost(old: JsonObject, new: JsonObject) -> list[str]:
    """Paths that are gone, without those that went with their parent."""
    return [path for path in old if path not in new and _parent(path) in new]


def _parent(path: str) -> str:
    return path.removesuffix("[]") if path.endswith("[]") else path.rpartition(".")[0]


def _name(path: str) -> str:
    return path.removeprefix(ROOT).removeprefix(".")


def _locate(pack: Pack, file: str, steps: Steps, shape: Shape, names: list[str]) -> Place:
    """The line of the property that `names` lead to, or of the nearest shape around it that still exists."""
    if names and "$ref" in shape:
        named = pack.types[shape["$ref"]]
        return _locate(pack, named.place.file, ("types", named.name), named.shape, names)
    for inner_steps, inner in shapes.children(shape) if names else ():
        if inner_steps == ("properties", names[0]):
            return _locate(pack, file, (*steps, *inner_steps), inner, names[1:])
        if inner_steps == ("items",):
            return _locate(pack, file, (*steps, *inner_steps), inner, names)
    return pack.documents[file].place(steps)
