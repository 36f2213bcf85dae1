from toolrig import Call, ToolError
from toolrig_generated.models.sessions import PlanManageInput, PlanManageOutput, PlanStepInput
from toolrig_handlers.sessions.views import plan_view
from toolrig_handlers.shared.plan_steps import Step
from toolrig_handlers.shared.plans import OPEN, Plan, Plans, PlanUpdate

_TAKES = {
    "start": {"objective", "steps", "note"},
    "update": {"objective", "steps", "step_id", "status", "text", "note"},
}


async def plan_manage(call: Call, args: PlanManageInput) -> PlanManageOutput:
    call.subject_session_id = args.session_id
    _refuse_what_would_be_lost(args)
    plan = await call.store.run(_act, call, args)
    goal_mode = plan is not None and plan.status in OPEN
    return PlanManageOutput(session_id=args.session_id, goal_mode=goal_mode, plan=plan_view(plan))


def _act(call: Call, args: PlanManageInput) -> Plan | None:
    plans, actor = call.service(Plans), call.caller.actor
    steps = None if args.steps is None else [_step(step) for step in args.steps]
    match args.action:
        case "get":
            return plans.get(args.session_id)
        case "start":
            return plans.start(args.session_id, args.objective or "", steps or [], args.note, actor)
        case "update":
            update = PlanUpdate(args.objective, steps, args.step_id, args.status, args.text, args.note)
            return plans.update(args.session_id, update, actor)
        case "block":
            return plans.block(args.session_id, args.note, actor)
        case "resume":
            return plans.resume(args.session_id, args.note, actor)
        case "finish":
            return plans.finish(args.session_id, args.note, actor)
        case "cancel":
            return plans.cancel(args.session_id, args.note, actor)


def _refuse_what_would_be_lost(args: PlanManageInput) -> None:
    unused = sorted(name for name in _TAKES["update"] - _TAKES.get(args.action, {"note"}) if getattr(args, name))
    if unused and args.action != "get":
        raise ToolError("invalid_argument", f"{args.action} does not take `{unused[0]}`. Use update for that.")


def _step(given: PlanStepInput) -> Step:
    return Step(given.id or "", given.text or given.content or given.title or "", given.status, given.note)
