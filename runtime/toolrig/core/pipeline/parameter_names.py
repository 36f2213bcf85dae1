"""Names that a caller uses for a parameter: aliases, which are accepted, and slips, which get a hint."""

from collections.abc import Collection, Iterable
from typing import Any

from toolrig.base.errors import ToolError, did_you_mean
from toolrig.base.model import JsonObject
from toolrig.catalog.specs import ParameterAlias

_NEAR = 0.7


def without_aliases(arguments: JsonObject, aliases: Iterable[ParameterAlias]) -> JsonObject:
    """The arguments under their own names. Two names with different values are refused."""
    for alias in aliases:
        arguments = _renamed(arguments, alias, alias.at)
    return arguments


def _renamed(value: Any, alias: ParameterAlias, steps: tuple[str, ...]) -> Any:
    if isinstance(value, list):
        return [_renamed(item, alias, steps) if isinstance(item, dict) else item for item in value]
    if not isinstance(value, dict):
        return value
    if steps:
        if steps[0] not in value:
            return value
        return {**value, steps[0]: _renamed(value[steps[0]], alias, steps[1:])}
    if alias.alias not in value:
        return value
    renamed = dict(value)
    given = renamed.pop(alias.alias)
    if renamed.setdefault(alias.name, given) != given:
        raise ToolError(
            "invalid_argument", f"`{alias.alias}` is another name for `{alias.name}`. Give only `{alias.name}`."
        )
    return renamed


def about_unknown(name: str, known: Collection[str]) -> str:
    """A sentence, with a leading space: the name that was probably meant, or else all that there are."""
    if hint := did_you_mean(name, known, cutoff=_NEAR):
        return hint
    # As `timeout` for `timeout_s`, or `session_id` for `logical_session_id`.
    longer = [other for other in known if f"_{name}_" in f"_{other}_"]
    if len(longer) == 1:
        return f" Did you mean `{longer[0]}`?"
    return f" Known: {', '.join(known)}." if known else ""
