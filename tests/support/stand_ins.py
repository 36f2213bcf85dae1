"""A package index and a proxy on loopback, which stand in for the real ones."""

import io
import json
import select
import socket
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def wheel():
    files = {
        "teapot.py": "BREW = 'from pip'\n",
        "teapot-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: teapot\nVersion: 1.0\n",
        "teapot-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "teapot-1.0.dist-info/RECORD": "",
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def tarball():
    files = {"package.json": b'{"name": "teapot", "version": "1.0.0"}', "index.js": b"module.exports = 'from npm'"}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


class Index(BaseHTTPRequestHandler):
    """Has the package `teapot` for pip and for npm. It echoes what is posted, and says hello to any other path."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        release = {"name": "teapot", "version": "1.0.0", "dist": {"tarball": f"{self.server.url}/teapot.tgz"}}
        package = {"name": "teapot", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": release}}
        pages = {
            "/simple/teapot/": b'<a href="/teapot-1.0-py3-none-any.whl">teapot-1.0-py3-none-any.whl</a>',
            "/teapot-1.0-py3-none-any.whl": wheel(),
            "/teapot": json.dumps(package).encode(),
            "/teapot.tgz": tarball(),
        }
        self.answer(pages.get(self.path, b"hello\n"))

    def do_POST(self):
        self.answer(self.rfile.read(int(self.headers["Content-Length"])))

    def answer(self, body):
        self.server.seen.append((self.requestline, dict(self.headers)))
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class UsersProxy(Index):
    """Answers plain requests itself, and leads every tunnel to its server's `behind`."""

    def do_CONNECT(self):
        self.server.seen.append((self.requestline, dict(self.headers)))
        self.send_response(200)
        self.end_headers()
        self.close_connection = True
        with socket.create_connection(self.server.behind.server_address) as far:
            other = {far: self.connection, self.connection: far}
            while ready := select.select(list(other), [], [], 60)[0]:
                if not (data := ready[0].recv(65_536)):
                    return
                other[ready[0]].sendall(data)


@contextmanager
def standing_in(address, handler=Index):
    """The server has `authority`, `url`, and the requests that it has `seen`."""
    with ThreadingHTTPServer((address, 0), handler) as server:
        server.authority = f"{address}:{server.server_port}"
        server.url = f"http://{server.authority}"
        server.seen = []
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
