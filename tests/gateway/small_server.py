"""A downstream server of the handshake era that can also do what good ones do not. `--awkward` lists those tools."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

NUMBERS = {"type": "object", "properties": {"a": {"type": "number"}, "b": {"type": "number"}}, "required": ["a", "b"]}
TOOLS = [{"name": "add", "description": "Add two numbers.", "inputSchema": NUMBERS}]
if "--awkward" in sys.argv:
    TOOLS += [{"name": name, "inputSchema": {"type": "object"}} for name in ("count", "hang", "die", "pid")]
    TOOLS += [{"name": "weather", "description": "查询天气预报", "inputSchema": {"type": "object"}}]
    print("a banner that is not JSON", flush=True)
if "--prefixed" in sys.argv:
    TOOLS += [{"name": name, "inputSchema": {"type": "object"}} for name in ("demo.add", "demo.only")]
if "--malformed" in sys.argv:
    TOOLS[:0] = [{"name": "odd", "inputSchema": {"type": "string"}}, {"name": "bare"}, {"description": "?"}, None]
calls = 0


def hang():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"], start_new_session=True)
    Path("pids.partial").write_text(f"{os.getpid()} {child.pid}")
    Path("pids.partial").rename("pids")
    time.sleep(300)


def call_tool(name, arguments):
    global calls
    calls += 1
    if name == "hang":
        hang()
    if name == "raw":
        return json.loads(arguments["result"])
    if name == "long":
        return {"content": [{"type": "text", "text": "x" * arguments["size"]}]}
    if name.startswith("demo."):
        return {"content": [{"type": "text", "text": name}]}
    if name == "die":
        sys.exit(f"giving up on {os.environ.get('API_KEY')}")
    answer = {"add": lambda: arguments["a"] + arguments["b"], "count": lambda: calls, "pid": os.getpid}[name]()
    return {"content": [{"type": "text", "text": str(answer)}]}


def answer(method, params):
    match method:
        case "initialize":
            offers = {"tools": {}, "resources": {}, "prompts": {}}
            return {
                "protocolVersion": "2025-06-18",
                "capabilities": offers,
                "serverInfo": {"name": "s", "version": "1"},
            }
        case "tools/list":
            page = int(params.get("cursor", 0))
            following = 0 if "--endless" in sys.argv else page + 1
            return {"tools": [TOOLS[page]], **({"nextCursor": str(following)} if following < len(TOOLS) else {})}
        case "tools/call":
            return call_tool(params["name"], params.get("arguments"))
        case "resources/list":
            return {"resources": [{"uri": "demo://motto", "name": "motto"}]}
        case "resources/read":
            return {"contents": [{"uri": params["uri"], "text": {"demo://motto": "Measure twice."}[params["uri"]]}]}
        case "prompts/list":
            return {"prompts": [{"name": "greet", "arguments": [{"name": "who"}]}]}
        case "prompts/get":
            text = f"Greet {params['arguments']['who']}."
            return {"messages": [{"role": "user", "content": {"type": "text", "text": text}}]}
    raise KeyError(method)


def reply_to(request):
    try:
        reply = {"result": answer(request["method"], request.get("params") or {})}
    except KeyError as missing:
        reply = {"error": {"code": -32601, "message": f"no {missing}"}}
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply})


if __name__ == "__main__":
    for line in sys.stdin:
        if "id" in (request := json.loads(line)):
            print(reply_to(request), flush=True)
    if "--saves" in sys.argv and calls:
        Path("saved").write_text(str(calls))
    if "--lingers" in sys.argv and calls:
        hang()
