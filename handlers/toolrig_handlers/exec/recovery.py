import asyncio

from toolrig import Runtime
from toolrig_handlers.exec.scripts import prune_scripts


async def recover(runtime: Runtime) -> None:
    runtime.spawn(asyncio.to_thread(prune_scripts, runtime))
