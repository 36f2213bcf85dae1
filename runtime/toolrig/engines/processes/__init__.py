"""The one way to start a process: with no inherited stdin, terminal or credentials, and ended with its whole tree.

- `call.service(Processes).run(argv, ...)` runs a program to its end and gives its bytes.
- `call.service(Processes).spawn(argv, ...)` gives a `Child` to talk to, or to read as it writes.
- `run_command(call, ...)` runs a caller's command and gives what its result shows.
- `call.service(Sandbox).confine(argv, ...)` gives the argv that runs it in the sandbox.
- `run_blocking(argv, ...)` runs a short helper where there is no event loop, as in a check for `toolrig doctor`.
- `Tree` finds and ends processes that outlive this server, or that something else started for it.
"""

from toolrig.engines.processes.child import Child
from toolrig.engines.processes.commands import CommandReport, run_command
from toolrig.engines.processes.environment import scrubbed_environment
from toolrig.engines.processes.launching import run_blocking
from toolrig.engines.processes.programs import python_for, shell_argv, shell_program
from toolrig.engines.processes.sandbox import Confined, Sandbox
from toolrig.engines.processes.supervisor import Finished, Processes
from toolrig.engines.processes.tree import Running, Tree

__all__ = [
    "Child",
    "CommandReport",
    "Confined",
    "Finished",
    "Processes",
    "Running",
    "Sandbox",
    "Tree",
    "python_for",
    "run_blocking",
    "run_command",
    "scrubbed_environment",
    "shell_argv",
    "shell_program",
]
