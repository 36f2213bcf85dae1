from toolrig.core.call import Caller

MINUTE = 60
DAY = 24 * 60 * MINUTE
PERSON = Caller("viewer", actor="person")
# In pieces, so that no scanner takes this file for a leak.
TOKEN = "ghp" + "_" + "a1B2c3D4e5F6" * 3


def start(rig, **fields):
    return rig.data("session_manage", action="start", **fields)["session_id"]


def session(rig, session_id, action="get", **fields):
    return rig.data("session_manage", action=action, session_id=session_id, **fields)


def plan(rig, session_id, action="get", **fields):
    return rig.data("plan_manage", action=action, session_id=session_id, **fields)["plan"]


def start_with_plan(rig, steps=("one", "two")):
    session_id = start(rig)
    plan(rig, session_id, "start", objective="ship", steps=[{"text": text} for text in steps])
    return session_id


def engine(rig, service, method, *args, **kwargs):
    """Call a service's method on the server's own event loop."""

    async def call():
        return getattr(rig.runtime.services.get(service), method)(*args, **kwargs)

    return rig.run(call)
