"""What the warden does for servers, and on its own."""

import itertools
import math
import os
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from ipaddress import IPv4Address
from pathlib import Path

from toolrig.base.errors import ToolrigError
from toolrig.base.model import JsonObject
from toolrig.engines.processes.sandbox.warden.gate import Gate, Visitor
from toolrig.engines.processes.sandbox.warden.guard import Guard
from toolrig.engines.processes.sandbox.warden.namespaces import Namespaces
from toolrig.engines.processes.sandbox.warden.orders import Orders, socket_address
from toolrig.engines.processes.sandbox.warden.peer import Peer
from toolrig.engines.processes.sandbox.warden.ports import Ports
from toolrig.engines.processes.sandbox.warden.proxy import serve_client
from toolrig.engines.processes.sandbox.warden.relay import join, serve
from toolrig.settings.hosts import parse_rules
from toolrig.state.audit import AuditLog

_LOOK_EVERY_S = 0.1
# How long a visitor that was announced, or the first server, may take to arrive.
_VISITOR_PATIENCE_S = 3
_SERVER_PATIENCE_S = 60
# The proxy answers at every loopback address. Each visitor is given one of its own, by which it is known.
_FIRST_ADDRESS = IPv4Address("127.128.0.1")
_ADDRESSES = 2**23 - 2
_MOST_NOTES = 5


class Warden:
    def __init__(self, orders: Orders) -> None:
        self._folder = Path(orders.folder)
        self._workspace = orders.workspace
        self._namespaces = Namespaces(orders)
        self._guard = Guard(orders, self._namespaces)
        self._guard.clear_stand_ins()
        rules = parse_rules(orders.allow_hosts)
        self._gate = Gate(rules, AuditLog(Path(orders.state_dir), orders.audit_max_bytes))
        self._lock = threading.Lock()
        self._peers: set[Peer] = set()
        self._visitors: dict[str, Visitor] = {}
        self._stranger = Visitor({"client": "sandbox", "actor": "agent"})
        self._numbers = itertools.count()
        # Until when each visitor counts as inside, even if no process of it is to be seen.
        self._expected: dict[str, float] = {}
        self._had_visitors = False
        self._activity: dict[str, bytes] = {}
        self._busy = False
        self._awaits_server_until = time.monotonic() + _SERVER_PATIENCE_S
        self._notes: deque[str] = deque(maxlen=_MOST_NOTES)
        # Programs do not use a proxy for 127.0.0.1, so a listed port of the host's is opened inside.
        host_ports = {rule.port for rule in rules if rule.host == "127.0.0.1" and rule.port}
        for port in host_ports:
            serve(self._bound_inside("127.0.0.1", port), partial(self._lead_to_host, port))
        proxy = self._bound_inside("0.0.0.0", 0)
        self._proxy_port = proxy.getsockname()[1]
        serve(proxy, self._serve_proxy)
        self._ports = Ports(self._namespaces, {self._proxy_port, *host_ports})
        listener = socket.socket(socket.AF_UNIX)
        with socket_address(self._folder) as address:
            Path(address).unlink(missing_ok=True)
            listener.bind(address)
        serve(listener, self._serve_server)

    def run(self) -> None:
        """Returns when the sandbox is no longer needed. It keeps the lock then, so that no server is let in."""
        while True:
            time.sleep(_LOOK_EVERY_S)
            self._lock.acquire()
            if self._namespaces.has_ended():
                break
            if self._busy:
                # The next command is refused, and told why, if a cover still cannot be put on then.
                with suppress(ToolrigError, OSError):
                    self._look()
                    self._guard.restore()
            if not (self._busy or self._peers or time.monotonic() < self._awaits_server_until):
                break
            self._lock.release()
        self._guard.clear_stand_ins()
        (self._folder / "socket").unlink(missing_ok=True)

    def _serve_server(self, connection: socket.socket) -> None:
        peer, entered = Peer(connection), set()
        with self._lock:
            self._peers.add(peer)
            self._awaits_server_until = 0
        peer.send({"pid": self._namespaces.pid, "owner": self._namespaces.owner_path, "proxy_port": self._proxy_port})
        try:
            for request in peer.requests():
                with self._lock:
                    answer = self._answer(peer, request)
                if "covers" in answer:
                    entered.add(answer["address"])
                peer.send({"id": request["id"], **answer})
        finally:
            with self._lock:
                self._peers.discard(peer)
                for address in entered:
                    self._expected.pop(address, None)

    def _answer(self, peer: Peer, request: JsonObject) -> JsonObject:
        try:
            if request["do"] == "enter":
                return self._enter(peer, request)
            if request["do"] == "leave":
                self._leave(request["address"], request["lingers"])
            self._look()
            if request["do"] == "renew":
                self._guard.renew(())
                return {}
        except (ToolrigError, OSError) as error:
            return {"error": str(error)}
        notes = list(self._notes)
        self._notes.clear()
        return {"notes": notes}

    def _enter(self, peer: Peer, request: JsonObject) -> JsonObject:
        self._look()
        self._guard.renew(request["read_only"])
        address = str(_FIRST_ADDRESS + next(self._numbers) % _ADDRESSES)
        self._visitors[address] = Visitor(request["audited_as"], partial(peer.ask, address), request["blocked_file"])
        self._busy = self._had_visitors = True
        if request["apart"]:
            # It runs in a sandbox of its own, on the same workspace.
            self._expected[address] = math.inf
            return {"address": address, "covers": asdict(self._guard.covers)}
        self._expected[address] = time.monotonic() + _VISITOR_PATIENCE_S
        return {"address": address}

    def _leave(self, address: str, lingers: bool) -> None:
        self._expected.pop(address, None)
        if lingers:
            self._visitors[address].blocked_file = None
        else:
            del self._visitors[address]

    def _look(self) -> None:
        """Deal with what the sandbox may have done since the last look."""
        if not self._busy:
            for path in self._guard.appeared():
                self._guard.accept(path)
            return
        now = time.monotonic()
        # Taken first: what a process does just before it ends, or sleeps, must still count at the next look.
        activity = self._namespaces.activity()
        for path in self._guard.appeared():
            if self._had_visitors or self._namespaces.activity() != self._activity:
                self._set_aside(path)
            else:
                # Nothing inside has run meanwhile, so it is the user's.
                self._guard.accept(path)
        self._expected = {address: until for address, until in self._expected.items() if until > now}
        self._activity, self._had_visitors = activity, bool(self._expected)
        self._busy = bool(activity or self._expected)
        self._notes += self._ports.update()

    def _set_aside(self, path: str) -> None:
        if aside := self._guard.set_aside(path):
            old, new = (os.path.relpath(name, self._workspace) for name in (path, aside))
            note = f"{old} would run outside the sandbox, so it is now {new}. Only the user can rename it back."
            self._notes.append(note)
            self._gate.audit(self._stranger, "sandbox_set_aside", ok=False, code="set_aside", message=note)

    def _bound_inside(self, address: str, port: int) -> socket.socket:
        listener = self._namespaces.socket()
        listener.bind((address, port))
        return listener

    def _serve_proxy(self, client: socket.socket) -> None:
        serve_client(client, self._gate, self._visitors.get(client.getsockname()[0], self._stranger))

    def _lead_to_host(self, port: int, inside: socket.socket) -> None:
        self._gate.record(self._stranger, "127.0.0.1", port, allowed=True)
        with socket.create_connection(("127.0.0.1", port)) as outside:
            join(inside, outside)
