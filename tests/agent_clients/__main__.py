"""`make clients`: run real agent clients against a scripted model, and check what that model is shown.

Name clients to run only those. Each runs in a network namespace that has loopback alone.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.agent_clients import script
from tests.agent_clients.clients import CLIENTS, Place
from tests.agent_clients.model_apis import CodeMode, ToolCall

INSIDE = "--inside"
PATIENCE_S = 600


class Model:
    def __init__(self, client, workspace):
        self.client, self.workspace = client, workspace
        self.figures = {}
        self.fault = "the client never offered toolrig's tools"
        self.steps = None
        self.calls = []
        self.is_over = False

    def next_call(self, request):
        """None ends the turn. So does a request without our tools, such as one for a title."""
        if self.is_over or not (request.tools or isinstance(self.client.api, CodeMode)):
            return None
        if len(request.results) < len(self.calls):
            return self.calls[len(request.results)]
        try:
            if self.steps is None:
                self.steps = script.play(self.client, self.workspace, request, self.figures)
            tool, arguments = self.steps.send(request.results[-1] if self.calls else None)
        except StopIteration:
            self.is_over, self.fault = True, None
            return None
        except Exception:
            self.is_over, self.fault = True, traceback.format_exc(limit=-1)
            return None
        self.fault = f"the client did not come back from {tool}"
        self.calls.append(ToolCall(f"call_{len(self.calls)}", tool, arguments))
        return self.calls[-1]


def serve(model):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "count" in self.path.lower():
                return self.answer("application/json", json.dumps({"input_tokens": 10, "totalTokens": 10}))
            api = model.client.api
            return self.answer("text/event-stream", api.reply(model.next_call(api.read(body))))

        def answer(self, kind, text):
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def run_inside(name, folder):
    interfaces = [interface for _, interface in socket.if_nameindex()]
    assert interfaces == ["lo"], f"this is no namespace with loopback alone: {interfaces}"
    subprocess.run([shutil.which("ip") or "/usr/sbin/ip", "link", "set", "lo", "up"], check=True)
    workspace, home = folder / "project", folder / "home"
    workspace.mkdir()
    home.mkdir()
    script.prepare(workspace)
    model = Model(CLIENTS[name], workspace)
    path = os.pathsep.join([str(Path(shutil.which("node")).parent), "/usr/bin", "/bin"])
    place = Place(workspace, home, serve(model), {"HOME": str(home), "PATH": path})
    command = model.client.set_up(place)
    with (folder / "log").open("w") as log:
        options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "start_new_session": True}
        process = subprocess.Popen(command, cwd=workspace, env=place.environment, **options)
        with suppress(subprocess.TimeoutExpired):
            process.wait(PATIENCE_S)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    if model.fault:
        print(f"{name}: FAILED: {model.fault}\nThe end of its output:\n{(folder / 'log').read_text()[-1500:]}")
        return 1
    print(f"{name}: passed. {json.dumps(model.figures)}")
    return 0


def main(names):
    if names[:1] == [INSIDE]:
        with tempfile.TemporaryDirectory(prefix="toolrig-clients-", ignore_cleanup_errors=True) as folder:
            return run_inside(names[1], Path(folder))
    if unknown := set(names) - set(CLIENTS):
        sys.exit(f"Unknown clients: {', '.join(sorted(unknown))}. Known: {', '.join(CLIENTS)}.")
    # Together, as each spends most of its time waiting for the silent command.
    isolated = ["unshare", "--net", "--map-root-user", sys.executable, "-m", __package__, INSIDE]
    runs = [subprocess.Popen([*isolated, name]) for name in names or CLIENTS]
    codes = [run.wait() for run in runs]
    return int(any(codes))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
