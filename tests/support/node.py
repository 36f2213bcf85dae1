"""The npm packages of tests/node/package.json, which `make test` installs."""

from pathlib import Path

from toolrig.testing import require_program

NODE_MODULES = Path(__file__).parent.parent / "node" / "node_modules"
TYPESCRIPT5_MODULES = NODE_MODULES.parent / "typescript5" / "node_modules"


def node_command(name, modules=NODE_MODULES):
    """The argv of a package's command. Without Node the test is skipped, or fails under CI=true."""
    require_program("node")
    require_program("npm")
    script = modules / ".bin" / name
    assert script.exists(), f"{name} is not installed; run `make test`"
    return [str(script)]
