"""Having servers check files. A round of checks may be looked at, or given up, before it has ended."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, get_args

from toolrig import JsonObject, Location, ToolError
from toolrig.engines.files import Position
from toolrig_generated.models.common import Diagnostic, DiagnosticsStatus, Severity
from toolrig_handlers.lsp.presets import PRESETS
from toolrig_handlers.lsp.server import LanguageServer
from toolrig_handlers.lsp.slot import Slot
from toolrig_handlers.lsp.sources import Source, position_of
from toolrig_handlers.lsp.survey import Survey

# In the spec's order, which is that of the protocol's numbers.
_SEVERITIES: Sequence[Severity] = get_args(Severity)
_LONGEST_MESSAGE = 1_000
_OPEN_AT_ONCE = 10
_MOST_NAMED = 5


@dataclass(frozen=True, slots=True, eq=False)
class Finding:
    source: Source
    raw: JsonObject
    rank: int
    position: Position

    @classmethod
    def of(cls, source: Source, raw: JsonObject) -> "Finding":
        rank = raw["severity"] - 1 if raw.get("severity") in (1, 2, 3, 4) else 0
        return cls(source, raw, rank, position_of(raw["range"]["start"]))

    @property
    def is_hint(self) -> bool:
        return _SEVERITIES[self.rank] == "hint"

    @property
    def message(self) -> str:
        return str(self.raw.get("message", ""))

    def order(self) -> tuple[int, str, Position]:
        return self.rank, self.source.location.relative, self.position

    def shown(self) -> Diagnostic:
        place = self.source.place(self.position)
        message = self.source.without_secrets(self.message)
        return Diagnostic(
            path=place.path,
            line=place.line,
            column=place.column,
            severity=_SEVERITIES[self.rank],
            message=message[:_LONGEST_MESSAGE] + "…" * (len(message) > _LONGEST_MESSAGE),
            source=" ".join(str(self.raw[key]) for key in ("source", "code") if self.raw.get(key)) or None,
            text=place.text,
        )


class Check(NamedTuple):
    """One file, for one of the servers that cover it."""

    slot: Slot
    location: Location


class Checked(NamedTuple):
    source: Source
    findings: list[Finding]
    # False if the server gave no sign that it had finished.
    is_final: bool


class Round:
    def __init__(self, wanted: Iterable[Check]) -> None:
        self.wanted = list(dict.fromkeys(wanted))
        self.checked: dict[Check, Checked] = {}
        self.failures: dict[Slot, ToolError] = {}
        self.unreadable: dict[Location, ToolError] = {}
        self._is_stopped = False

    async def run(self, survey: Survey | None = None, *, queue_s: float | None = None) -> None:
        """The servers work side by side, each through its files in order. One's failure does not stop the others."""
        by_slot = defaultdict(list)
        for check in self.wanted:
            if check not in self.checked:
                by_slot[check.slot].append(check.location)
        await asyncio.gather(*(self._run_one(slot, files, survey, queue_s) for slot, files in by_slot.items()))

    def stop(self) -> None:
        """Nothing more is recorded. A question that has been put still runs, so that a slow server gets started."""
        self._is_stopped = True

    def findings(self) -> list[Finding]:
        return sorted((each for checked in self.checked.values() for each in checked.findings), key=Finding.order)

    def unanswered(self) -> list[Check]:
        return [
            check
            for check in self.wanted
            if check not in self.checked and check.slot not in self.failures and check.location not in self.unreadable
        ]

    def status(self) -> DiagnosticsStatus:
        if self.failures:
            return "failed"
        if self.unanswered() or not all(checked.is_final for checked in self.checked.values()):
            return "pending"
        return "fresh"

    def notes(self) -> list[str]:
        """What limits the answers that did come."""
        notes = [error.message for error in self.failures.values()]
        if self.unreadable:
            notes.append(f"Not checked, as they cannot be read as source: {some_of(list(self.unreadable))}.")
        unsure = {check.slot.registration.name for check, checked in self.checked.items() if not checked.is_final}
        if unsure:
            notes.append(f"{', '.join(sorted(unsure))} gives no sign of having finished, so there may be more.")
        for slot in dict.fromkeys(check.slot for check in self.wanted):
            notes += slot.caveats
            if preset := PRESETS.get(slot.registration.name):
                notes.append(preset.blind_spot)
        return list(dict.fromkeys(filter(None, notes)))

    async def _run_one(self, slot: Slot, files: list[Location], survey: Survey | None, queue_s: float | None) -> None:
        for start in range(0, len(files), _OPEN_AT_ONCE):
            question = partial(self._check, slot, files[start : start + _OPEN_AT_ONCE])
            try:
                await slot.ask(question, survey=survey, queue_s=queue_s)
            except ToolError as error:
                self.failures[slot] = error
                return
            except TimeoutError:
                return
            if self._is_stopped:
                return

    async def _check(self, slot: Slot, files: list[Location], server: LanguageServer) -> None:
        sources = await asyncio.to_thread(self._read, files)
        with server.opened(*sources):
            for source in sources:
                found, is_final = await server.diagnose(source)
                if self._is_stopped:
                    return
                findings = [Finding.of(source, raw) for raw in found]
                self.checked[Check(slot, source.location)] = Checked(source, findings, is_final)

    def _read(self, files: list[Location]) -> list[Source]:
        sources = []
        for location in files:
            try:
                sources.append(Source.read(location))
            except ToolError as error:
                self.unreadable[location] = error
        return sources


def some_of(locations: Sequence[Location]) -> str:
    more = f" and {len(locations) - _MOST_NAMED} more" if len(locations) > _MOST_NAMED else ""
    return ", ".join(location.relative for location in locations[:_MOST_NAMED]) + more
