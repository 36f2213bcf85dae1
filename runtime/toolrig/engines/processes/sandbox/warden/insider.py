"""The warden's hand in the sandbox: it makes sockets in that network, and mounts in that file tree.

A process with threads cannot join a user namespace, so this is a process of its own. It stays out of the sandbox's
process table. It runs as a script, and imports nothing once it is inside, where a module could be the agent's.
"""

import ctypes
import json
import os
import socket
import sys

_MS_RDONLY, _MS_REMOUNT, _MS_BIND, _MS_REC = 1, 32, 4096, 16384
# nosuid, nodev and noexec, which a remount must repeat. They have the same values in `statvfs`.
_KEPT_FLAGS = 2 | 4 | 8

_libc = ctypes.CDLL(None, use_errno=True)


def _check(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _mount(source: str, target: str, flags: int) -> None:
    """Through descriptors, so that a symbolic link is itself covered and not followed."""
    descriptors = []
    try:
        for path in (source, target):
            descriptors.append(os.open(path, os.O_PATH | os.O_NOFOLLOW))
        if flags & _MS_REMOUNT:
            flags |= os.fstatvfs(descriptors[1]).f_flag & _KEPT_FLAGS
        names = [f"self/fd/{descriptor}".encode() for descriptor in descriptors]
        _check(_libc.mount(*names, None, ctypes.c_ulong(flags), None))
    finally:
        for descriptor in descriptors:
            os.close(descriptor)


def _bind(source: str, target: str, read_only: bool) -> None:
    _mount(source, target, _MS_BIND | _MS_REC)
    if read_only:
        _mount(target, target, _MS_BIND | _MS_REMOUNT | _MS_RDONLY)


def main() -> None:
    """The arguments are descriptors of the namespaces to join. Standard input is a socket to the warden."""
    warden = socket.socket(fileno=0)
    # `send_fds` imports a module when it is first called.
    socket.send_fds(warden, [b"0"], [])
    host_proc = os.open("/proc", os.O_RDONLY)
    for namespace in sys.argv[1:]:
        _check(_libc.setns(int(namespace), 0))
    os.fchdir(host_proc)
    while message := warden.recv(65_536):
        request = json.loads(message)
        try:
            if "family" in request:
                with socket.socket(request["family"]) as made:
                    socket.send_fds(warden, [b"0"], [made.fileno()])
            else:
                _bind(**request)
                warden.send(b"0")
        except OSError as error:
            warden.send(b"%d" % (error.errno or 1))


if __name__ == "__main__":
    main()
