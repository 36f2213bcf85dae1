"""A caller's Python code as a file, so that tracebacks can show its lines."""

from toolrig.base.errors import ToolError
from toolrig.core.call import Call
from toolrig.jail.workspace import Location

SCRIPTS_FOLDER = "scripts"
READ_FROM_STDIN = "The code could not be saved in the workspace, so Python read it from standard input."


def save_script(call: Call, code: str, mode: int = 0o666) -> Location | None:
    """None if the workspace cannot take it, as when it is read-only or full."""
    try:
        script = call.workspace.scratch(SCRIPTS_FOLDER, f"{call.id}.py")
        with script.create(mode) as file:
            file.write(code.encode(errors="replace"))
    except (ToolError, OSError):
        return None
    return script
