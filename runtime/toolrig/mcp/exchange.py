"""One tool call over MCP, which takes several requests when it asks a question in the 2026-07-28 protocol.

There the call's task stays suspended on the server while the client asks. So no handler restarts, the call is
audited once, and an approval can release nothing but the one call that asked for it.
"""

import asyncio
import json
import secrets
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.request_state import authenticated_principal

from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.core.asking import Answer, Question, nobody_to_ask
from toolrig.core.call import Call, Caller
from toolrig.core.runtime import Runtime
from toolrig.mcp import elicitation, inputs

_MOST_SUSPENDED = 256


class _Asked:
    def __init__(self, requests: types.InputRequests) -> None:
        self.open = requests
        self.responses: types.InputResponses = {}
        self.answered: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def take(self, responses: types.InputResponses) -> None:
        self.responses |= inputs.answering(self.open, responses)
        self.open = {key: request for key, request in self.open.items() if key not in self.responses}
        if not self.open:
            self.answered.set_result(None)


class Exchange:
    def __init__(
        self,
        runtime: Runtime,
        suspended: "SuspendedCalls",
        context: ServerRequestContext[Any, Any],
        params: types.CallToolRequestParams,
        caller: Caller,
    ) -> None:
        self._runtime = runtime
        self._suspended = suspended
        self._params = params
        self._caller = caller
        # None while the call is suspended: there is no request then to report progress on.
        self._context: ServerRequestContext[Any, Any] | None = context
        self._latest = context
        # Answers that the client sent ahead, with its first request.
        self._offered = dict(params.input_responses or {})
        self._steps = 0
        self._one_question = asyncio.Lock()
        self._asked: _Asked | None = None
        self._news = asyncio.Event()
        self._task: asyncio.Task[Result] | None = None

    async def run(self) -> Result:
        """The whole call in the request's own task, which must not end with a question or be cancelled twice."""
        context, caller = self._latest, self._caller
        connected = replace(
            caller,
            asker=self._ask if elicitation.can_elicit(context) else caller.asker,
            on_progress=self._report if (context.meta or {}).get("progress_token") is not None else None,
            mcp_request=context,
            client_asker=self._ask_client,
            # Where a question is a reply, the call goes on after its first request has ended.
            gone=None if elicitation.asks_by_reply(context) else caller.gone,
        )
        return await self._runtime.invoke(self._params.name, self._params.arguments or {}, connected)

    async def next_reply(self) -> Result | types.InputRequiredResult:
        """The call's result, or its next question."""
        if self._task is None:
            # The SDK cancels every later await too. In a task of its own, a handler is cancelled once and can clean up.
            self._task = self._runtime.spawn(self.run())
            self._task.add_done_callback(lambda _: self._news.set())
        try:
            while not self._task.done():
                if self._asked and not self._asked.answered.done():
                    return self._suspend(self._asked)
                self._news.clear()
                await self._news.wait()
        except asyncio.CancelledError:
            self._task.cancel()
            with anyio.CancelScope(shield=True):
                await asyncio.wait([self._task])
            raise
        result: Result = self._task.result()
        if elicitation.asks_by_reply(self._latest):
            inputs.refuse_if_unsupported(result)
        return result

    def resume(self, context: ServerRequestContext[Any, Any], responses: types.InputResponses) -> None:
        """Whatever has no answer among `responses` stays open, and is put again."""
        self._context = self._latest = context
        if self._asked and not self._asked.answered.done():
            self._asked.take(responses)

    def _suspend(self, asked: _Asked) -> types.InputRequiredResult:
        assert self._context is not None
        ticket = self._suspended.hold(self, _fingerprint(self._context, self._params, self._caller), asked.answered)
        self._context = None
        return types.InputRequiredResult(input_requests=asked.open, request_state=ticket)

    async def _ask(self, call: Call, question: Question) -> Answer:
        # An answer that came unasked counts for nothing here: the person has not seen the question.
        responses = await self._put(call, {question.kind: elicitation.to_request(question)}, {})
        return elicitation.to_answer(question, responses[question.kind])

    async def _ask_client(self, call: Call, asked: Mapping[str, JsonObject]) -> dict[str, JsonObject]:
        requests = inputs.parse(asked)
        inputs.require_support(self._latest, call, requests)
        offered = {key: self._offered.pop(key) for key in requests if key in self._offered}
        responses = await self._put(call, requests, offered)
        return {
            key: found.model_dump(mode="json", by_alias=True, exclude_none=True) for key, found in responses.items()
        }

    async def _put(
        self, call: Call, requests: types.InputRequests, offered: types.InputResponses
    ) -> types.InputResponses:
        if not elicitation.asks_by_reply(self._latest):
            return {key: await inputs.by_request(self._latest, call, request) for key, request in requests.items()}
        async with self._one_question:
            if len(self._suspended) >= _MOST_SUSPENDED:
                raise nobody_to_ask(call, f"{_MOST_SUSPENDED} other calls are waiting for one. Answer those first")
            self._asked = asked = _Asked(requests)
            asked.take(offered)
            self._news.set()
            await asked.answered
        _move_to_request(call, self._context)
        return asked.responses

    async def _report(self, message: str) -> None:
        if self._context:
            self._steps += 1
            await self._context.session.report_progress(self._steps, None, message)


class SuspendedCalls:
    """Calls that wait for an answer, each under a random ticket that works once, for that client and request."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[Exchange, str]] = {}

    def __len__(self) -> int:
        return len(self._held)

    def hold(self, exchange: Exchange, fingerprint: str, answered: asyncio.Future[None]) -> str:
        ticket = secrets.token_urlsafe(32)
        self._held[ticket] = exchange, fingerprint
        # A question that times out is cancelled, and its ticket goes with it.
        answered.add_done_callback(lambda _: self._held.pop(ticket, None))
        return ticket

    def resume(
        self, context: ServerRequestContext[Any, Any], params: types.CallToolRequestParams, caller: Caller
    ) -> Exchange:
        ticket = params.request_state or ""
        exchange, fingerprint = self._held.get(ticket, (None, None))
        if exchange is None or fingerprint != _fingerprint(context, params, caller):
            raise MCPError(
                code=types.INVALID_PARAMS,
                message="This requestState has expired, was used already, or belongs to another call. "
                "Nothing was run for this request.",
                data={"reason": "invalid_request_state"},
            )
        del self._held[ticket]
        exchange.resume(context, params.input_responses or {})
        return exchange


def _fingerprint(context: ServerRequestContext[Any, Any], params: types.CallToolRequestParams, caller: Caller) -> str:
    scopes = None if caller.scopes is None else sorted(caller.scopes)
    who = [authenticated_principal(context), caller.client, caller.actor, scopes]
    return json.dumps([who, params.name, params.arguments or {}], sort_keys=True)


def _move_to_request(call: Call | None, context: ServerRequestContext[Any, Any] | None) -> None:
    """The request that began the call has had its reply, so handlers must use the one that brought the answer."""
    while call is not None:
        call.caller = replace(call.caller, mcp_request=context)
        call = call.parent
