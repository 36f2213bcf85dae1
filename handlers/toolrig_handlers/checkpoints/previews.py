from toolrig import Call
from toolrig.base.threads import in_thread
from toolrig.core.permissions.previews import Preview
from toolrig.engines.checkpoints.paths import named
from toolrig.engines.checkpoints.service import Checkpoints
from toolrig_generated.models.checkpoints import CheckpointInput
from toolrig_handlers.checkpoints.restoring import planned, refuse_if_in_the_way
from toolrig_handlers.shared import net_diffs
from toolrig_handlers.shared.undone import left_in_words

_MOST_NAMED = 20
_LONGEST_DIFF = 100_000
_VERBS = {"created": "Brings back", "modified": "Reverts", "deleted": "DELETES", "renamed": "Moves back"}


async def restore(call: Call, args: CheckpointInput) -> Preview | None:
    """What an approval shows: the files, and the diff from now to then."""
    if args.action != "restore" or args.dry_run:
        return None
    checkpoints = call.service(Checkpoints)
    checkpoints.require_on()
    selection, plan = await planned(call, args)
    if not args.force:
        refuse_if_in_the_way(plan, selection)
    files = net_diffs.file_diffs(call.workspace, plan.as_nets())
    facts = [f"{_VERBS[file.action]} {named([file.path])}" for file in files[:_MOST_NAMED]]
    if len(files) > _MOST_NAMED:
        facts.append(f"Changes {len(files) - _MOST_NAMED:,} more paths")
    if plan.conflicts:
        facts.append(f"OVERWRITES others' changes: {plan.conflicts_in_words()}")
    if plan.skipped:
        facts.append(left_in_words(plan))
    diff = await in_thread(net_diffs.as_one_diff, call.workspace, checkpoints.history.contents, files, _LONGEST_DIFF)
    return Preview(facts=facts or ["Changes no file"], diff=diff)
