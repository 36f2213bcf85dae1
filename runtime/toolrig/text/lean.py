"""A result with data as lean text: what its template shows, then every other key that tells the caller something."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.text.facts import FreeForm, Rendered, describe
from toolrig.text.layouts import Layout
from toolrig.text.notes import labelled, note

# Every failure has these, and its first line says it all.
_FAILURE_KEYS = frozenset({"status", "error_type", "code", "message"})
# The workspace adds these for a path that is not there. Its message names the path, and the likely ones.
_MISSING_PATH_KEYS = frozenset({"path", "exists", "suggestions", "nearest_existing_parent", "nearest_parent_entries"})
# A shorter text may be in the message by chance.
_SHORTEST_REPEAT = 20


def lean_text(result: Result, layout: Layout, arguments: Mapping[str, Any]) -> str:
    """Raises whatever a faulty template raises."""
    if not result.ok:
        is_missing_path = result.code == "not_found" and result.data.get("exists") is False
        said = _FAILURE_KEYS | _MISSING_PATH_KEYS if is_missing_path else _FAILURE_KEYS
        data = {key: value for key, value in result.data.items() if key not in said}
        writer = _Writer(arguments, result.message)
        has_template = layout.on_failure and bool(data.keys() & layout.keys.keys())
        rest = writer.text(data, layout, use_template=has_template, after_content=True)
        error = f"Error ({result.code}): {result.message}"
        if rest and not error.endswith("\n"):
            error += "\n"
        return labelled(error + rest, is_error=True)
    body = _Writer(arguments, result.message).text(result.data, layout, use_template=True)
    return labelled(body + note(result.message) or note(_nothing(result.data)))


def _nothing(data: Any) -> str:
    if data == []:
        return "None."
    empty = [key for key, value in data.items() if value == []] if isinstance(data, dict) else []
    return f"No {' or '.join(empty)}." if empty else "Done."


@dataclass(frozen=True, slots=True)
class _Writer:
    arguments: Mapping[str, Any]
    message: str

    def text(self, value: Any, layout: Layout, *, use_template: bool, after_content: bool = False) -> str:
        shown = ""
        template = layout.template if use_template else None
        filled = template is not None
        if template is not None:
            # Imported late, as a server that answers in JSON never needs Jinja.
            from toolrig.text.templates import fill

            shown = fill(template, value, self.arguments)
        if isinstance(value, dict) and not layout.free_form:
            value = {key: item for key, item in value.items() if not self._is_known(key, item)}
        rest = self._rest(value, layout, filled)
        if rest is None:
            return shown
        return shown + describe(rest, after_content=after_content or filled)

    def _is_known(self, key: str, value: Any) -> bool:
        """Whether the caller gave this text itself, or finds it in the message."""
        if not isinstance(value, str):
            return False
        is_repeat = key == "message" or len(value) >= _SHORTEST_REPEAT
        return value == self.arguments.get(key) or (is_repeat and value in self.message)

    def _rest(self, value: Any, layout: Layout, filled: bool) -> Any:
        """What is left to say of a value, or None. `filled` says that the template above it was used."""
        if value is None or layout.omitted or layout.is_usual(value):
            return None
        is_shown = filled and layout.in_template
        if is_shown and not layout.keys:
            return None
        if layout.free_form:
            return value if isinstance(value, str) and value else FreeForm(value)
        if isinstance(value, dict):
            return self._rest_of_keys(value, layout, filled) or None
        if isinstance(value, list):
            return self._rest_of_items(value, layout, filled) or None
        return None if is_shown or value == "" else value

    def _rest_of_keys(self, value: JsonObject, layout: Layout, filled: bool) -> JsonObject:
        left = {}
        for key, item in value.items():
            inner = layout.of(key)
            if item is None or inner.omitted or (key == "truncated" and item is False):
                continue
            rest = self._rest(item, inner, filled) if inner.template is None else self._rendered(item, inner)
            if rest is not None:
                left[key] = rest
        return left

    def _rest_of_items(self, items: list[Any], layout: Layout, filled: bool) -> list[Any]:
        is_shown = filled and layout.in_template
        left = []
        for item in items:
            if not isinstance(item, dict):
                if not is_shown:
                    left.append(item)
                continue
            rest = self._rest_of_keys(item, layout, filled)
            if rest and is_shown:
                # Its first key tells which of the template's items this is about.
                first = next(iter(item))
                left.append({first: item[first], **rest})
            elif not is_shown:
                left.append(rest)
        return left

    def _rendered(self, value: Any, layout: Layout) -> Any:
        """A key whose type has a template of its own."""
        if isinstance(value, list) and not layout.in_template:
            return [self._rendered(item, layout) for item in value] or None
        return Rendered(self.text(value, layout, use_template=True))
