import json

from toolrig import Call, JsonObject, Reply, ToolError
from toolrig.text.advice import Advice, in_other_words
from toolrig_generated.models.facades import McpCallInput
from toolrig_generated.models.gateway import McpToolCallInput, McpToolInspectInput
from toolrig_generated.stubs import gateway
from toolrig_handlers.facades.wording import lines


async def mcp_call(call: Call, args: McpCallInput) -> Reply[str]:
    tool = await _own_name(call, args.server, args.tool)
    name, listed_name = f"{args.server}:{tool}", f"{args.server}.{tool}"
    try:
        reply = await gateway.mcp_tool_call.reply(call, McpToolCallInput(name=name, arguments=args.args))
    except ToolError as error:
        # The message has only the start of the server's reason, and a facade's caller is shown no data.
        if "result" in error.data and not error.data.get("truncated"):
            reason = lines(_text_of(error.data["result"]), error.data.get("notice"))
            raise ToolError(error.code, f"{listed_name} failed: {reason}") from error
        raise ToolError(error.code, in_other_words(error.message, {Advice(name): listed_name})) from error
    return Reply(_text_of(reply.output.result), reply.message, reply.images)


async def _own_name(call: Call, server: str, tool: str) -> str:
    """`server.tool` means what mcp_list shows under that name, else a tool whose own name starts so."""
    short = tool.removeprefix(f"{server}.")
    if short in (tool, ""):
        return tool
    for name in (short, tool):
        if (await gateway.mcp_tool_inspect.send(call, McpToolInspectInput(name=f"{server}:{name}").model_dump())).ok:
            return name
    return short


def _text_of(result: JsonObject) -> str:
    text = lines(*map(_as_text, result["content"]))
    if not text and "structuredContent" in result:
        text = json.dumps(result["structuredContent"], ensure_ascii=False)
    return text or "(no content)"


def _as_text(block: JsonObject) -> str:
    text: str | None = block.get("resource", block).get("text")
    return json.dumps(block, ensure_ascii=False) if text is None else text
