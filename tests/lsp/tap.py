"""Stands between toolrig and a real server: logs what toolrig sends, and hides the client capabilities named.

tap.py LOG HIDDEN COMMAND...   HIDDEN is like `textDocument.diagnostic,workspace.didChangeWatchedFiles`.

Once the workspace has a file named `loading`, the server is made to report work in progress.
With one named `unversioned`, its pushed diagnostics do not say which text they are for.
"""

import json
import subprocess
import sys
import threading
from pathlib import Path

log_path, hidden, *command = sys.argv[1:]


def send(destination, message):
    body = json.dumps(message).encode()
    destination.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    destination.flush()


def relay(source, destination, alter):
    while header := source.readline():
        source.readline()
        message = json.loads(source.read(int(header.split(b":")[1])))
        alter(message)
        send(destination, message)


def from_toolrig(message):
    if message.get("method") == "initialize":
        for name in filter(None, hidden.split(",")):
            area, capability = name.split(".")
            del message["params"]["capabilities"][area][capability]
    with open(log_path, "a") as log:
        print(json.dumps(message), file=log)


def from_server(message):
    if Path("loading").exists():
        progress = {"token": "tap", "value": {"kind": "begin"}}
        send(sys.stdout.buffer, {"jsonrpc": "2.0", "method": "$/progress", "params": progress})
    if Path("unversioned").exists() and message.get("method") == "textDocument/publishDiagnostics":
        message["params"].pop("version", None)
    # ty announces pull even to a client that it will push to.
    if message.get("id") == 1 and "result" in message and "textDocument.diagnostic" in hidden:
        del message["result"]["capabilities"]["diagnosticProvider"]


with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
    threading.Thread(target=relay, args=(server.stdout, sys.stdout.buffer, from_server), daemon=True).start()
    relay(sys.stdin.buffer, server.stdin, from_toolrig)
