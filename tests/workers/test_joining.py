import json
import os
import socket
import ssl
import stat
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from tests.support.workers import Cable
from toolrig.base.errors import ToolrigError
from toolrig.remote.worker.enrolment import controller_url
from toolrig.testing import require_program

# Only the test's own proxy knows this name, and it leads to the controller on loopback.
NAME = "box.example.test"


class Proxy(Cable):
    """An HTTP proxy that sends every request to the controller, and ends TLS for it when it has a certificate."""

    tls = None

    def __init__(self, port):
        super().__init__(port)
        self.tunnels = []

    def admit(self, near):
        if near.recv(7, socket.MSG_PEEK) != b"CONNECT":
            return near
        self.tunnels.append(near.recv(4096).split()[1].decode())
        near.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        return Decrypted(self.tls, near) if self.tls else near


class Decrypted:
    """The plain side of a TLS connection. Unlike an SSLSocket, one thread may read it while another writes."""

    def __init__(self, context, connection):
        self._connection, self._lock = connection, threading.Lock()
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side=True)
        self.setsockopt, self.shutdown = connection.setsockopt, connection.shutdown

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        pass

    def recv(self, size):
        while True:
            with self._lock:
                with suppress(ssl.SSLWantReadError):
                    return self._tls.read(size)
                self._connection.sendall(self._outgoing.read())
            if not (data := self._connection.recv(size)):
                return b""
            with self._lock:
                self._incoming.write(data)

    def sendall(self, data):
        with self._lock:
            self._tls.write(data)
            self._connection.sendall(self._outgoing.read())


def through(proxy):
    variables = {"http_proxy": proxy.url, "https_proxy": proxy.url, "no_proxy": ""}
    return variables | {name.upper(): value for name, value in variables.items()}


def test_the_invites_workdir_is_made_and_run_needs_no_flags(controller, make_worker, tmp_path):
    workdir = tmp_path / "new" / "it's a 100% café"
    invite = controller.data("remote_manage", action="invite", workdir=str(workdir))
    worker = make_worker(env={"TOOLRIG_STATE_DIR": ""})
    worker.start("join", invite["join_url"] + "/mcp", "--code", invite["code"], "--mode", "plan").connected()
    assert "is running on" in make_worker(env=worker.env).start("run").ended()
    worker.stop()
    worker.env["TOOLRIG_MODE"] = "auto"
    worker.start("run").connected()
    (row,) = controller.data("remote_manage", action="list")["machines"]
    there = controller.data("environment_get", machine=row["name"])
    assert (there["workspace"], there["mode"]) == (str(workdir), "plan")
    (identity,) = (tmp_path / "user-state").rglob("worker.json")
    assert stat.S_IMODE(identity.stat().st_mode) == 0o600


def test_a_join_that_cannot_work_says_why_and_leaves_the_invite_good(controller, make_worker, make_cable, server):
    invite = controller.data("remote_manage", action="invite")
    url, code, worker = invite["join_url"], invite["code"], make_worker()
    unplugged = make_cable(server)
    unplugged.plugged = False
    for arguments, cause in [
        ([url, "--code", "invite_wrong"], "wrong, used up or expired"),
        ([url, "--code", "two\nlines"], "not an invite code"),
        ([url + "/elsewhere", "--code", code], "Is it a toolrig controller?"),
        ([unplugged.url, "--code", code], "Cannot reach"),
        ([url, "--code", code, "--workspace", "missing"], "is not a folder"),
    ]:
        output = worker.start("join", *arguments, "--state-dir", worker.state_dir).ended()
        assert cause in output
        assert "Traceback" not in output
    assert "No worker has joined" in worker.start("run", "--state-dir", worker.state_dir).ended()
    worker.join(url, code)


def test_a_damaged_identity_is_named(make_worker):
    worker = make_worker()
    worker.state_dir.mkdir()
    (worker.state_dir / "worker.json").write_text(json.dumps({"token": "worker_secret"}))
    output = worker.start("run", "--state-dir", worker.state_dir).ended()
    assert "worker.json: it is damaged" in output
    assert "worker_secret" not in output


@pytest.mark.parametrize("text", ["", "box", "ftp://localhost", "http://", "http://localhost:port", "http://[::1"])
def test_what_is_no_url_is_refused(text):
    with pytest.raises(ToolrigError, match="not an http or https URL"):
        controller_url(text, allow_http=True)


def test_plain_http_beyond_loopback_needs_the_flag(patient, make_http, make_cable, make_worker):
    server = make_http(public_url=f"http://{NAME}")
    controller, proxy = server.connect(), make_cable(server, Proxy)
    outcome = controller.call("remote_manage", action="invite", name="lab")
    invite, worker = outcome.data, make_worker(env=through(proxy))
    assert "--allow-http" in outcome.message
    assert "--allow-http" in worker.start("join", invite["join_url"], "--code", invite["code"]).ended()
    environment = {**os.environ, **through(proxy), "PATH": os.path.dirname(sys.executable)}
    one_line = subprocess.run(invite["command"], shell=True, env=environment, capture_output=True, text=True)
    assert (one_line.returncode, proxy.carried) == (1, 0)
    assert "Add --allow-http" in one_line.stderr
    worker.join(invite["join_url"], invite["code"], "--allow-http")
    controller.data("environment_get", machine="lab")


def test_a_worker_reaches_an_https_controller_through_a_proxy(patient, make_http, make_cable, enlist, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/CN={NAME}"]
    files = ["-addext", f"subjectAltName=DNS:{NAME}", "-keyout", key, "-out", certificate]
    subprocess.run([require_program("openssl"), *request, *files], check=True, capture_output=True)
    server = make_http(public_url=f"https://{NAME}")
    controller, proxy = server.connect(), make_cable(server, Proxy)
    proxy.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    proxy.tls.load_cert_chain(certificate, key)
    enlist(controller, env={**through(proxy), "SSL_CERT_FILE": str(certificate)})
    assert controller.data("run_shell", machine="lab", command="echo safe")["stdout"] == "safe\n"
    assert set(proxy.tunnels) == {f"{NAME}:443"}


def test_a_worker_remembers_its_sandbox(controller, make_worker):
    require_program("bwrap")
    invite = controller.data("remote_manage", action="invite", name="lab")
    worker = make_worker(env={"TOOLRIG_SANDBOX_ALLOW_HOSTS": "example.invalid"})
    worker.join(invite["join_url"], invite["code"], "--sandbox").stop()
    worker.env = {"TOOLRIG_SANDBOX": "false"}
    worker.run()
    assert controller.data("run_shell", command="true", machine="lab")["sandbox"] == "bubblewrap"
    assert controller.data("environment_get", machine="lab")["sandbox"]["allowed_hosts"] == ["example.invalid"]
