"""The base of every generated model."""

import operator
from functools import partial
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict

JsonObject: TypeAlias = dict[str, Any]

# Called for each optional property of each result, so it is no Python function.
_is_none = partial(operator.is_, None)


class Model(BaseModel):
    """A property that is not required is left out of the JSON when it is None; a required one is always there."""

    model_config = ConfigDict(
        defer_build=True,
        extra="forbid",
        validate_by_name=True,
        serialize_by_alias=True,
        protected_namespaces=(),
        # As in the schema check, so that the model takes whatever has passed it.
        regex_engine="python-re",
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        for field in cls.model_fields.values():
            if field.default is None:
                field.exclude_if = _is_none


def to_json_value(value: object) -> Any:
    """Turn what a handler returned into plain dicts and lists."""
    if isinstance(value, BaseModel):
        return value.model_dump()
    if isinstance(value, list):
        return [to_json_value(item) for item in value]
    return value


def to_arguments(model: BaseModel) -> JsonObject:
    """The fields that were set, as JSON. A null that was set stays, as it may mean "clear this"."""
    arguments: JsonObject = _with_nulls(model, model.model_dump(mode="json", exclude_unset=True))
    return arguments


def _with_nulls(value: object, dumped: Any) -> Any:
    if isinstance(value, list):
        return [_with_nulls(*pair) for pair in zip(value, dumped, strict=True)]
    if isinstance(value, dict):
        return {key: _with_nulls(value.get(key), item) for key, item in dumped.items()}
    if not isinstance(value, BaseModel):
        return dumped
    for name, field in type(value).model_fields.items():
        if name in value.model_fields_set:
            key = field.alias or name
            dumped[key] = _with_nulls(getattr(value, name), dumped.get(key))
    return dumped
