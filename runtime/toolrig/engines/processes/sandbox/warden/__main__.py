"""Reads its orders from standard input. Exits with 0 once a warden is ready in the background, or says why not."""

import json
import os
import resource
import sys

from toolrig.base.errors import ToolrigError
from toolrig.engines.processes.sandbox.warden.orders import Orders
from toolrig.engines.processes.sandbox.warden.service import Warden


def main() -> None:
    orders = Orders(**json.load(sys.stdin.buffer))
    is_ready, tell_ready = os.pipe()
    # Leave the server's process tree, which a client may kill whole.
    if os.fork():
        os.close(tell_ready)
        os._exit(0 if os.read(is_ready, 1) else 1)
    # Each connection takes six descriptors.
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    try:
        warden = Warden(orders)
    except (ToolrigError, OSError) as error:
        sys.exit(str(error))
    with open(os.path.join(orders.folder, "warden.log"), "wb") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    os.write(tell_ready, b"\n")
    warden.run()
    # Threads are still blocked on sockets.
    os._exit(0)


if __name__ == "__main__":
    main()
