"""The rules for a plan's steps: unique ids, and one active step while any is left to do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from toolrig.base.errors import ToolError, did_you_mean
from toolrig_generated.models.sessions import StepStatus


@dataclass(frozen=True, slots=True)
class Step:
    id: str
    text: str
    status: StepStatus = "pending"
    note: str | None = None

    @property
    def is_open(self) -> bool:
        return self.status in ("pending", "active")


def checked(steps: Sequence[Step]) -> list[Step]:
    """A caller's list, made whole. A step with an empty id is named after its place."""
    if not steps:
        raise ToolError("invalid_argument", "A plan needs at least one step in `steps`.")
    if sum(step.status == "active" for step in steps) > 1:
        raise ToolError("invalid_argument", "At most one of `steps` can be active.")
    taken = {step.id for step in steps}
    named: dict[str, Step] = {}
    for place, step in enumerate(steps, 1):
        if not step.text.strip():
            raise ToolError("invalid_argument", f"`steps[{place - 1}]` needs a `text`.")
        name = step.id or next(name for number in count(place) if (name := f"step-{number}") not in taken)
        if name in named:
            raise ToolError("invalid_argument", f"Two of `steps` have the id `{name}`.")
        taken.add(name)
        named[name] = replace(step, id=name)
    return _with_one_active(list(named.values()))


def edited(
    steps: Sequence[Step], step_id: str, status: StepStatus | None, text: str | None, note: str | None
) -> list[Step]:
    """Change one step. Making it active puts the one that was active back to pending."""
    ids = [step.id for step in steps]
    if step_id not in ids:
        raise ToolError("not_found", f"The plan has no step `{step_id}`.{did_you_mean(step_id, ids, cutoff=0)}")
    if text is not None and not text.strip():
        raise ToolError("invalid_argument", "A step's `text` cannot be empty.")

    def edit(step: Step) -> Step:
        if step.id == step_id:
            return Step(step.id, text or step.text, status or step.status, step.note if note is None else note or None)
        return replace(step, status="pending") if status == step.status == "active" else step

    return _with_one_active([edit(step) for step in steps])


def _with_one_active(steps: list[Step]) -> list[Step]:
    statuses = [step.status for step in steps]
    if "active" not in statuses and "pending" in statuses:
        first = statuses.index("pending")
        steps[first] = replace(steps[first], status="active")
    return steps
