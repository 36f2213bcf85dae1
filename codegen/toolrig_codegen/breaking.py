"""Named rules for changes that would break a program written against an earlier surface. Additions pass."""

from collections.abc import Iterator

from toolrig.base.model import JsonObject
from toolrig_codegen import shapes
from toolrig_codegen.breaking_values import Break, input_breaks, output_breaks
from toolrig_codegen.documents import Steps
from toolrig_codegen.findings import Finding, without_waived
from toolrig_codegen.model import SECTIONS, Pack, Shape, Tool
from toolrig_codegen.problems import Place
from toolrig_codegen.surface import ROOT

BREAKING_RULES = (
    *("TOOL_NO_DELETE", "RESOURCE_NO_DELETE", "PROMPT_NO_DELETE", "PROFILE_NO_DELETE", "RESOURCE_NO_CHANGE"),
    *("PARAMETER_NO_DELETE", "PARAMETER_NO_NEW_REQUIRED", "SETTING_NO_DELETE", "SETTING_NO_NEW_REQUIRED"),
    *("ENUM_VALUE_NO_DELETE", "TYPE_NO_NARROW", "DEFAULT_NO_CHANGE", "SCOPE_NO_ADD", "EFFECT_NO_CHANGE"),
    *("RESULT_KEY_NO_DELETE", "RESULT_NO_CHANGE", "RESULT_ENUM_VALUE_NO_DELETE", "ERROR_CODE_NO_DELETE"),
)


def breaking_changes(pack: Pack, old: JsonObject, new: JsonObject, origin: Place) -> list[Finding]:
    """`origin` stands for the old surface, and is the place of whatever has no line in today's specs."""
    today = {name: tool for tool in pack.operations() for name in (tool.name, *tool.aliases)}
    findings: list[Finding] = []
    for section, kind in SECTIONS.items():
        for name, before in old.get(section, {}).items():
            for known_as in (name, *before.get("aliases", ())):
                tool = today.get(known_as)
                if tool is None or tool.kind != kind:
                    findings.append(Finding(origin, f"{kind.upper()}_NO_DELETE", f"`{known_as}` was removed", known_as))
                else:
                    findings += _tool(pack, tool, before, new[section][tool.name])
    places = {profile.name: profile.place for profile in pack.profiles}
    for profile, listed in old["profiles"].items():
        for name in today.keys() & set(listed):
            if today[name].name not in new["profiles"].get(profile, ()):
                cause = f"`{profile}` no longer lists `{name}`"
                findings.append(Finding(places.get(profile, origin), "PROFILE_NO_DELETE", cause, f"{profile}.{name}"))
    if "runtime_settings" in old:
        # A setting may move between the runtime and a group.
        old, new = ({"settings": one["settings"] | one["runtime_settings"]} for one in (old, new))
    for rule, path, cause in input_breaks(old["settings"], new["settings"]):
        name = _name(path)
        findings.append(Finding(origin, rule.replace("PARAMETER", "SETTING"), f"the setting `{name}` {cause}", name))
    return without_waived(pack, findings)


def _tool(pack: Pack, tool: Tool, old: JsonObject, new: JsonObject) -> Iterator[Finding]:
    for rule, key, detail, cause in _behaviour(pack, tool, old, new):
        place = pack.documents[tool.place.file].place((*tool.steps, key)) if key else tool.place
        yield Finding(place, rule, f"`{tool.name}` {cause}", f"{tool.name}.{key}.{detail}" if detail else tool.name)
    for side, shape, breaks in (
        ("input", tool.input, [*input_breaks(_renamed(old, new), new["input"]), *_lost_aliases(old, new)]),
        ("output", tool.output or {}, output_breaks(old["output"], new["output"])),
    ):
        for rule, path, cause in breaks:
            names = path.replace("[]", "").split(".")[1:]
            place = _locate(pack, tool.place.file, (*tool.steps, side), shape, names)
            subject = ".".join([tool.name, side, *names])
            yield Finding(place, rule, f"`{_name(path) or 'data'}` of `{tool.name}` {cause}", subject)


def _renamed(old: JsonObject, new: JsonObject) -> JsonObject:
    """The old input, with each parameter that has become an alias under its new name."""

    def rename(flat: JsonObject, alias: str, current: str) -> JsonObject:
        moved = {}
        for path, facts in flat.items():
            if "variants" in facts:
                facts = {**facts, "variants": [rename(variant, alias, current) for variant in facts["variants"]]}
            is_affected = path == alias or path.startswith((f"{alias}.", f"{alias}[]"))
            moved[current + path.removeprefix(alias) if is_affected else path] = facts
        return moved

    flat: JsonObject = old["input"]
    for alias, current in new["parameter_aliases"].items():
        if current not in flat:
            flat = rename(flat, alias, current)
    return flat


def _lost_aliases(old: JsonObject, new: JsonObject) -> Iterator[Break]:
    for alias, current in old.get("parameter_aliases", {}).items():
        if current in new["input"] and alias not in (*new["parameter_aliases"], *new["input"]):
            yield "PARAMETER_NO_DELETE", alias, "was removed"


def _behaviour(pack: Pack, tool: Tool, old: JsonObject, new: JsonObject) -> Iterator[tuple[str, str, str, str]]:
    """Each with its rule, the spec's key, the item under that key if there is one, and the cause.

    A baseline that the first release saved has no effects and no error codes.
    """
    if old["result"] != new["result"]:
        yield "RESULT_NO_CHANGE", "", "", f"answered as {old['result']}, now as {new['result']}"
    for key in ("uri", "mime_type"):
        if old.get(key) != new.get(key):
            yield "RESOURCE_NO_CHANGE", key, "", f"had the {key} {old[key]}, now {new[key]}"
    for code in {*old.get("errors", ())} - {*new["errors"], *pack.every_tool_errors}:
        yield "ERROR_CODE_NO_DELETE", "errors", code, f"no longer gives `{code}`"
    # A value of the deciding parameter that is new in this release may have any effect and scopes.
    known_values = old["input"].get(f"{ROOT}.{tool.policy_parameter}", {}).get("enum", ())
    for case in {*old["scopes"], *new["scopes"].keys() & set(known_values)}:
        when = "" if case == "*" else f" for {case}"
        before, after = (side["scopes"].get(case, side["scopes"]["*"]) for side in (old, new))
        for scope in set(after) - set(before):
            yield "SCOPE_NO_ADD", "scopes", scope, f"now needs {scope}{when}"
        if "effects" in old:
            before, after = (side["effects"].get(case, side["effects"]["*"]) for side in (old, new))
            if before != after:
                yield "EFFECT_NO_CHANGE", "effect", "", f"had the effect {before}{when}, now {after}"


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
