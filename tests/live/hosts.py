"""The two ways to get the page into Chromium."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.node import NODE_MODULES, node_command

# What the MCP Apps specification has a host apply to an app that names no domains. The frame inherits it.
POLICY = "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"


def log_in(page, url, secret):
    page.goto(url)
    page.get_by_label("Owner's secret").fill(secret)
    page.keyboard.press("Enter")
    page.get_by_role("tablist").wait_for()
    return page


def show(view, tab):
    view.get_by_role("tab", name=tab).click()
    return view.locator(f"#panel-{tab}")


def agree(view, verb="Restore"):
    """Say yes in the dialog that asks first."""
    view.get_by_role("dialog").get_by_role("button", name=verb, exact=True).click()


class AppHost:
    """Relays an app's calls to an MCP session, and keeps its `calls` and `messages`."""

    def __init__(self, session):
        self.session = session
        self.url = None
        self.calls = []
        self.messages = []
        self.refuses_messages = False

    def open(self, page, session_id, *, theme="light", takes_messages=True, keeps_meta=True, **arguments):
        """Call workspace_open as a model would, show its app, and give the app's frame."""
        session, arguments = self.session, {"session_id": session_id, **arguments}
        tool = next(one for one in session.run(session.client.list_tools).tools if one.name == "workspace_open")
        html = session.run(session.client.read_resource, tool.meta["ui"]["resourceUri"]).contents[0].text
        result = _wire(session.call("workspace_open", **arguments).raw)
        if not keeps_meta:
            del result["_meta"]
        page.goto(self.url)
        given = {"html": html, "input": arguments, "result": result, "theme": theme, "takesMessages": takes_messages}
        page.evaluate("given => embed(given)", given)
        return page.frame_locator("iframe")

    def answer(self, path, body):
        if path == "/message":
            self.messages.append(body)
            return {"isError": self.refuses_messages}
        self.calls.append(body)
        return _wire(self.session.call(body["name"], **body["arguments"]).raw)


@contextmanager
def app_host(session):
    host, script = AppHost(session), _bundle()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = b'<!doctype html><body><script src="/host.js"></script>'
            self.reply(*((script, "text/javascript") if self.path == "/host.js" else (page, "text/html")))

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.reply(json.dumps(host.answer(self.path, body)).encode(), "application/json")

        def reply(self, body, kind):
            with suppress(ConnectionError):
                self.send_response(200)
                self.send_header("Content-Type", f"{kind}; charset=utf-8")
                self.send_header("Content-Security-Policy", f"{POLICY}; connect-src 'self'")
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        host.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield host
        finally:
            server.shutdown()


def _wire(result):
    return result.model_dump(mode="json", by_alias=True, exclude_none=True)


@cache
def _bundle():
    command = [*node_command("esbuild"), str(Path(__file__).with_name("host.js")), "--bundle", "--log-level=error"]
    return subprocess.check_output(command, env={**os.environ, "NODE_PATH": str(NODE_MODULES)})
