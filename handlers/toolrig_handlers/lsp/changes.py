"""What a change broke and mended. The files that it can reach are checked before it and after it."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from toolrig import Call, Location, Runtime, Service, ToolError
from toolrig.text.excerpts import clip
from toolrig.text.paging import leading_items
from toolrig_generated.models.common import Diagnostics
from toolrig_generated.models.lsp import Settings
from toolrig_handlers.lsp import users
from toolrig_handlers.lsp.comparing import Comparison, compare
from toolrig_handlers.lsp.findings import Check, Checked, Finding, Round, some_of
from toolrig_handlers.lsp.paging import MOST_ITEMS, joined
from toolrig_handlers.lsp.pool import Pool
from toolrig_handlers.lsp.reach import MOST_CHANGED_FILES, MOST_USERS, Reach, locations_of, may_concern
from toolrig_handlers.lsp.sources import Source

_MOST_OPEN_CHANGES = 32
_LEAST_READING_S = 1
_MOST_OLD_SHOWN = 3
_MOST_MENDED_SHOWN = 10
_LONGEST_MENDED = 120
# A finding about a call may stand at one of its arguments, some lines below the name.
_LINES_OF_A_CALL = 8


@dataclass(slots=True)
class _Before:
    checked: dict[Check, Checked] = field(default_factory=dict)
    # The changed files as they were. Any other changed file is new.
    sources: dict[Location, Source] = field(default_factory=dict)


class ChangeChecks(Service):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._imports = users.Imports()
        self._before: dict[str, _Before] = {}
        # The answers after the last change, and the state of the disk that they hold for.
        self._latest: dict[Check, Checked] = {}
        self._latest_state = 0

    async def before(self, call: Call, change_id: str, locations: Sequence[Location]) -> None:
        with suppress(ToolError):
            if not (reach := await self._reach(call, locations)):
                return
            files = await asyncio.to_thread(locations_of, call.workspace, reach.importers, MOST_USERS)
            # The change may mend what the last one broke, in a file that imports nothing from these.
            troubled = [each.location for each, checked in self._latest.items() if checked.findings]
            checks = await _round_for(call, [*reach.changed, *files, *await asyncio.to_thread(_present, troubled)])
            if await asyncio.to_thread(reach.state) == self._latest_state:
                checks.checked = {check: self._latest[check] for check in checks.wanted if check in self._latest}
            await _run_for_a_while(call, checks, reach)
            self._before[change_id] = _Before(checks.checked, await asyncio.to_thread(_read, reach.changed))
            # A change that fails is never announced.
            if len(self._before) > _MOST_OPEN_CHANGES:
                del self._before[next(iter(self._before))]

    async def after(self, call: Call, change_id: str, locations: Sequence[Location]) -> Diagnostics | None:
        """None if the change concerns no file that a server covers."""
        before = self._before.pop(change_id, None) or self._as_last_seen()
        try:
            reach = await self._reach(call, locations)
        except ToolError as error:
            return Diagnostics(status="failed", items=[], note=error.message)
        if not reach:
            return None
        names, callers = await asyncio.to_thread(_callers, before, reach)
        ranked = await asyncio.to_thread(_likeliest_first, callers, reach)
        files = await asyncio.to_thread(locations_of, call.workspace, ranked, MOST_USERS)
        checks = await _round_for(call, [*reach.changed, *files])
        if not checks.wanted:
            return None
        await _run_for_a_while(call, checks, reach)
        self._latest, self._latest_state = checks.checked, await asyncio.to_thread(reach.state)

        comparison = await asyncio.to_thread(compare, before.checked, _to_the_point(checks, before, reach, names))
        report = await asyncio.to_thread(_report, comparison, reach, call.result_limit // 4)
        report.status = checks.status()
        gaps = _gaps(reach, len(ranked))
        is_partial = reach.ran_out_of_time or reach.changed_count > MOST_CHANGED_FILES or len(callers) > MOST_USERS
        if report.status == "fresh" and is_partial:
            report.status = "pending"
        notes = [*_late(checks, reach), report.note or "", *_unknown_age(comparison, before, reach), *gaps]
        report.note = joined([*notes, *checks.notes()]) or None
        return report

    async def _reach(self, call: Call, locations: Sequence[Location]) -> Reach | None:
        registrations = call.service(Pool).registrations()
        if not await asyncio.to_thread(may_concern, registrations, locations):
            return None
        seconds = max(call.configured(Settings).lsp_change_wait_s, _LEAST_READING_S)
        return await asyncio.to_thread(Reach, call.workspace, registrations, self._imports, locations, seconds)

    def _as_last_seen(self) -> _Before:
        """For a change that was not announced beforehand."""
        return _Before(self._latest, {check.location: checked.source for check, checked in self._latest.items()})


async def _round_for(call: Call, files: Sequence[Location]) -> Round:
    return Round(Check(slot, location) for slot, location in await call.service(Pool).assign(files))


async def _run_for_a_while(call: Call, checks: Round, reach: Reach) -> None:
    wait_s = call.configured(Settings).lsp_change_wait_s
    try:
        await asyncio.wait([call.runtime.spawn(checks.run(reach.survey, queue_s=wait_s))], timeout=wait_s)
    finally:
        checks.stop()


def _present(locations: Sequence[Location]) -> list[Location]:
    return [location for location in locations if location.absolute.is_file()][:MOST_USERS]


def _read(locations: Sequence[Location]) -> dict[Location, Source]:
    sources = {}
    for location in locations:
        with suppress(ToolError):
            sources[location] = Source.read(location)
    return sources


def _callers(before: _Before, reach: Reach) -> tuple[set[str], list[str]]:
    """The names whose declarations changed, and the other files that hold one of them."""
    names: set[str] = set()
    for location, source in _read([each for each in reach.changed if each in before.sources]).items():
        names |= users.redeclared_names(before.sources[location], source)
    return names, reach.mentioning(names)


def _likeliest_first(callers: list[str], reach: Reach) -> list[str]:
    """Importers that name a redeclared symbol, then other files that do, then the other importers."""
    imported = set(reach.importers)
    both = [path for path in callers if path in imported]
    return list(dict.fromkeys([*both, *callers, *reach.importers]))


def _to_the_point(checks: Round, before: _Before, reach: Reach, names: set[str]) -> dict[Check, Checked]:
    imported = set(reach.importers)
    kept = {}
    for check, checked in checks.checked.items():
        is_known = check in before.checked or check.location in reach.changed
        if is_known or str(check.location.absolute) in imported:
            kept[check] = checked
        else:
            kept[check] = _about(names, checked)
    return kept


def _about(names: set[str], checked: Checked) -> Checked:
    """Of a file that was taken only for holding one of these names, the findings that stand at one."""
    pattern, source = re.compile(users.whole_words(names)), checked.source

    def is_near(finding: Finding) -> bool:
        start = source.line_span(max(finding.position.line - _LINES_OF_A_CALL, 0))[0]
        return bool(pattern.search(source.text, start, source.line_span(finding.position.line)[1]))

    return checked._replace(
        findings=[each for each in checked.findings if is_near(each) or pattern.search(each.message)]
    )


def _report(comparison: Comparison, reach: Reach, room: int) -> Diagnostics:
    # With a few old ones, empty `items` still means that the changed files are free of errors.
    old_here = [finding for finding in comparison.old if finding.source.location in reach.changed][:_MOST_OLD_SHOWN]
    shown = [finding.shown() for finding in comparison.new[:MOST_ITEMS]]
    shown += [finding.shown().model_copy(update={"old": True}) for finding in old_here]
    items = leading_items(shown, room)
    note = None
    if len(items) < len(comparison.new):
        note = f"These are {len(items)} of {len(comparison.new)}. Ask lsp_diagnostics for the rest."
    mended = [
        f"{each.path}:{each.line}: {clip(_first_line(each.message), _LONGEST_MENDED)}"
        for each in map(Finding.shown, comparison.mended[:_MOST_MENDED_SHOWN])
    ]
    if len(mended) < len(comparison.mended):
        mended.append(f"and {len(comparison.mended) - len(mended)} more")
    return Diagnostics(
        status="fresh",
        items=items,
        mended=mended or None,
        old=len(comparison.old) or None,
        hints=comparison.hints or None,
        note=note,
    )


def _first_line(text: str) -> str:
    return text.partition("\n")[0]


def _late(checks: Round, reach: Reach) -> list[str]:
    late = checks.unanswered()
    if not late:
        return []
    if any(check.location in reach.changed for check in late):
        names = ", ".join(dict.fromkeys(check.slot.registration.name for check in late))
        return [f"No answer from {names} yet. Ask lsp_diagnostics."]
    files = list(dict.fromkeys(check.location for check in late))
    return [f"No answer yet for files that use the changed ones: {some_of(files)}. Ask lsp_diagnostics."]


def _gaps(reach: Reach, user_count: int) -> list[str]:
    gaps = []
    if reach.changed_count > MOST_CHANGED_FILES:
        share = f"{MOST_CHANGED_FILES} of {reach.changed_count}"
        gaps.append(f"Only {share} files were checked. Ask lsp_diagnostics for others.")
    if user_count > MOST_USERS:
        gaps.append(f"Only {MOST_USERS} of {user_count} files that may use the changed ones were checked.")
    if reach.ran_out_of_time:
        gaps.append("There was no time to find every file that uses the changed ones. Ask lsp_diagnostics.")
    return gaps


def _unknown_age(comparison: Comparison, before: _Before, reach: Reach) -> list[str]:
    known = {check.location for check in before.checked}
    known |= {location for location in reach.changed if location not in before.sources}
    files = list(dict.fromkeys(each.source.location for each in comparison.new if each.source.location not in known))
    return [f"Not checked before the change, so their findings may be old: {some_of(files)}."] if files else []
