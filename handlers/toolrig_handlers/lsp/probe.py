"""Starting a server once, in an empty folder, to see that it speaks the protocol."""

import asyncio
import tempfile
from pathlib import Path

from toolrig import Runtime, ToolError
from toolrig.cli.running import run_with_runtime
from toolrig.engines.processes import Processes
from toolrig_generated.models.lsp import Settings
from toolrig_handlers.lsp.capabilities import initialize_params
from toolrig_handlers.lsp.connection import Connection, RefusedError
from toolrig_handlers.lsp.registry import Registration


def probe(registration: Registration) -> str:
    """Raises ToolError if it does not. Returns its objection, if it has one to an empty folder."""
    with tempfile.TemporaryDirectory() as workspace, tempfile.TemporaryDirectory() as state:
        flags = {"workspace": Path(workspace), "state_dir": Path(state)}
        return run_with_runtime(flags, lambda runtime: _handshake(runtime, registration))


async def _handshake(runtime: Runtime, registration: Registration) -> str:
    root, timeout_s = runtime.workspace.root, runtime.configured(Settings).lsp_timeout_s
    child = runtime.services.get(Processes).spawn(registration.command, cwd=root)
    connection = Connection(registration.name, child, lambda method, params: None, lambda: None)
    try:
        async with asyncio.timeout(timeout_s):
            await connection.request("initialize", initialize_params(registration, root))
    except RefusedError as error:
        return error.message
    except TimeoutError:
        raise ToolError("timeout", f"`{registration.name}` did not answer in {timeout_s:g} s.") from None
    finally:
        await connection.close()
    return ""
