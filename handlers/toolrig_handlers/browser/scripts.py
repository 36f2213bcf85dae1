"""Running a caller's Playwright script."""

import asyncio
import shlex
import sys

from toolrig import Call, Reply, ToolError
from toolrig.engines.processes import Processes, Sandbox, run_command
from toolrig_generated.models.browser import BrowserRunScriptInput, Settings
from toolrig_generated.models.exec import Cmd
from toolrig_handlers.browser.locating import chromium_flags, find_chromium
from toolrig_handlers.shared.scripts import READ_FROM_STDIN, save_script


async def run_script(call: Call, args: BrowserRunScriptInput) -> Reply[Cmd]:
    cwd = call.workspace.folder(args.cwd)
    settings = call.configured(Settings)
    env = call.service(Processes).environment()
    env |= {"PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1", "TOOLRIG_BROWSER_ARGS": shlex.join(chromium_flags(settings))}
    note = ""
    try:
        env["TOOLRIG_BROWSER_EXECUTABLE"] = await asyncio.to_thread(find_chromium, settings)
    except ToolError as error:
        # The script may want another engine, or none.
        note = f"TOOLRIG_BROWSER_EXECUTABLE was not set: {error.message}"
    script = save_script(call, args.script, 0o600)
    if script is None:
        note += f" {READ_FROM_STDIN}"
    # The server's own Python is the one that is sure to have Playwright.
    argv = [sys.executable, str(script.absolute) if script else "-"]
    report = await run_command(
        call,
        await call.service(Sandbox).confine(argv, cwd.absolute, call=call),
        command=shlex.join(argv),
        cwd=cwd,
        timeout_s=args.timeout_s,
        stdin=None if script else args.script.encode(),
        env=env,
        advice="Raise timeout_s.",
        script_path=script.relative if script else None,
    )
    return Reply(Cmd(**report.data), f"{report.message} {note.strip()}".strip())
