"""Lines for `toolrig doctor`."""

import shutil
from collections.abc import Iterator

from toolrig import Check, Runtime
from toolrig.engines.processes import Sandbox, python_for, shell_program


def checks(runtime: Runtime) -> Iterator[Check]:
    shell = shell_program(runtime.settings)
    found = shutil.which(shell)
    yield Check("shell", bool(found), found or f"`{shell}` is not installed", "set `shell` to one that is")
    root = runtime.workspace.root
    yield Check("python", True, f"run_python uses {python_for(root, root)}")
    sandbox = runtime.services.get(Sandbox)
    problem = sandbox.problem_blocking()
    yield Check("sandbox", not problem, problem or f"{sandbox.backend.name} works", sandbox.backend.remedy)
    node = sandbox.backend.interpreter("node", None)
    yield Check("node", bool(node), node or "code_run cannot run Node.js code", "install Node.js")
