"""Real bubblewrap. Every host that these tests name is a stand-in on loopback."""

import os

import pytest

from tests.support.stand_ins import standing_in
from toolrig.testing import require_program


@pytest.fixture(autouse=True)
def plain_user(workspace, tmp_path, monkeypatch):
    """A user with a git identity, and with no proxy or package index of their own."""
    for program in ("bwrap", "curl", "git"):
        require_program(program)
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.upper().startswith(("PIP_", "NPM_", "GIT_", "XDG_CONFIG")):
            monkeypatch.delenv(name)
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text('[user]\nname = Zoë \\"Z\\" Tester\nemail = zoe@example.com\n')
    monkeypatch.setenv("HOME", str(home))


@pytest.fixture
def index():
    with standing_in("127.0.0.2") as server:
        yield server


@pytest.fixture
def other_host():
    with standing_in("127.0.0.3") as server:
        yield server


@pytest.fixture
def rig(make_rig, index):
    return make_rig(sandbox=True, sandbox_allow_hosts=[index.authority])


@pytest.fixture
def sh(rig):
    """Runs a command that must succeed, and gives its output."""

    def run(command):
        data = rig.data("run_shell", command=command, timeout_s=120)
        assert data["ok"], data
        return data["stdout"]

    return run
