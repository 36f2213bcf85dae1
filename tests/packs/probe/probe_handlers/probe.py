import asyncio
import errno
import os
from contextlib import suppress

from probe_generated.models.probe import ProbeMisbehaveOutput, ProbeWaitInput, Settings


async def probe_echo(call, args):
    return {**args.model_dump(), **call.configured(Settings).model_dump()}


async def probe_misbehave(call, args):
    match args.how:
        case "crash":
            raise KeyError("a private detail")
        case "disk_full":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        case "long_text":
            return ProbeMisbehaveOutput(text="漢\n" * 60_000)
        case "long_list":
            return ProbeMisbehaveOutput(rows=[f"row {number}" for number in range(50_000)])
        case "surrogate":
            return ProbeMisbehaveOutput(text="a\udcffb")
        case "time_out":
            with suppress(TimeoutError):
                async with asyncio.timeout(0):
                    await probe_wait(call, ProbeWaitInput(name="first"))
            await probe_wait(call, ProbeWaitInput(name="second"))
    os.write(1, b"stray output\n")
    return ProbeMisbehaveOutput(text=os.read(0, 1).decode())


async def probe_wait(call, args):
    root = call.workspace.root
    (root / f"{args.name}.started").touch()
    try:
        await call.progress("waiting")
        while not (root / "go").exists():
            await asyncio.sleep(0.01)
    finally:
        (root / f"{args.name}.ending").touch()
        while (root / f"{args.name}.held").exists():
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.01)
        (root / f"{args.name}.ended").touch()
    return "done"
