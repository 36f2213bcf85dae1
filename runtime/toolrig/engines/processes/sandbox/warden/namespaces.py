"""The running sandbox, as the warden holds it."""

import fcntl
import json
import os
import re
import socket
import subprocess
import sys
import threading
from dataclasses import dataclass

from toolrig.base.errors import ToolrigError
from toolrig.base.model import JsonObject
from toolrig.engines.processes.sandbox.warden import insider
from toolrig.engines.processes.sandbox.warden.orders import Orders

_NS_GET_USERNS = 0xB701
_OCTAL_ESCAPE = re.compile(r"\\([0-7]{3})")


@dataclass(frozen=True, slots=True)
class Mount:
    source: str
    read_only: bool


class Namespaces:
    """Starts bubblewrap. The sandbox, and all in it, ends when this process does."""

    def __init__(self, orders: Orders) -> None:
        self._bubblewrap, self.pid = _start(orders)
        mounts, network = (os.open(f"/proc/{self.pid}/ns/{kind}", os.O_RDONLY) for kind in ("mnt", "net"))
        # The sandbox's processes are in a user namespace below this one, and so have no say over its mounts.
        owner = fcntl.ioctl(mounts, _NS_GET_USERNS)
        self.owner_path = f"/proc/{os.getpid()}/fd/{owner}"
        self._insider, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._turn = threading.Lock()
        joined = (owner, network, mounts)
        argv = [sys.executable, "-I", "-S", insider.__file__, *map(str, joined)]
        with theirs:
            subprocess.Popen(argv, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, pass_fds=joined)
        self._insider.recv(1)
        self._mountinfo = b""
        self._mounts: dict[str, Mount] = {}

    def has_ended(self) -> bool:
        return self._bubblewrap.poll() is not None

    def activity(self) -> dict[str, bytes]:
        """Has an entry for each process inside but the first, which changes whenever that process runs."""
        proc, found = f"/proc/{self.pid}/root/proc", {}
        for pid in os.listdir(proc):
            if pid.isdecimal() and pid != "1":
                try:
                    threads = f"{proc}/{pid}/task"
                    found[pid] = b"".join(_read(f"{threads}/{thread}/schedstat") for thread in os.listdir(threads))
                except OSError:
                    # It has just ended, or this kernel does not tell.
                    found[pid] = os.urandom(8)
        return found

    def socket(self, family: socket.AddressFamily = socket.AF_INET) -> socket.socket:
        """A TCP socket in the sandbox's network."""
        return socket.socket(fileno=self._ask({"family": family})[0])

    def bind(self, source: str, target: str, *, read_only: bool) -> None:
        """Mount one path of the sandbox on another."""
        self._ask({"source": source, "target": target, "read_only": read_only})

    def mounts(self) -> dict[str, Mount]:
        """What is mounted where."""
        mountinfo = _read(f"/proc/{self.pid}/mountinfo")
        if mountinfo != self._mountinfo:
            self._mountinfo, self._mounts = mountinfo, {}
            for line in mountinfo.split(b"\n")[:-1]:
                source, escaped, options = os.fsdecode(line).split(" ")[3:6]
                target = _OCTAL_ESCAPE.sub(lambda escape: chr(int(escape[1], 8)), escaped)
                self._mounts[target] = Mount(source, options.startswith("ro"))
        return self._mounts

    def _ask(self, request: JsonObject) -> list[int]:
        with self._turn:
            self._insider.send(json.dumps(request).encode())
            answer, descriptors, _, _ = socket.recv_fds(self._insider, 16, 1)
        if not answer:
            raise OSError("the sandbox's namespaces could not be joined")
        if number := int(answer):
            raise OSError(number, os.strerror(number))
        return descriptors


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


def _start(orders: Orders) -> tuple[subprocess.Popen[bytes], int]:
    """bubblewrap, and the pid of the sandbox's first process. That one echoes a line once all is mounted."""
    reading, writing = os.pipe()
    argv = [*orders.bubblewrap, "--info-fd", str(writing), "--", *orders.first_process]
    pipe = subprocess.PIPE
    process = subprocess.Popen(argv, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, env={}, pass_fds=[writing])
    assert process.stdin and process.stdout and process.stderr
    os.close(writing)
    try:
        process.stdin.write(b"\n")
        started = bool(process.stdout.read(1))
    except BrokenPipeError:
        started = False
    if not started:
        raise ToolrigError(process.stderr.read().decode(errors="replace").strip())
    with open(reading, "rb", buffering=0) as information:
        return process, json.loads(information.read(4096))["child-pid"]
