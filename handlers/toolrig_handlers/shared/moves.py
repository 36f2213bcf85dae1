"""How file_move asks the language servers which imports a move would break."""

from dataclasses import dataclass, field
from typing import NamedTuple

from toolrig import Call, Event, Location, ToolError
from toolrig.engines.files import RangeEdit


class ImportEdits(NamedTuple):
    # Where the file is before the move.
    location: Location
    edits: list[RangeEdit]
    # Of the text that the edits were computed for.
    sha256: str


@dataclass(slots=True)
class ImportPlan:
    files: list[ImportEdits] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    failure: ToolError | None = None
    is_answered: bool = False

    def paths_after(self, source: Location, destination: Location) -> list[str]:
        """Where the edited files are once the move is made."""
        paths = []
        for location, _, _ in self.files:
            if source.holds(location):
                location = Location(location.root, destination.parts + location.parts[len(source.parts) :])
            paths.append(location.relative)
        return paths


@dataclass(frozen=True, slots=True)
class ImportsWanted(Event):
    """The listener fills `plan`."""

    source: Location
    destination: Location
    plan: ImportPlan


async def plan_imports(call: Call, source: Location, destination: Location) -> ImportPlan:
    call.workspace.existing(source.relative, follow=False)
    plan = ImportPlan()
    await call.runtime.events.emit(ImportsWanted(call, source, destination, plan))
    if plan.failure:
        raise ToolError(plan.failure.code, f"Nothing was moved. {plan.failure.message}")
    if not plan.is_answered:
        raise ToolError("no_language_server", "Nothing was moved, as no language server could be asked.")
    if not plan.files:
        plan.remarks.append("The language server changed no import.")
    return plan
