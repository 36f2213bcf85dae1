"""The part of the page that is sent whole when any of it changes."""

import platform

from toolrig import Call
from toolrig.catalog.specs import REMOTE_SCOPE
from toolrig.core.permissions.grants import Grants
from toolrig.engines.sessions.activity import Activity
from toolrig.engines.sessions.sessions import Session, Sessions
from toolrig.jail.workspace import printable
from toolrig.text.loggable import one_line
from toolrig_generated.models.live import LiveCall, LiveGrant, LiveMachine, LiveState, LiveTask
from toolrig_generated.models.sessions import Plan
from toolrig_handlers.live.address import LOCAL
from toolrig_handlers.live.inner import read_quietly
from toolrig_handlers.shared.plans import Plans
from toolrig_handlers.shared.todos import Todos

_LONGEST_LISTED_TEXT = 200


async def current_state(call: Call, session_id: str | None) -> LiveState:
    may_see_workers = call.caller.scopes is None or REMOTE_SCOPE in call.caller.scopes
    machines = [_this_machine(call)]
    if may_see_workers:
        machines += await workers(call)
    return await call.store.run(_stored_state, call, session_id, machines)


def _stored_state(call: Call, session_id: str | None, machines: list[LiveMachine]) -> LiveState:
    state = LiveState(todos=call.service(Todos).read(session_id), running=[], machines=machines)
    sessions = call.service(Sessions)
    if session_id is not None:
        state.task = LiveTask.model_validate(sessions.get(session_id), from_attributes=True)
        if plan := call.service(Plans).get(session_id):
            state.plan = Plan.model_validate(plan, from_attributes=True)
        running = call.service(Activity).in_flight(session_id)
        state.running = [LiveCall.model_validate(one, from_attributes=True) for one in running]
    # No tool lists them for an agent, so neither does this one.
    if call.caller.is_proven_person:
        state.sessions = [_listed(session) for session in sessions.all()]
        state.grants = [
            LiveGrant(id=grant.id, allows=grant.description, session_id=grant.logical_session_id, since=grant.given_at)
            for grant in call.service(Grants).all()
        ]
    return state


async def workers(call: Call) -> list[LiveMachine]:
    listed = await read_quietly(call, call.runtime.catalog.tools["remote_manage"], {"action": "list"})
    return [
        LiveMachine(
            name=machine["name"],
            online=machine["status"] == "online",
            workdir=machine["workdir"],
            platform=str(machine["info"].get("platform", "")),
            mode=str(machine["info"].get("mode", "")),
        )
        for machine in listed.data["machines"]
    ]


def _this_machine(call: Call) -> LiveMachine:
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    workdir = printable(str(call.workspace.root))
    return LiveMachine(name=LOCAL, online=True, workdir=workdir, platform=system, mode=call.mode)


def _listed(session: Session) -> LiveTask:
    return LiveTask(
        session_id=session.session_id,
        label=session.label,
        objective=session.objective and one_line(session.objective, _LONGEST_LISTED_TEXT),
        status=session.status,
        updated_at=session.updated_at,
    )
