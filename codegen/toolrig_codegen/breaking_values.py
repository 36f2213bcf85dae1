"""Which changes to an input or a result would break a program. Both sides are flattened, as `surface` gives them."""

import json
import math
from collections.abc import Callable, Iterator
from typing import TypeAlias

from toolrig.base.model import JsonObject
from toolrig_codegen.surface import EVERY_TYPE, LOWER_LIMITS, OTHER_LIMITS, UPPER_LIMITS

# A rule's name, the value's path, and what happened to it.
Break: TypeAlias = tuple[str, str, str]
_Rules: TypeAlias = Callable[[JsonObject, JsonObject], Iterator[Break]]
_LIMITED_TYPES = {
    **dict.fromkeys(
        ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"), ("integer", "number")
    ),
    **dict.fromkeys(("minLength", "maxLength", "pattern", "format"), ("string",)),
    **dict.fromkeys(("minItems", "maxItems", "uniqueItems"), ("array",)),
    **dict.fromkeys(("minProperties", "maxProperties", "propertyNames"), ("object",)),
}


def input_breaks(old: JsonObject, new: JsonObject) -> list[Break]:
    return _by_variant(_inputs, old, new)


def output_breaks(old: JsonObject, new: JsonObject) -> list[Break]:
    return _by_variant(_outputs, old, new)


def _by_variant(rules: _Rules, old: JsonObject, new: JsonObject) -> list[Break]:
    """Inside a union, each old variant is compared with the new one that is most like it. Added ones so pass."""
    breaks = list(rules(old, new))
    compared: list[str] = []
    for path in old:
        if path not in new or "object" not in old[path]["types"] or any(_is_inside(path, one) for one in compared):
            continue
        if "variants" not in old[path] and "variants" not in new[path]:
            continue
        compared.append(path)
        breaks = [found for found in breaks if not _is_inside(found[1], path)]
        candidates = new[path].get("variants", [])
        # An older baseline has a union's variants merged.
        if "variants" not in old[path] or not candidates:
            candidates = [*candidates, _as_one_variant(new, path)]
        for variant in old[path].get("variants") or [_as_one_variant(old, path)]:
            outcomes = [_by_variant(rules, variant, candidate) for candidate in candidates]
            breaks += sorted(outcomes, key=len)[0]
    return breaks


def _as_one_variant(side: JsonObject, path: str) -> JsonObject:
    members = {inner: facts for inner, facts in side.items() if _is_inside(inner, path)}
    return {path: {"types": ["object"], "open": side[path].get("open")}, **members}


def _is_inside(path: str, holder: str) -> bool:
    return path.startswith(f"{holder}.")


def _inputs(old: JsonObject, new: JsonObject) -> Iterator[Break]:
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
    tighter += [key for key in OTHER_LIMITS if key in after and after[key] != before.get(key)]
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


def _outputs(old: JsonObject, new: JsonObject) -> Iterator[Break]:
    for path in _outermost(old, new):
        yield "RESULT_KEY_NO_DELETE", path, "was removed"
    for path in old.keys() & new.keys():
        if old[path].get("required") and not new[path].get("required"):
            yield "RESULT_KEY_NO_DELETE", path, "may now be left out"
        if gained := _types_beyond(new[path], old[path]):
            yield "RESULT_NO_CHANGE", path, f"may now be {' or '.join(gained)}"
        if "format" in old[path] and new[path].get("format") != old[path]["format"]:
            yield "RESULT_NO_CHANGE", path, f"no longer has the format {old[path]['format']}"
        if "enum" in new[path] and (gone := [one for one in old[path].get("enum", ()) if one not in new[path]["enum"]]):
            yield "RESULT_ENUM_VALUE_NO_DELETE", path, f"is no longer ever {json.dumps(gone)}"


def _types_beyond(wider: JsonObject, narrower: JsonObject) -> list[str]:
    covered = {*narrower["types"], *(["integer"] if "number" in narrower["types"] else [])}
    return [kind for kind in wider["types"] if kind not in covered]


def _outermost(old: JsonObject, new: JsonObject) -> list[str]:
    """Paths that are gone, without those that went with their parent."""
    return [path for path in old if path not in new and _parent(path) in new]


def _parent(path: str) -> str:
    return path.removesuffix("[]") if path.endswith("[]") else path.rpartition(".")[0]
