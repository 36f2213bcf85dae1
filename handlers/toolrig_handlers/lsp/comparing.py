"""Telling the findings that a change made from those that were there before it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field

from toolrig_handlers.lsp.findings import Check, Checked, Finding


@dataclass(slots=True)
class Comparison:
    """Hints are in none of the lists."""

    new: list[Finding] = field(default_factory=list)
    old: list[Finding] = field(default_factory=list)
    mended: list[Finding] = field(default_factory=list)
    hints: int = 0


def compare(before: Mapping[Check, Checked], after: Mapping[Check, Checked]) -> Comparison:
    """Blocks. Lines move, so findings are paired by their message and their line's text, then by message alone."""
    comparison = Comparison()
    # A moved file's findings are looked for among those of the files that are gone.
    departed = [
        finding
        for check, checked in before.items()
        if not check.location.absolute.exists()
        for finding in _serious(checked)
    ]
    for check, checked in after.items():
        now = _serious(checked)
        comparison.hints += len(checked.findings) - len(now)
        if check in before:
            fresh, missing = _unpaired(now, _serious(before[check]), _with_its_line)
            fresh, missing = _unpaired(fresh, missing, _message)
            comparison.mended += missing if checked.is_final else []
        else:
            fresh, departed = _unpaired(now, departed, _with_its_line)
        comparison.new += fresh
        new = set(fresh)
        comparison.old += [finding for finding in now if finding not in new]
    for findings in (comparison.new, comparison.old, comparison.mended):
        findings.sort(key=Finding.order)
    return comparison


def _serious(checked: Checked) -> list[Finding]:
    return [finding for finding in checked.findings if not finding.is_hint]


def _unpaired(
    now: list[Finding], earlier: list[Finding], key: Callable[[Finding], Hashable]
) -> tuple[list[Finding], list[Finding]]:
    waiting = defaultdict(list)
    for finding in earlier:
        waiting[key(finding)].append(finding)
    fresh = []
    for finding in now:
        if partners := waiting[key(finding)]:
            partners.pop()
        else:
            fresh.append(finding)
    return fresh, [finding for partners in waiting.values() for finding in partners]


def _message(finding: Finding) -> Hashable:
    return finding.rank, finding.message


def _with_its_line(finding: Finding) -> Hashable:
    start, end = finding.source.line_span(finding.position.line)
    return _message(finding), finding.source.text[start:end].strip()
