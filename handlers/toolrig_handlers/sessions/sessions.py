from toolrig import Call, FilesChanged, Reply, ToolError
from toolrig.engines.sessions.sessions import Report, Sessions
from toolrig_generated.models.sessions import LogicalSession, RunningJob, SessionManageInput
from toolrig_handlers.sessions import views
from toolrig_handlers.sessions.changed_files import ChangedFiles


async def session_manage(call: Call, args: SessionManageInput) -> Reply[LogicalSession]:
    jobs: list[RunningJob] = []
    if args.session_id and args.action in ("get", "resume"):
        jobs = await views.running_jobs(call, args.session_id)
    return await call.store.run(_act, call, args, jobs)


def _act(call: Call, args: SessionManageInput, jobs: list[RunningJob]) -> Reply[LogicalSession]:
    sessions, actor = call.service(Sessions), call.caller.actor
    report = Report(args.label, args.objective, args.summary, args.findings, args.next, args.blockers)
    if args.action == "start":
        if args.session_id:
            raise ToolError("invalid_argument", "start makes its own id. Leave out `session_id`, or use resume.")
        session = sessions.start(report, actor)
        call.subject_session_id = session.session_id
        return views.receipt(call, session)
    if not args.session_id:
        raise ToolError(
            "invalid_argument",
            f"{args.action} needs a `session_id`. Ask the user for it: `toolrig sessions` lists them.",
        )
    call.subject_session_id = args.session_id
    match args.action:
        case "get":
            return views.in_full(call, sessions.get(args.session_id), jobs)
        case "resume":
            return views.hand_over(call, sessions.resume(args.session_id, report, actor), jobs)
        case "report":
            if report == Report():
                raise ToolError("invalid_argument", "Nothing to report. Give `summary`, `next` or another field.")
            return views.receipt(call, sessions.report(args.session_id, report, actor))
        case "finish":
            return views.receipt(call, sessions.finish(args.session_id, report, actor))
        case "cancel":
            return views.receipt(call, sessions.cancel(args.session_id, report, actor))
        case "delete":
            return views.deleted(call, sessions.delete(args.session_id))


async def note_changed_files(event: FilesChanged) -> None:
    if session_id := event.call.logical_session_id:
        paths = [location.relative for location in event.locations]
        await event.call.store.run(event.call.service(ChangedFiles).note, session_id, paths)
