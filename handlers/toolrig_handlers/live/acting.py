"""What a person does on the page. Any MCP client can reach these tools, so they grant nothing."""

from toolrig import Call, Reply, ToolError
from toolrig_generated.models.live import LiveActInput, LiveActOutput, LiveContinueInput, LiveContinueOutput
from toolrig_handlers.live.continuations import Claim, Continuations
from toolrig_handlers.live.inner import offered
from toolrig_handlers.live.viewers import not_a_viewer, viewer_of


async def live_act(call: Call, args: LiveActInput) -> Reply[LiveActOutput]:
    person = await viewer_of(call, args.key)
    offered(call, args.tool)
    # With no parent, the inner call is admitted, approved and recorded on its own.
    result = await call.runtime.invoke(args.tool, args.arguments, person)
    result.raise_if_failed()
    reply = Reply(LiveActOutput(result=result.data), result.message, result.images)
    call.make_room_for(reply)
    return reply


async def live_continue(call: Call, args: LiveContinueInput) -> LiveContinueOutput:
    if call.caller.actor != "person":
        raise not_a_viewer(call)
    call.subject_session_id = args.session_id
    return await call.store.run(_continue, call.service(Continuations), args)


def _continue(continuations: Continuations, args: LiveContinueInput) -> LiveContinueOutput:
    if args.action == "claim":
        claim = continuations.claim(args.session_id)
        return LiveContinueOutput(claim_id=claim.claim_id, prompt=_prompt(claim)) if claim else LiveContinueOutput()
    if args.action in ("pause", "unpause"):
        continuations.set_paused(args.session_id, args.action == "pause")
    elif not continuations.settle(args.session_id, args.claim_id, sent=args.action == "sent", error=args.error):
        raise ToolError("wrong_state", "`claim_id` is not the plan's open claim.")
    return LiveContinueOutput()


def _prompt(claim: Claim) -> str:
    """The host takes this as the user's words, so it holds nothing that an agent wrote."""
    plan = claim.plan
    return (
        f"Continue the plan of the Logical Session {plan.session_id} (automatic continuation {claim.attempt} of "
        f'{plan.max_continuations}). Call session_manage with action "resume" and that session_id, then go on with '
        "the active step. Finish the plan when its goal is met, or block it if you need me."
    )
