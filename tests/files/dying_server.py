"""Make one call, and die by SIGKILL just before its Nth write to the disk or the journal. Exits 0 if it had fewer.

Reads N from each line of its input, forks for it, and answers with the exit status. Forking spares a start each time.
"""

import asyncio
import json
import os
import signal
import sys
import tempfile

from toolrig import Caller
from toolrig.assembly import build_runtime
from toolrig.engines.files.journal import Journal
from toolrig.settings.sources import Sources


def die_at(count):
    def fatal(function):
        def counted(*args, **kwargs):
            nonlocal count
            count -= 1
            if count == 0:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*args, **kwargs)

        return counted

    for name in ("replace", "link", "unlink", "rmdir", "fsync", "symlink", "chmod"):
        setattr(os, name, fatal(getattr(os, name)))
    Journal.add_step, Journal.commit = fatal(Journal.add_step), fatal(Journal.commit)


async def call(workspace, tool, arguments, count):
    runtime = build_runtime(Sources({"workspace": workspace}))
    await runtime.started()
    die_at(count)
    return 0 if (await runtime.invoke(tool, arguments, Caller("test"))).ok else 1


async def warm_up():
    with tempfile.TemporaryDirectory() as folder:
        async with build_runtime(Sources({"workspace": folder, "state_dir": f"{folder}/state"})) as runtime:
            await runtime.invoke("file_patch", {"patch": ""}, Caller("test"))


asyncio.run(warm_up())
for line in sys.stdin:
    if (child := os.fork()) == 0:
        os._exit(asyncio.run(call(*json.loads(line))))
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
