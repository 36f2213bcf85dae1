from functools import partial

from toolrig import Call, Reply
from toolrig.base.threads import in_thread
from toolrig.engines.checkpoints.paths import named
from toolrig.engines.checkpoints.presence import session_of
from toolrig.engines.checkpoints.service import Checkpoints
from toolrig.text.loggable import clip
from toolrig.text.surrogates import without_surrogates
from toolrig_generated.models.checkpoints import CheckpointInput, CheckpointOutput
from toolrig_handlers.checkpoints import showing
from toolrig_handlers.checkpoints.restoring import restore_selection


async def checkpoint(call: Call, args: CheckpointInput) -> Reply[CheckpointOutput]:
    checkpoints = call.service(Checkpoints)
    checkpoints.require_on()
    if args.action == "create":
        return await _create(call, checkpoints, args.label)
    if args.action == "restore":
        return await restore_selection(call, args)
    await checkpoints.look(call, only_if_indexed=True)
    return await in_thread(showing.list_history if args.action == "list" else showing.diff, call, args)


async def _create(call: Call, checkpoints: Checkpoints, label: str | None) -> Reply[CheckpointOutput]:
    await checkpoints.look(call, walk=True)
    # Where commands are not covered, this is what makes the database.
    await checkpoints.look(call, [])
    label = label and clip(without_surrogates(label))
    saved = await checkpoints.run(partial(checkpoints.history.add_checkpoint, label, session_of(call)))
    without_copy = await in_thread(checkpoints.history.paths_without_copy)
    message = checkpoints.not_covered
    if without_copy:
        message = f"No copy is kept of {named(without_copy)}: too large, too many or unreadable. {message}".strip()
    return Reply(CheckpointOutput(checkpoint_id=saved.id, label=saved.label), message)
