"""pytest fixtures: an empty workspace, private state and settings, and servers on them."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from toolrig.base.platforms import system
from toolrig.base.product import product
from toolrig.catalog.packs import load_packs
from toolrig.testing.client import Session
from toolrig.testing.servers import in_process, over_stdio


def pytest_configure() -> None:
    system.let_children_be_interrupted()


@pytest.fixture
def workspace(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """An empty workspace. The user's own settings and state are out of reach for the test and its children."""
    prefix = product().settings_prefix
    for variable in [name for name in os.environ if name.startswith(prefix)]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv(f"{prefix}CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.setenv(f"{prefix}STATE_DIR", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "user-state"))
    # A test that wants an embedding model, and its download, has to ask for it.
    monkeypatch.setenv("TOOLRIG_MEMORY_EMBEDDINGS", "false")
    if product().is_standalone:
        # So that a server process finds the project, though it is not installed.
        monkeypatch.setenv("PYTHONPATH", str(load_packs()[0].folder.parent), prepend=os.pathsep)
    folder = tmp_path / "workspace"
    folder.mkdir()
    return folder


@pytest.fixture
def make_rig(workspace: Path) -> Iterator[Callable[..., Session]]:
    """Start a server in this process, with settings as keywords: `make_rig(mode="plan")`."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(in_process(workspace, **options))


@pytest.fixture
def rig(make_rig: Callable[..., Session]) -> Session:
    """A server in this process, with default settings."""
    return make_rig()


@pytest.fixture
def serve(workspace: Path) -> Iterator[Callable[..., Session]]:
    """Start a `toolrig serve` process, with flags: `serve("--mode", "plan")`."""
    with ExitStack() as stack:

        def start(*flags: str, **options: Any) -> Session:
            return stack.enter_context(over_stdio(workspace, *flags, **options))

        yield start
