import asyncio
import json
import os
import signal
import sys
from typing import Any

import click

from toolrig.base.errors import ToolError
from toolrig.base.model import JsonObject
from toolrig.base.results import Result
from toolrig.cli import options
from toolrig.cli.running import cancel_on_signals, run_with_runtime
from toolrig.cli.terminal import terminal_asker
from toolrig.core.call import Caller
from toolrig.core.runtime import Runtime
from toolrig.text.rendering import render


@click.command("call")
@click.argument("tool")
@click.option("--json", "text", default="{}", help="The arguments as a JSON object, or - to read them from stdin.")
@options.place
@options.surface
@options.listing
@options.mode
@options.sandbox
def command(tool: str, text: str, **flags: Any) -> None:
    """Call one tool and print its result. Exits with 1 if the result is not ok."""
    arguments = _parse(sys.stdin.buffer.read() if text == "-" else os.fsencode(text))

    signals: list[signal.Signals] = []
    # Only the flag counts: scripts that parse this output must not depend on a setting meant for a server.
    as_text = flags["results"] == "text"
    flags["results"] = flags["results"] or "json"

    async def call(runtime: Runtime) -> Result:
        caller = Caller(client="cli", asker=terminal_asker(), reads_text=as_text)
        if runtime.catalog.find_listed(tool) is None:
            return Result.failure(runtime.unknown_tool(tool, caller))
        task = runtime.spawn(runtime.invoke(tool, arguments, caller))
        cancel_on_signals(task, signals)
        await asyncio.wait([task])
        if task.cancelled():
            return Result.failure(ToolError("cancelled", f"{signals[0].name} cancelled the call."))
        result: Result = task.result()
        return result

    async def call_and_print(runtime: Runtime) -> Result:
        result = await call(runtime)
        if not as_text:
            click.echo(result.encoded())
            return result
        known = runtime.catalog.find_listed(tool)
        shown = known.spec.text_of(result, arguments) if known else render(result, None, arguments)
        click.echo(shown.encode(), nl=not shown.endswith("\n"))
        return result

    result = run_with_runtime(flags, call_and_print)
    if signals:
        sys.exit(128 + signals[0])
    sys.exit(0 if result.ok else 1)


def _parse(text: bytes) -> JsonObject:
    """From bytes, as JSON is UTF-8 whatever the locale is."""
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"not JSON: {error}", param_hint="--json") from error
    if not isinstance(arguments, dict):
        raise click.BadParameter('must be an object, such as {"path": "."}', param_hint="--json")
    return arguments
