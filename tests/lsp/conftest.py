import json
import sys
from pathlib import Path

import pytest

from tests.support.lsp import TY, lsp_command
from tests.support.node import TYPESCRIPT5_MODULES, node_command


@pytest.fixture
def write(workspace):
    def write_files(files):
        for name, content in files.items():
            (workspace / name).parent.mkdir(parents=True, exist_ok=True)
            (workspace / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write_files


@pytest.fixture
def typescript(language_server, write):
    """TypeScript's own server, next to ty."""
    assert lsp_command("add", "typescript", "--no-check", "--", *node_command("tsc"), "--lsp", "--stdio").exit_code == 0
    write({"tsconfig.json": '{"compilerOptions": {"strict": true}}'})


@pytest.fixture
def typescript5(language_server, write):
    """typescript-language-server, which only pushes diagnostics."""
    command = node_command("typescript-language-server", TYPESCRIPT5_MODULES)
    assert lsp_command("add", "typescript-language-server", "--no-check", "--", *command, "--stdio").exit_code == 0
    write({"tsconfig.json": '{"compilerOptions": {"strict": true, "lib": ["es2020"], "types": []}}'})


@pytest.fixture
def tap(language_server, tmp_path):
    """Put tap.py in front of ty. Gives a function that lists the methods sent so far."""
    log = tmp_path / "sent.jsonl"

    def install(hidden=""):
        script = Path(__file__).with_name("tap.py")
        assert (
            lsp_command("add", "ty", "--no-check", "--", sys.executable, script, log, hidden, TY, "server").exit_code
            == 0
        )
        return lambda: [json.loads(line).get("method") for line in log.read_text().split("\n")[:-1]]

    return install
