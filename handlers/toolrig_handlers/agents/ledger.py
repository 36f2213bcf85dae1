"""What an agent has changed, so that its caller can pick up after a failure."""

from weakref import WeakSet

from toolrig import Caller, FilesChanged, JsonObject, Result, Runtime, Service
from toolrig.catalog.specs import ToolSpec
from toolrig.text.loggable import clip, one_line, summarize
from toolrig_generated.models.agents import AgentChange

_SUMMARY_WIDTH = 200
_MOST_IN_A_WARNING = 20
# A call that failed in one of these ways may have done a part of its work.
_CUT_SHORT = frozenset({"timeout", "outcome_unknown", "cancelled", "internal", "too_large"})


class WorkRecord:
    def __init__(self, runtime: Runtime, caller: Caller) -> None:
        self.changes: list[AgentChange] = []
        self._caller = caller
        runtime.services.get(_WorkRecords).open.add(self)

    def begin(self, spec: ToolSpec, arguments: JsonObject) -> AgentChange | None:
        """Entered before the call, which may be cancelled at any point."""
        if spec.policy_for(arguments).effect not in ("write", "execute"):
            return None
        subject = arguments.get(spec.command_parameter or "path") or summarize(arguments, spec.sensitive)
        self.changes.append(AgentChange(tool=spec.name, summary=_brief(str(subject)), finished=False))
        return self.changes[-1]

    def end(self, entry: AgentChange | None, result: Result) -> None:
        if entry and result.ok:
            entry.finished = True
        elif entry and result.code not in _CUT_SHORT and not entry.change_id:
            self.changes.pop()

    def note(self, event: FilesChanged) -> None:
        """An agent's changing calls run one at a time, so this is the newest entry's work."""
        if event.call.caller is self._caller and self.changes:
            self.changes[-1].change_id = event.change_id
            self.changes[-1].summary = _brief(", ".join(location.relative for location in event.locations))

    def warning(self) -> str:
        if not self.changes:
            return ""
        listed = [
            f"- {change.tool}: {change.summary}{'' if change.finished else ' (cut short)'}"
            for change in self.changes[:_MOST_IN_A_WARNING]
        ]
        if more := self.changes[_MOST_IN_A_WARNING:]:
            listed.append(f"- and {len(more)} more")
        return "\n".join(["\n[recovery] Nothing was rolled back. Check these before you try again:", *listed])


class _WorkRecords(Service):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self.open: WeakSet[WorkRecord] = WeakSet()
        runtime.events.listen(FilesChanged, self._tell)

    async def _tell(self, event: FilesChanged) -> None:
        for ledger in self.open:
            ledger.note(event)


def _brief(text: str) -> str:
    return one_line(clip(text), _SUMMARY_WIDTH)
