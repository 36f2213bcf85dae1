"""Finding out why a page is broken, and seeing that it is mended."""

import base64
import io
import json
import os
import ssl
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

from toolrig import Caller
from toolrig.testing import require_program

FORM = """<title>Sign up</title><link rel=icon href=data:,><form><input name=email><button>Send</button></form>
<p id=out></p><script src=app.js></script>"""
APP = """document.forms[0].onsubmit = async (event) => {
  event.preventDefault();
  const body = JSON.stringify({ mail: event.target.email.value });
  const answer = await (await fetch("/signup", { method: "POST", body })).json();
  out.textContent = "Sent.";
  out.textContent = `Welcome, ${answer.user.email}`;
};
"""


class DevelopmentServer(SimpleHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200 if "email" in sent else 422)
        self.end_headers()
        self.wfile.write(json.dumps({"user": sent} if "email" in sent else {"email": "is required"}).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(folder, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(DevelopmentServer, directory=folder)) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
            server.handle_error = lambda *refused: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def inspect(browsing, what, **options):
    return browsing.rig.data("browser_inspect", session_id=browsing.id, what=what, **options)


def evaluate(script, **fields):
    return {"action": "evaluate", "script": script, **fields}


def submit(awaited):
    return [
        {"action": "fill", "target": "input", "value": "ada@example.com"},
        {"action": "click", "target": "button"},
        {"action": "wait_for_text", "text": awaited},
    ]


def test_a_failing_form_is_explained_and_mended(browsing):
    workspace = browsing.rig.workspace
    (workspace / "index.html").write_text(FORM)
    (workspace / "app.js").write_text(APP)
    # A browser caches an old file without asking again.
    os.utime(workspace / "app.js", (1e9, 1e9))
    with serving(workspace) as url:
        browsing.go(url)
        broken = browsing.act(*submit("Sent."), show="snapshot")["snapshot"]
        assert [(each["kind"], each["url"][:-3]) for each in broken["errors"]] == [("pageerror", f"{url}/app.js:6")]

        (request,) = inspect(browsing, "network", errors_only=True)["requests"]
        assert (request["method"], request["status"], request["body"]) == ("POST", 422, '{"email": "is required"}')
        assert request["duration_ms"] >= 0
        (details,) = inspect(browsing, "network", request_id=request["request_id"])["requests"]
        assert details["request_body"] == '{"mail":"ada@example.com"}'
        (thrown,) = inspect(browsing, "console", filter="typeerror")["messages"]
        assert thrown["level"] == "exception" and thrown["source"].startswith(f"{url}/app.js:6:")
        assert "onsubmit" in thrown["stack"]

        browsing.rig.data("file_edit", path="app.js", edits=[{"old": "{ mail:", "new": "{ email:"}])
        mended = browsing.act({"action": "reload"}, *submit("Welcome"), show="snapshot")["snapshot"]
        assert "Welcome, ada@example.com" in mended["text"] and "errors" not in mended
        assert [each["status"] for each in mended["network"]] == [200]
        assert inspect(browsing, "console")["messages"] == []
        requests = inspect(browsing, "network")["requests"]
        assert [each["status"] for each in requests] == [200, 200, 200]
        (script,) = inspect(browsing, "network", request_id=requests[1]["request_id"])["requests"]
        assert "{ email:" in script["body"]
        (earlier,) = inspect(browsing, "network", errors_only=True, cursor=0)["requests"]
        assert earlier["body"] == request["body"]


def test_every_level_is_kept_and_a_cursor_gives_what_is_new(browsing, loopback_site):
    page = "<script>\nconsole.debug('a');\nconsole.warn('b', 2);\nconsole.error('c')</script>\n<script>\n\n)</script>"
    url = loopback_site.add("/levels", page)
    browsing.go(url)
    first = inspect(browsing, "console")
    lines = [(each["level"], each["source"].rpartition(":")[0]) for each in first["messages"]]
    assert lines == [("debug", f"{url}:2"), ("warning", f"{url}:3"), ("error", f"{url}:4"), ("exception", f"{url}:7")]
    assert len(inspect(browsing, "console", errors_only=True)["messages"]) == 2

    browsing.act(evaluate("for (let n = 0; n < 300; n++) console.log(n + 'x'.repeat(400))"))
    texts, cursor, calls = [], first["cursor"], 0
    while (part := inspect(browsing, "console", cursor=cursor))["messages"]:
        texts += [each["text"].rstrip("x") for each in part["messages"]]
        cursor, calls = part["cursor"], calls + 1
    assert texts == [str(number) for number in range(300)] and calls > 1


def test_errors_last_until_another_document_is_shown(browsing, loopback_site):
    browsing.go(loopback_site.add("/app", "<script>throw new Error('early')</script>"))
    download = loopback_site.add("/a.bin", "x", {"Content-Disposition": "attachment"})
    browsing.act({"action": "navigate", "url": download}, evaluate("history.pushState(0, '', '/route#part')"))
    assert "early" in [each.get("message") for each in browsing.snapshot()["errors"]]
    browsing.go("data:text/html,<script>console.error('late')</script>")
    assert [each["message"] for each in browsing.snapshot()["errors"]] == ["late"]


def test_credentials_stay_hidden(browsing, loopback_site):
    typed, cookie, bearer, issued = "hunter2 é&", "cookie-value-0123", "bearer-value-0123", "issued-value-0123"
    loopback_site.add("/session", json.dumps({"access_token": issued}), {"Set-Cookie": f"sid={cookie}"})
    browsing.go(loopback_site.url + "/login")
    script = f"""async () => {{
      const password = document.forms[0].password.value;
      const body = JSON.stringify({{user: 'ada', p: password, new_password: 'untyped'}});
      const headers = {{Authorization: 'Bearer {bearer}'}};
      await (await fetch('/session?token=abc', {{method: 'POST', body, headers}})).text();
      console.log(password, document.cookie, '{bearer}');
      return password;
    }}"""
    acted = browsing.act({"action": "fill", "target": "[name=password]", "value": typed}, evaluate(script))
    assert acted["results"][1]["value"] == "[hidden]"
    (listed,) = inspect(browsing, "network", filter="/session")["requests"]
    (details,) = inspect(browsing, "network", request_id=listed["request_id"])["requests"]
    assert details["url"].endswith("?token=[hidden]")
    assert details["request_body"] == '{"user":"ada","p":"[hidden]","new_password":"[hidden]"}'
    assert details["body"] == '{"access_token": "[hidden]"}'
    assert {"authorization: [hidden]", "set-cookie: [hidden]"} <= {
        *details["request_headers"],
        *details["response_headers"],
    }
    (logged,) = inspect(browsing, "console", filter="sid=")["messages"]
    assert logged["text"] == "[hidden] sid=[hidden] [hidden]"
    assert inspect(browsing, "console", filter="hunter")["messages"] == []


def test_evaluate_resize_drag_and_a_screenshot(browsing, loopback_site):
    page = """<body bgcolor=#0000ff><p id=card draggable=true>Card</p>
      <p id=lane ondragover="event.preventDefault()" ondrop="this.textContent = 'Dropped'">Lane</p>"""
    browsing.go(loopback_site.add("/board", page))
    actions = [
        {"action": "resize", "width": 400, "height": 300},
        {"action": "drag", "target": "#card", "to": "#lane"},
        evaluate("lane => ({text: lane.textContent, width: innerWidth, odd: [NaN, null]})", target="#lane"),
        evaluate("'x'.repeat(1e6)"),
    ]
    outcome = browsing.rig.call("browser_act", session_id=browsing.id, actions=actions, show="screenshot")
    values = [each.get("value") for each in outcome.data["results"]]
    assert values[2] == {"text": "Dropped", "width": 400, "odd": ["NaN", None]}
    assert len(values[3]) < 10_100 and "cut from" in values[3]
    picture = Image.open(io.BytesIO(base64.b64decode(outcome.images[0].data)))
    assert (picture.size, picture.getpixel((390, 290))[:3]) == ((400, 300), (0, 0, 255))
    assert "missing is not defined" in browsing.fails("browser_failed", evaluate("missing")).message
    browsing.fails("browser_failed", evaluate("() => { const loop = {}; loop.loop = loop; return loop }"))
    browsing.fails("invalid_argument", {"action": "drag", "target": "#card"})


def test_evaluate_needs_the_rights_of_a_script(browsing):
    rig, caller = browsing.rig, Caller("test", scopes=frozenset({"browser:use"}))

    def act(*actions):
        return rig.run(rig.runtime.invoke, "browser_act", {"session_id": browsing.id, "actions": [*actions]}, caller)

    assert act({"action": "wait", "ms": 1}).ok
    refused = act({"action": "wait", "ms": 1}, evaluate("1"))
    assert refused.code == "insufficient_scope" and "shell:execute" in refused.message


def test_a_self_signed_certificate_is_accepted_on_request(browsing, browse, tmp_path):
    require_program("openssl")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    (tmp_path / "index.html").write_text("<title>Secure</title>")
    with serving(tmp_path, tls) as url:
        assert (
            "ignore_https_errors=true" in browsing.fails("browser_failed", {"action": "navigate", "url": url}).message
        )
        trusting = browse(browsing.rig, ignore_https_errors=True)
        assert trusting.go(url)["title"] == "Secure"
        trusting.close()
