"""The tools of one agent, and its way into the pipeline."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from toolrig import Call, Caller, JsonObject, Runtime, ToolError
from toolrig.base.errors import did_you_mean
from toolrig.catalog.lean_list import lean_schema
from toolrig.catalog.packs import Tool
from toolrig.core.pipeline import record_unknown_tool
from toolrig_generated.models.agents import AgentMode
from toolrig_handlers.agents import limits
from toolrig_handlers.agents.conversation import Offer, Request, Response
from toolrig_handlers.agents.ledger import WorkRecord


class AgentTools:
    def __init__(
        self,
        runtime: Runtime,
        caller: Caller,
        mode: AgentMode,
        *,
        parent: Call | None = None,
        extra: Tool | None = None,
    ) -> None:
        """`extra` is offered whatever the limits say."""
        self.mode = mode
        self._runtime = runtime
        self._parent = parent
        self._extra = extra
        self._scopes = limits.scopes_of(mode, caller.scopes)
        # The pipeline checks these scopes for itself, in the calls that a tool makes to others too.
        scopes = self._scopes.union(extra.spec.policy.scopes if extra else ())
        reads_text = runtime.settings.results == "text"
        self._caller = replace(caller, scopes=scopes, foreground_only=True, reads_text=reads_text)
        self.ledger = WorkRecord(runtime, self._caller)
        schemas = {name: limits.offered_schema(one, mode, self._scopes) for name, one in runtime.catalog.listed.items()}
        if extra:
            schemas[extra.spec.name] = limits.schema_of(extra)
        if reads_text:
            schemas = {name: lean_schema(schema) for name, schema in schemas.items() if schema}
        self._tools = {name: runtime.catalog.tools[name] for name, schema in schemas.items() if schema}
        self.offers = [
            Offer(name, self._tools[name].spec.descriptor["description"], schema)
            for name, schema in schemas.items()
            if schema
        ]

    async def run(self, requests: Sequence[Request]) -> list[Response]:
        """Reads together; anything else in the order given."""
        if not all(map(self._only_reads, requests)):
            return [await self._run_one(request) for request in requests]
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self._run_one(request)) for request in requests]
        return [task.result() for task in tasks]

    def _only_reads(self, request: Request) -> bool:
        tool = self._tools.get(request.name)
        return tool is None or tool.spec.policy_for(request.arguments or {}).effect == "read"

    async def _run_one(self, request: Request) -> Response:
        try:
            tool, arguments = self._admit(request)
        except ToolError as error:
            return Response(request.id, f"Error ({error.code}): {error.message}", failed=True)
        entry = self.ledger.begin(tool.spec, arguments)
        result = await self._runtime.invoke(request.name, arguments, self._caller, parent=self._parent)
        self.ledger.end(entry, result)
        if self._caller.reads_text or tool.spec.result == "text":
            text = tool.spec.text_of(result, arguments).rstrip("\n") or "(empty)"
        else:
            text = result.encoded().decode()
        return Response(request.id, text, not result.ok, result.images)

    def _admit(self, request: Request) -> tuple[Tool, JsonObject]:
        tool = self._tools.get(request.name)
        if tool is None:
            record_unknown_tool(self._runtime, request.name, self._caller)
            hint = did_you_mean(request.name, self._tools, cutoff=0.8)
            raise ToolError("unknown_tool", f"You have no tool `{request.name[:100]}`.{hint}")
        if request.arguments is None:
            raise ToolError("invalid_argument", "The arguments are not a JSON object.")
        withheld = limits.withheld_parameters(tool)
        if used := sorted(name for name in withheld if request.arguments.get(name)):
            raise ToolError("mode_refused", f"A sub-agent cannot use `{used[0]}`. Leave it out.")
        arguments = {name: value for name, value in request.arguments.items() if name not in withheld}
        policy = tool.spec.policy_for(arguments)
        if tool is not self._extra and not limits.allows(tool, policy, self.mode, self._scopes):
            raise ToolError(
                "mode_refused", f"A sub-agent cannot call {request.name} with this `{tool.spec.policy_parameter}`."
            )
        return tool, arguments
