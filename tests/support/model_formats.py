"""The providers' wire formats, as a strict server sees them. A request that breaks a rule fails an assertion."""

import base64
import json
import re

from jsonschema import Draft202012Validator

REASONING_DETAILS = [{"type": "reasoning.encrypted", "data": "sealed"}]


def check_tools(tools, schema_key):
    assert tools and len({tool["name"] for tool in tools}) == len(tools)
    for tool in tools:
        assert tool.keys() == {"name", "description", schema_key}
        assert re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["name"])
        assert tool[schema_key]["type"] == "object"
        assert not tool[schema_key].keys() & {"anyOf", "oneOf", "allOf"}
        assert set(tool[schema_key].get("required", ())) <= tool[schema_key]["properties"].keys()
    return {tool["name"]: tool[schema_key] for tool in tools}


def check_schemas(schemas):
    """Too slow for every request."""
    for schema in schemas.values():
        Draft202012Validator.check_schema(schema)


def is_text(value):
    return isinstance(value, str) and bool(value.strip())


class OpenAi:
    base, path = "/v1", "/v1/chat/completions"

    def key(self, headers):
        assert "x-api-key" not in headers
        scheme, _, key = headers.get("Authorization", "Bearer ").partition(" ")
        assert scheme == "Bearer"
        return key

    def read(self, body):
        """The tools' schemas by name, and the text of each tool result."""
        limits = body.keys() & {"max_tokens", "max_completion_tokens"}
        assert body.keys() == {"model", "messages", "tools", *limits}
        assert limits and all(body[limit] > 0 for limit in limits)
        assert all(tool.keys() == {"type", "function"} and tool["type"] == "function" for tool in body["tools"])
        assert [message["role"] for message in body["messages"][:2]] == ["system", "user"]
        assert body["messages"][-1]["role"] != "assistant"
        unanswered, results = [], []
        for message in body["messages"]:
            if message["role"] == "tool":
                assert message.keys() == {"role", "tool_call_id", "content"} and is_text(message["content"])
                assert message["tool_call_id"] == unanswered.pop(0)
                results.append(message["content"])
                continue
            assert not unanswered
            if "tool_calls" in message:
                assert message.keys() == {"role", "content", "tool_calls", "reasoning_details"}
                assert (message["role"], message["reasoning_details"]) == ("assistant", REASONING_DETAILS)
                assert message["tool_calls"]
                assert all(isinstance(call["function"]["arguments"], str) for call in message["tool_calls"])
                unanswered = [call["id"] for call in message["tool_calls"]]
            elif isinstance(message["content"], list):
                text, *images = message["content"]
                assert message["role"] == "user" and text["type"] == "text" and is_text(text["text"])
                for image in images:
                    assert image.keys() == {"type", "image_url"} and image["type"] == "image_url"
                    assert re.fullmatch(r"data:image/(png|jpeg|gif|webp);base64,[\w+/]+=*", image["image_url"]["url"])
                results[-1] += "<image>" * len(images)
            else:
                assert message.keys() == {"role", "content"} and is_text(message["content"])
        assert not unanswered
        return check_tools([tool["function"] for tool in body["tools"]], "parameters"), results

    def reply(self, text, calls, cut):
        message = {"role": "assistant", "content": text or None, "refusal": None, "annotations": []}
        if calls:
            message["reasoning_details"] = REASONING_DETAILS
            message["tool_calls"] = [
                {
                    "id": call_id,
                    "type": "function",
                    "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
                }
                for call_id, name, given in calls
            ]
        reason = "length" if cut else "tool_calls" if calls else "stop"
        return {
            "object": "chat.completion",
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100},
        }


class Responses(OpenAi):
    path = "/v1/responses"

    def read(self, body):
        assert body.keys() - {"include"} == {"model", "max_output_tokens", "instructions", "input", "tools", "store"}
        assert body["store"] is False and body["max_output_tokens"] > 0 and is_text(body["instructions"])
        unanswered, results, has_reasoned = [], [], False
        for item in body["input"]:
            match item.get("type"):
                case "reasoning":
                    has_reasoned = item["encrypted_content"] == "sealed"
                case "function_call":
                    assert has_reasoned
                    unanswered.append(item["call_id"])
                case "function_call_output":
                    assert item["call_id"] == unanswered.pop(0)
                    results.append(self._result(item["output"]))
                    has_reasoned = False
                case None:
                    assert item["role"] == "user" and is_text(item["content"]) and not unanswered
        assert not unanswered
        tools = [dict(tool) for tool in body["tools"]]
        assert all((tool.pop("type"), tool.pop("strict")) == ("function", False) for tool in tools)
        return check_tools(tools, "parameters"), results

    def _result(self, output):
        if is_text(output):
            return output
        text, *images = output
        assert text["type"] == "input_text"
        assert all(one["type"] == "input_image" and one["image_url"].startswith("data:image/") for one in images)
        return text["text"] + "<image>" * len(images)

    def reply(self, text, calls, cut):
        output = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}]
        if text:
            output.append({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
        for call_id, name, given in calls:
            arguments = given if isinstance(given, str) else json.dumps(given)
            output.append({"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments})
        return {
            "status": "incomplete" if cut else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
            "error": None,
            "output": output,
            "usage": {"input_tokens": 90, "output_tokens": 10},
        }


class Anthropic:
    base, path = "", "/v1/messages"

    def key(self, headers):
        assert headers["anthropic-version"] == "2023-06-01" and "Authorization" not in headers
        return headers.get("x-api-key", "")

    def read(self, body):
        assert body.keys() - {"cache_control"} == {"model", "max_tokens", "system", "messages", "tools"}
        assert body["max_tokens"] > 0 and is_text(body["system"])
        assert body["messages"][0]["role"] == body["messages"][-1]["role"] == "user"
        unanswered, results = [], []
        for message in body["messages"]:
            assert message.keys() == {"role", "content"} and message["role"] in ("user", "assistant")
            content = message["content"]
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            assert blocks and all(is_text(block["text"]) for block in blocks if block["type"] == "text")
            answers = [block for block in blocks if block["type"] == "tool_result"]
            assert blocks[: len(answers)] == answers and [block["tool_use_id"] for block in answers] == unanswered
            results += map(self._result, answers)
            unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
            if message["role"] == "assistant":
                assert blocks[0] == {"type": "thinking", "thinking": "Hm.", "signature": "signed"}
        return check_tools(body["tools"], "input_schema"), results

    def _result(self, block):
        assert block.keys() == {"type", "tool_use_id", "content", "is_error"}
        text, *images = block["content"]
        assert text.keys() == {"type", "text"} and is_text(text["text"])
        assert block["is_error"] == text["text"].startswith(("Error (", '{"ok":false'))
        for image in images:
            assert (image["type"], image["source"]["type"]) == ("image", "base64")
            assert image["source"]["media_type"] in ("image/png", "image/jpeg", "image/gif", "image/webp")
            assert base64.b64decode(image["source"]["data"], validate=True)
        return text["text"] + "<image>" * len(images)

    def reply(self, text, calls, cut):
        return {
            "type": "message",
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Hm.", "signature": "signed"},
                {"type": "text", "text": text},
                *({"type": "tool_use", "id": call_id, "name": name, "input": given} for call_id, name, given in calls),
            ],
            "stop_reason": "max_tokens" if cut else "tool_use" if calls else "end_turn",
            "usage": {"input_tokens": 60, "cache_read_input_tokens": 30, "output_tokens": 10},
        }


FORMATS = {"openai": OpenAi(), "openai_responses": Responses(), "anthropic": Anthropic()}
