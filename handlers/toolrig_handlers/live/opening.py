import hashlib

from toolrig import Call, Reply, ToolError
from toolrig.base.errors import did_you_mean
from toolrig.engines.sessions.sessions import Sessions
from toolrig.http.listener import Listener
from toolrig.text.loggable import one_line
from toolrig_generated.models.live import WorkspaceOpenInput, WorkspaceOpenOutput
from toolrig_handlers.live.address import LOCAL, UI_PATH, page_url
from toolrig_handlers.live.credentials import Credentials
from toolrig_handlers.live.state import workers
from toolrig_handlers.shared.plans import Plans

_META_KEY = "toolrig/live"
_LONGEST_TEXT = 500


async def workspace_open(call: Call, args: WorkspaceOpenInput) -> Reply[WorkspaceOpenOutput]:
    session_id = call.subject_session_id = args.session_id
    session = None
    if session_id is not None:
        session = await call.store.run(call.service(Sessions).get, session_id)
    machine = args.machine or LOCAL
    if machine == LOCAL:
        cwd = call.workspace.folder(args.cwd).relative
    else:
        cwd, names = args.cwd, [worker.name for worker in await workers(call)]
        if machine not in names:
            raise ToolError("unknown_machine", f"No worker is named `{machine[:100]}`.{did_you_mean(machine, names)}")
    base_url = await call.service(Listener).reachable_url(call)
    output = WorkspaceOpenOutput(
        live_id="live_" + hashlib.sha256(ascii((str(call.runtime.state_dir), session_id)).encode()).hexdigest()[:24],
        session_id=session_id,
        machine=machine,
        cwd=cwd,
        api_base=base_url,
        ui_path=UI_PATH,
        url=base_url and page_url(base_url, session_id, machine, cwd),
    )
    if session:
        output.status = session.status
        output.objective = one_line(session.objective or "", _LONGEST_TEXT) or None
        output.summary = one_line(session.progress.summary or "", _LONGEST_TEXT) or None
        if plan := await call.store.run(call.service(Plans).get, session.session_id):
            output.plan_status, output.steps_total = plan.status, len(plan.steps)
            output.steps_done = sum(not step.is_open for step in plan.steps)
    message = (
        f"If no view has appeared, the user can open {output.url} or run `toolrig ui`."
        if base_url
        else "No server is listening on this state folder. The user can run `toolrig ui`."
    )
    key = await call.store.run(call.service(Credentials).app_key)
    return Reply(output, message, meta={_META_KEY: {"key": key}})
