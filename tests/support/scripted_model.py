"""A model endpoint on loopback that plays a script."""

import itertools
import json
import threading
import traceback
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.model_formats import FORMATS

KEY = "made-up-key-for-a-scripted-model"


@dataclass
class Says:
    text: str = ""
    calls: tuple = ()
    cut: bool = False


@dataclass
class Raw:
    """An HTTP response as it is. With no status, the connection is dropped."""

    status: int | None
    body: object = ""
    headers: dict = field(default_factory=lambda: {"Retry-After": "0.001"})


@dataclass
class Seen:
    body: dict
    key: str
    tools: dict
    results: list
    headers: dict


def calls(*pairs):
    """A turn that asks for these (tool, arguments)."""
    return Says(calls=pairs)


class ScriptedModel:
    def __init__(self, provider):
        self.provider = provider
        self.format = FORMATS[provider]
        self.seen = []
        self.faults = []
        self.release = threading.Event()
        self._turns = []
        self._ids = itertools.count(1)

    def plays(self, *turns):
        """Each turn is an answer in words, a `Says`, a `Raw`, or a function from the `Seen` request to one of those."""
        self._turns += turns

    def held(self, seen):
        """A turn that waits for `release`."""
        self.release.wait(120)
        return "Released."

    @property
    def results(self):
        return self.seen[-1].results

    def answer(self, path, headers, content):
        assert (path, headers["Content-Type"]) == (self.format.path, "application/json")
        body = json.loads(content)
        assert body["model"] == "scripted"
        seen = Seen(body, self.format.key(headers), *self.format.read(body), dict(headers))
        turn = self._turns.pop(0)
        self.seen.append(seen)
        turn = turn(seen) if callable(turn) else turn
        turn = Says(turn) if isinstance(turn, str) else turn
        if isinstance(turn, Raw):
            return turn
        numbered = [(f"call_{next(self._ids)}", *call) for call in turn.calls]
        return Raw(200, self.format.reply(turn.text, numbered, turn.cut))


@contextmanager
def scripted_model(provider, monkeypatch):
    model = ScriptedModel(provider)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            try:
                raw = model.answer(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"])))
            except Exception:
                model.faults.append(traceback.format_exc())
                raw = Raw(400, model.faults[-1])
            if raw.status:
                content = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
                with suppress(ConnectionError):
                    self.send_response(raw.status)
                    for name, value in {**raw.headers, "Content-Length": len(content)}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(content)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
            monkeypatch.delenv(variable, raising=False)
        for variable in ("NO_PROXY", "no_proxy"):
            monkeypatch.setenv(variable, "127.0.0.1")
        monkeypatch.setenv("TOOLRIG_AGENT_PROVIDER", provider)
        monkeypatch.setenv("TOOLRIG_AGENT_MODEL", "scripted")
        monkeypatch.setenv("TOOLRIG_AGENT_API_KEY", KEY)
        monkeypatch.setenv("TOOLRIG_AGENT_BASE_URL", f"http://127.0.0.1:{server.server_port}{model.format.base}")
        try:
            yield model
        finally:
            model.release.set()
            server.shutdown()
    assert not model.faults, model.faults[0]
