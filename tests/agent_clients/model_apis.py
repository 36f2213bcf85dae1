"""The model APIs that the clients speak: reading what a request shows the model, and streaming a reply."""

import json
from dataclasses import dataclass, field

# In place of a tool's name: ask for the names of the tools, where a client does not send them unasked.
LIST_TOOLS = "list the tools"


@dataclass
class Shown:
    """A tool's result as the model gets it."""

    text: str
    images: int = 0


@dataclass
class Request:
    # The tools on offer, as they were sent, by name.
    tools: dict
    results: list = field(default_factory=list)


@dataclass
class ToolCall:
    id: str
    # toolrig's own name for the tool.
    tool: str
    arguments: dict


def _events(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _shown(content):
    if isinstance(content, str):
        return Shown(content)
    texts = [block["text"] for block in content if "text" in block]
    return Shown("\n".join(texts), sum("image" in block["type"] for block in content))


class Messages:
    """Anthropic's API, for Claude Code and OpenCode."""

    def __init__(self, prefix):
        self.prefix = prefix

    def read(self, body):
        tools = {one["name"]: one for one in body.get("tools", ())}
        ours = {name.removeprefix(self.prefix): one for name, one in tools.items() if name.startswith(self.prefix)}
        blocks = [
            one for message in body["messages"] if isinstance(message["content"], list) for one in message["content"]
        ]
        return Request(ours, [_shown(block["content"]) for block in blocks if block["type"] == "tool_result"])

    def reply(self, call):
        if call:
            block = {"type": "tool_use", "id": call.id, "name": self.prefix + call.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
        usage = {"input_tokens": 10, "output_tokens": 10}
        message = {
            "id": f"msg_{call.id if call else 'last'}",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
        }
        return _events(
            {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        )


class Gemini:
    prefix = "mcp_toolrig_"

    def read(self, body):
        declared = [one for tool in body.get("tools", ()) for one in tool.get("functionDeclarations", ())]
        ours = {one["name"].removeprefix(self.prefix): one for one in declared if one["name"].startswith(self.prefix)}
        results = []
        for part in (part for content in body["contents"] for part in content["parts"]):
            if answer := part.get("functionResponse"):
                text = answer["response"].get("output") or answer["response"].get("error") or ""
                results.append(Shown(text, len(answer.get("parts", ()))))
            elif "inlineData" in part:
                results[-1].images += 1
        return Request(ours, results)

    def reply(self, call):
        part = {"text": "Done."}
        if call:
            part = {"functionCall": {"id": call.id, "name": self.prefix + call.tool, "args": call.arguments}}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 10, "candidatesTokenCount": 10, "totalTokenCount": 20}
        return f"data: {json.dumps({'candidates': [candidate], 'usageMetadata': usage})}\n\n"


class Responses:
    """OpenAI's API, for Codex with function calls."""

    namespace = "mcp__toolrig"

    def read(self, body):
        spaces = [one for one in body.get("tools", ()) if one.get("name", "").rstrip("_") == self.namespace]
        tools = {one["name"]: one for space in spaces for one in space["tools"]}
        return Request(tools, self.results(body))

    def results(self, body):
        kinds = ("function_call_output", "custom_tool_call_output")
        return [_shown(item["output"]) for item in body["input"] if item.get("type") in kinds]

    def item(self, call):
        named = {"name": call.tool, "namespace": self.namespace}
        return {"type": "function_call", "call_id": call.id, **named, "arguments": json.dumps(call.arguments)}

    def reply(self, call):
        done = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        usage = {"input_tokens": 10, "output_tokens": 10, "total_tokens": 20}
        return _events(
            {"type": "response.created", "response": {"id": "resp"}},
            {"type": "response.output_item.done", "item": self.item(call) if call else done},
            {"type": "response.completed", "response": {"id": "resp", "usage": usage}},
        )


class CodeMode(Responses):
    """Codex's default: the model writes JavaScript that calls tools, and sees what it prints."""

    # The whole result is printed, which is the dearest thing that a model can do. Images have to be passed on.
    PRINT = """\
const images = result.content.filter((block) => block.type === "image");
images.forEach((block) => image(block));
text({...result, content: result.content.filter((block) => block.type !== "image")});"""

    def read(self, body):
        return Request({}, self.results(body))

    def item(self, call):
        if call.tool == LIST_TOOLS:
            script = f"text(ALL_TOOLS.map((one) => one.name).filter((name) => name.startsWith('{self.namespace}__')))"
        else:
            script = (
                f"const result = await tools.{self.namespace}__{call.tool}({json.dumps(call.arguments)});\n{self.PRINT}"
            )
        waiting = '// @exec: {"yield_time_ms": 300000}\n'
        return {"type": "custom_tool_call", "call_id": call.id, "name": "exec", "input": waiting + script}
