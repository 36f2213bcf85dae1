"""What the servers find in a file: on request, and after each change."""

import asyncio
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import get_args

from toolrig import Call, JsonObject, Location, ToolError, Workspace
from toolrig.engines.files import Position
from toolrig.jail.workspace import SCRATCH_FOLDER
from toolrig.text.paging import leading_items
from toolrig_generated.models.common import Diagnostic, Diagnostics, DiagnosticsStatus, Severity
from toolrig_generated.models.lsp import Settings
from toolrig_handlers.lsp.paging import MOST_ITEMS
from toolrig_handlers.lsp.pool import Pool, Slot
from toolrig_handlers.lsp.server import LanguageServer
from toolrig_handlers.lsp.sources import Source, position_of
from toolrig_handlers.lsp.survey import Survey

# In the spec's order, which is that of the protocol's numbers.
_SEVERITIES: Sequence[Severity] = get_args(Severity)
_LONGEST_MESSAGE = 1_000
_MOST_CHECKED_FILES = 25


@dataclass(frozen=True, slots=True)
class Finding:
    source: Source
    raw: JsonObject
    rank: int
    position: Position

    @classmethod
    def of(cls, source: Source, raw: JsonObject) -> "Finding":
        rank = raw["severity"] - 1 if raw.get("severity") in (1, 2, 3, 4) else 0
        return cls(source, raw, rank, position_of(raw["range"]["start"]))

    def order(self) -> tuple[int, str, Position]:
        return self.rank, self.source.location.relative, self.position

    def shown(self) -> Diagnostic:
        place = self.source.place(self.position)
        message = self.source.without_secrets(str(self.raw.get("message", "")))
        return Diagnostic(
            path=place.path,
            line=place.line,
            column=place.column,
            severity=_SEVERITIES[self.rank],
            message=message[:_LONGEST_MESSAGE] + "…" * (len(message) > _LONGEST_MESSAGE),
            source=" ".join(str(self.raw[key]) for key in ("source", "code") if self.raw.get(key)) or None,
            text=place.text,
        )


@dataclass(slots=True)
class _Report:
    findings: list[Finding] = field(default_factory=list)
    failure: str = ""
    done: bool = False


async def check(slot: Slot, locations: Sequence[Location], *, queue_s: float | None = None) -> list[Finding]:
    async def question(server: LanguageServer) -> list[Finding]:
        sources = [await Source.load(location) for location in locations]
        with server.opened(*sources):
            return [Finding.of(source, raw) for source in sources for raw in await server.diagnose(source)]

    return await slot.ask(question, queue_s=queue_s)


async def after_change(call: Call, changed: Sequence[Location]) -> Diagnostics | None:
    """None if no server covers any of the files."""
    try:
        slots = call.service(Pool).registered()
    except ToolError as error:
        return Diagnostics(status="failed", items=[], note=error.message)
    covered = await asyncio.to_thread(lambda: list(_covered(call.workspace, changed, slots)))
    if not covered:
        return None
    wait_s = call.configured(Settings).lsp_change_wait_s
    reports, checks = {}, []
    for slot in slots:
        if files := [each for each in covered[:_MOST_CHECKED_FILES] if slot.registration.covers(each.relative)]:
            reports[slot] = _Report()
            # A check that has begun outlives the wait, so that a slow server still gets started.
            checks.append(call.runtime.spawn(_fill(reports[slot], slot, files, wait_s)))
    await asyncio.wait(checks, timeout=wait_s)
    notes = [report.failure for report in reports.values() if report.failure]
    status: DiagnosticsStatus = "failed" if notes else "fresh"
    if late := [slot.registration.name for slot, report in reports.items() if not report.done]:
        status = "pending"
        notes.append(f"No answer from {', '.join(late)} yet. Ask lsp_diagnostics.")
    if len(covered) > _MOST_CHECKED_FILES:
        status = "failed" if status == "failed" else "pending"
        notes.append(
            f"Only {_MOST_CHECKED_FILES} of {len(covered)} files were checked. Ask lsp_diagnostics for others."
        )
    findings = sorted((each for report in reports.values() for each in report.findings), key=Finding.order)
    shown = map(Finding.shown, findings[:MOST_ITEMS])
    items = await asyncio.to_thread(leading_items, shown, call.result_limit // 4)
    if len(items) < len(findings):
        notes.append(f"These are {len(items)} of {len(findings)}. Ask lsp_diagnostics for the rest.")
    notes += dict.fromkeys(caveat for slot in reports for caveat in slot.caveats)
    return Diagnostics(status=status, items=items, note=" ".join(notes) or None)


async def _fill(report: _Report, slot: Slot, locations: Sequence[Location], queue_s: float) -> None:
    with suppress(TimeoutError):
        try:
            report.findings = await check(slot, locations, queue_s=queue_s)
        except ToolError as error:
            report.failure = error.message
        report.done = True


def _covered(workspace: Workspace, changed: Sequence[Location], slots: Sequence[Slot]) -> Iterator[Location]:
    for location in changed:
        path = location.absolute
        if location.parts[:1] == (SCRATCH_FOLDER,) or path.is_symlink():
            continue
        for file in Survey.take(path).files if path.is_dir() else [str(path)]:
            if any(slot.registration.covers(file) for slot in slots) and os.path.isfile(file):
                with suppress(ToolError):
                    yield workspace.resolve(file)
