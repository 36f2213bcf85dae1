"""Which option of a union a wrong value was meant for."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jsonschema import ValidationError

UNIONS = ("anyOf", "oneOf")


def faults_in_nearest_option(error: "ValidationError") -> list["ValidationError"]:
    """What is wrong with the value as the option that it comes nearest to. Empty if none takes its type."""
    by_option: dict[object, list[ValidationError]] = defaultdict(list)
    for fault in error.context or ():
        by_option[fault.relative_schema_path[0]].append(fault)
    possible = [faults for faults in by_option.values() if not any(map(_is_wrong_type, faults))]
    return min(possible, key=lambda faults: (any(map(_is_wrong_tag, faults)), len(faults)), default=[])


def wanted_types(error: "ValidationError") -> list[str]:
    """The types that would have been taken, for a `type` error or a union's."""
    wanted: Any = error.validator_value
    if error.validator == "type":
        return [wanted] if isinstance(wanted, str) else wanted
    faults = filter(_is_wrong_type, error.context or ())
    return list(dict.fromkeys(kind for fault in faults for kind in wanted_types(fault)))


def _is_wrong_type(fault: "ValidationError") -> bool:
    if fault.relative_path:
        return False
    if fault.validator in UNIONS and fault.context:
        return not faults_in_nearest_option(fault)
    return fault.validator == "type"


def _is_wrong_tag(fault: "ValidationError") -> bool:
    """A property that may have only one value says which option is meant."""
    allowed: Any = fault.validator_value
    return fault.validator == "enum" and len(fault.relative_path) == 1 and len(allowed) == 1
