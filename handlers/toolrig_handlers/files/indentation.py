"""Fitting a caller's new lines to a place that matched only with white space ignored."""

from math import gcd

from toolrig.engines.files.lines import counterparts

_USUAL_STEP = 4


def refit(old: list[str], found: list[str], new: list[str]) -> list[str]:
    """`found` is how the file spells `old`, line for line. Lines that the caller kept stay as the file has them."""
    levels = [(_indent(mine), _indent(theirs)) for mine, theirs in zip(old, found, strict=True) if mine.strip()]
    shifted = any(mine != theirs for mine, theirs in levels)
    unit, scale = _unit_and_scale(levels, new)
    known = dict(reversed(levels))
    fitted = []
    paired = counterparts([line.strip() for line in old], [line.strip() for line in new])
    for line, index in zip(new, paired, strict=True):
        if index is not None and old[index].strip():
            known[_indent(old[index])] = _indent(found[index])
        if index is not None and line == old[index]:
            fitted.append(found[index])
        elif shifted and line.strip():
            fitted.append(_translated(_indent(line), known, unit, scale) + line.lstrip())
        else:
            fitted.append(line)
    return fitted


def _translated(indent: str, known: dict[str, str], unit: str, scale: float) -> str:
    if indent in known:
        return known[indent]
    closest = min(known, key=lambda level: abs(len(level) - len(indent)))
    step = round((len(indent) - len(closest)) * scale)
    return known[closest] + unit * step if step >= 0 else known[closest][:step]


def _unit_and_scale(levels: list[tuple[str, str]], new: list[str]) -> tuple[str, float]:
    """The character that the file indents with, and how many of it stand for one of the caller's."""
    callers = [mine for mine, _ in levels] + [_indent(line) for line in new if line.strip()]
    callers_unit = next((indent[0] for indent in callers if indent), " ")
    unit = next((theirs[0] for _, theirs in levels if theirs), callers_unit)
    # The first line is often quoted without its indentation, so it is a poor witness.
    witnesses = sorted((len(mine), len(theirs)) for mine, theirs in (levels[1:] if len(levels) > 2 else levels))
    if witnesses:
        (least, least_there), (most, most_there) = witnesses[0], witnesses[-1]
        if most > least and most_there > least_there:
            return unit, (most_there - least_there) / (most - least)
    if unit == callers_unit:
        return unit, 1
    return unit, 1 / (gcd(*map(len, callers)) or _USUAL_STEP) if unit == "\t" else _USUAL_STEP


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
