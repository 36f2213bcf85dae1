"""Forks real `toolrig` processes from one that has done the imports, which are most of what a start costs.

Each line of input names a command line, an environment, a folder and a log. The answer is the new process's id.
"""

import gc
import json
import os
import signal
import sys

import jsonschema  # noqa: F401
import uvloop  # noqa: F401

import toolrig.cli.commands.worker
import toolrig.remote.worker.dialer
import toolrig.remote.worker.enrolment
from toolrig_generated.pack import PACK


def become(arguments, environment, folder, log):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    toolrig.cli.main(arguments)


if __name__ == "__main__":
    for group in PACK.groups:
        if group.hooks.startup:
            group.hooks.startup()
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for line in sys.stdin:
        if pid := os.fork():
            print(pid, flush=True)
        else:
            become(*json.loads(line))
