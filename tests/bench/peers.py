"""The servers that toolrig is held against. Each is installed on first use, at a pinned version."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.bench.client import clean_environment, over_http, scratch_folder, serving
from tests.support.browser_site import LOOPBACK_ONLY
from tests.support.node import node_command
from tests.support.waiting import wait_for
from toolrig_handlers.search.ripgrep import find_ripgrep

LOCAL_SHELL = "local-shell-mcp==5.1.4"
PLAYWRIGHT = "@playwright/mcp@0.0.86"

_CACHE = Path(__file__).resolve().parents[2] / ".cache" / "peers"


def _installed(package, commands):
    folder = _CACHE / package.replace("/", "-")
    if not (done := folder / ".installed").exists():
        print(f"Installing {package}", file=sys.stderr)
        for argv in commands(folder):
            subprocess.run(argv, stdout=sys.stderr, check=True)
        done.touch()
    return folder


def _from_pypi(package):
    def commands(folder):
        return [sys.executable, "-m", "venv", folder], [folder / "bin/python", "-m", "pip", "install", "-q", package]

    return _installed(package, commands)


def _from_npm(package):
    return _installed(package, lambda to: [["npm", "install", "--silent", "--ignore-scripts", "--prefix", to, package]])


def local_shell_packages():
    """A site-packages tree that does not change with this project."""
    [folder] = _from_pypi(LOCAL_SHELL).glob("lib/*/site-packages")
    return folder


def _local_shell_launch(workspace, state, mode, **more):
    settings = {
        "HOST": "127.0.0.1",
        "UI_ENABLED": "false",
        "WORKSPACE_ROOT": str(workspace),
        "STATE_DIR": str(state),
        "AUDIT_LOG_PATH": str(state / "audit.jsonl"),
        **more,
    }
    argv = [_from_pypi(LOCAL_SHELL) / "bin/local-shell-mcp", "--mode", mode]
    return argv, {f"LOCAL_SHELL_MCP_{name}": value for name, value in settings.items()}


@contextmanager
def local_shell(workspace):
    with scratch_folder() as state:
        argv, variables = _local_shell_launch(workspace, state, "stdio")
        with serving(argv, workspace, quiet=True, **variables) as client:
            yield client


@contextmanager
def local_shell_over_http(workspace):
    """For file_grep, which finds nothing when it serves stdio."""
    with scratch_folder() as state, scratch_folder() as home:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        argv, variables = _local_shell_launch(workspace, state, "mcp", PORT=str(port), AUTH_MODE="none")
        # The same ripgrep as for the others.
        variables["PATH"] = os.pathsep.join((os.path.dirname(find_ripgrep()), os.environ["PATH"]))
        silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with psutil.Popen(argv, cwd=workspace, env=clean_environment(home) | variables, **silent) as process:
            try:
                wait_for(lambda: process.poll() is not None or process.net_connections(), "local-shell-mcp's port")
                assert [bound.laddr for bound in process.net_connections()] == [("127.0.0.1", port)]
                with over_http(port) as client:
                    yield client
            finally:
                process.terminate()


def filesystem(workspace):
    """@modelcontextprotocol/server-filesystem, as tests/node pins it."""
    return serving([*node_command("mcp-server-filesystem"), workspace], workspace, quiet=True)


@contextmanager
def playwright(chromium):
    script = _from_npm(PLAYWRIGHT) / "node_modules/@playwright/mcp/cli.js"
    with scratch_folder() as folder:
        config = folder / "config.json"
        launch = {"args": LOOPBACK_ONLY, "executablePath": chromium}
        config.write_text(json.dumps({"browser": {"launchOptions": launch}}))
        flags = ["--headless", "--isolated", "--no-sandbox", "--viewport-size", "1440x1000", "--config", config]
        with serving(["node", script, *flags], folder) as client:
            yield client
