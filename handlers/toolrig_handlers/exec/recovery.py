import asyncio

from toolrig import Runtime
from toolrig.engines.processes.supervisor import reap_abandoned
from toolrig_handlers.exec.scripts import prune_scripts


async def recover(runtime: Runtime) -> None:
    await reap_abandoned(runtime)
    runtime.spawn(asyncio.to_thread(prune_scripts, runtime))
