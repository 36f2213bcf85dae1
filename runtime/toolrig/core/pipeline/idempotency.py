"""A call with an `idempotency_key` runs at most once, whichever server on the state folder gets it."""

import asyncio
import base64
import hashlib
import json
import logging
import sqlite3

from toolrig.base.errors import ToolError
from toolrig.base.results import Image, Result
from toolrig.core.call import Call
from toolrig.core.instances import Instance
from toolrig.core.pipeline.failures import report_failures
from toolrig.core.pipeline.stage import Next
from toolrig.state.store import Tables

logger = logging.getLogger(__name__)

# `owner` is the server that is running the call. With neither a live owner nor a result, the call was cut short.
_TABLES = Tables(
    "idempotency",
    [
        """
        CREATE TABLE idempotency (
            key TEXT PRIMARY KEY, tool TEXT NOT NULL, request TEXT NOT NULL, claimed_at REAL NOT NULL,
            owner TEXT, result TEXT
        );
        CREATE INDEX idempotency_by_age ON idempotency (claimed_at)
        """
    ],
)
# These say that nothing began and that a later try may fare better, so they do not use up the key.
_NOT_BEGUN = frozenset({"unknown_machine", "machine_offline", "schema_mismatch", "limit_reached", "unavailable"})
# A worker gives these from its own pipeline, before the handler. From a handler, they may come after a change.
_TURNED_AWAY = frozenset({"mode_refused", "declined", "nobody_to_ask", "cancelled"})
_POLL_S = 0.05


async def run_once(call: Call, proceed: Next) -> Result:
    key = call.mixin("idempotency_key")
    if not key:
        return await proceed(call)
    request = _digest(call)
    while earlier := await call.store.run(_claim, call, key, request):
        if earlier["request"] != request:
            raise ToolError(
                "idempotency_conflict",
                f"This idempotency_key was used for another request, to {earlier['tool']}. Use a new key.",
            )
        if earlier["result"] is not None:
            return _restore(call, earlier["result"])
        if earlier["owner"] is None:
            raise ToolError(
                "outcome_unknown",
                f"The first {call.name} call with this idempotency_key was cancelled, or its server died. "
                "Check whether it took effect; to run it again, use a new key.",
            )
        if call.service(Instance).is_alive(earlier["owner"]):
            await asyncio.sleep(_POLL_S)
        else:
            # It may have finished just before it died, so look once more.
            disown = "UPDATE idempotency SET owner = NULL WHERE key = ? AND owner = ?"
            await call.store.run(call.store.rows, _TABLES, disown, (key, earlier["owner"]))
    return await _run_claimed(call, proceed, key)


async def is_repeat(call: Call) -> bool:
    """Whether the same request has finished under this call's key, so that the call will only get its result."""
    key = call.mixin("idempotency_key")
    if not key:
        return False
    query = "SELECT 1 FROM idempotency WHERE key = ? AND request = ? AND result IS NOT NULL AND claimed_at >= ?"
    # The key must still be known when the person's answer comes.
    oldest = call.runtime.clock() - call.settings.idempotency_ttl_s + call.settings.ask_timeout_s
    return bool(await call.store.run(call.store.rows, _TABLES, query, (key, _digest(call), oldest)))


def _claim(call: Call, key: str, request: str) -> sqlite3.Row | None:
    """Take the key for this call, or return the record of the call that has it."""
    now = call.runtime.clock()
    owner = call.service(Instance).id
    with call.store.transaction(_TABLES) as database:
        database.execute("DELETE FROM idempotency WHERE claimed_at < ?", (now - call.settings.idempotency_ttl_s,))
        earlier: sqlite3.Row | None = database.execute("SELECT * FROM idempotency WHERE key = ?", (key,)).fetchone()
        if earlier is None:
            database.execute(
                "INSERT INTO idempotency VALUES (?, ?, ?, ?, ?, NULL)", (key, call.name, request, now, owner)
            )
        return earlier


async def _run_claimed(call: Call, proceed: Next, key: str) -> Result:
    try:
        result = await report_failures(call, proceed)
    except asyncio.CancelledError:
        await _settle(call, "UPDATE idempotency SET owner = NULL WHERE key = ?", key)
        raise
    if result.code in _NOT_BEGUN or (result.code in _TURNED_AWAY and not call.begun):
        await _settle(call, "DELETE FROM idempotency WHERE key = ?", key)
    else:
        await _settle(
            call, "UPDATE idempotency SET owner = NULL, result = ? WHERE key = ?", _serialise(call, result), key
        )
    return result


async def _settle(call: Call, sql: str, *parameters: str) -> None:
    # The call has run, so its caller must get the result even if the disk has no room to keep it.
    try:
        await call.store.run(call.store.rows, _TABLES, sql, parameters)
    except ToolError as error:
        logger.error("The outcome of call %s cannot be kept for its idempotency key: %s", call.id, error)


def _digest(call: Call) -> str:
    """What is done and where. The purpose and the Logical Session do not count."""
    # Defaults are left out, so that a stored digest still matches once a release has added a parameter.
    shapes = call.spec.input_schema["properties"]
    own = {name: value for name, value in call.own_arguments.items() if value != shapes.get(name, {}).get("default")}
    # One person's key never fetches another's result.
    who = [call.caller.subject] if call.caller.subject else []
    return hashlib.sha256(json.dumps([call.name, call.machine, own, *who], sort_keys=True).encode()).hexdigest()


def _serialise(call: Call, result: Result) -> str:
    images = [(base64.b64encode(image.data).decode(), image.mime_type) for image in result.images]
    return json.dumps({**result.envelope(), "images": images, "meta": result.meta, "limit": call.result_limit})


def _restore(call: Call, text: str) -> Result:
    kept = json.loads(text)
    call.result_limit = kept["limit"]
    images = [Image(base64.b64decode(data), mime_type) for data, mime_type in kept["images"]]
    return Result(kept["ok"], kept["message"], kept["data"], images, kept["meta"])
