"""A script stands in for systemctl and launchctl: tests must not touch the machine's own services."""

import os
import plistlib
import subprocess

import pytest

from toolrig.remote.worker.units import LaunchdUnit, SystemdUnit
from toolrig.testing import require_program


@pytest.fixture
def manager(tmp_path, monkeypatch):
    """Gives the commands so far. They fail while a file named `broken` exists."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("systemctl", "launchctl"):
        script = f'echo "$@" >>{folder}/log\n[ ! -e {tmp_path}/broken ] || {{ echo no bus >&2; exit 1; }}\n'
        (folder / name).write_text(f"#!/bin/sh\n{script}")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return lambda: (folder / "log").read_text().splitlines()


def test_install_status_and_uninstall(manager, controller, make_worker, tmp_path):
    invite, worker = controller.data("remote_manage", action="invite", name="lab"), make_worker()
    unit = SystemdUnit(worker.state_dir)

    def service(action):
        return worker.start("service", action, "--state-dir", worker.state_dir).ended()

    assert "No worker has joined" in service("install")
    place = ["--workspace", worker.workspace, "--state-dir", worker.state_dir]
    assert (
        "Installed and started"
        in worker.start("join", invite["join_url"], "--code", invite["code"], "--service", *place).ended()
    )
    assert manager() == ["--user daemon-reload", f"--user enable {unit.path.name}", f"--user restart {unit.path.name}"]
    assert "is running." in service("status")
    assert "Removed" in service("uninstall")
    assert f"--user disable --now {unit.path.name}" in manager()
    assert "is not installed" in service("status")

    (tmp_path / "broken").touch()
    assert "failed: no bus" in service("install")
    assert not unit.path.exists()
    # The unit's own command line brings the worker up.
    worker.start(*unit.command[unit.command.index("worker") + 1 :]).connected()
    controller.data("environment_get", machine="lab")


def test_systemd_takes_the_unit_whatever_is_in_its_paths(manager, tmp_path, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://me:100%$ure@localhost:3128")
    unit = SystemdUnit(tmp_path / 'a "b" $HOME %h \\ é')
    unit.install()
    text = unit.path.read_text()
    assert f'"--state-dir" "{tmp_path}/a \\"b\\" $$HOME %%h \\\\ é"\n' in text
    assert 'Environment="HTTPS_PROXY=http://me:100%%$ure@localhost:3128"\n' in text
    assert "\nKillMode=process\n" in text
    verify = [require_program("systemd-analyze"), "verify", "--man=no", "--generators=no", unit.path]
    verdict = subprocess.run(verify, capture_output=True, text=True)
    assert verdict.returncode == 0, verdict.stderr
    assert unit.name not in verdict.stderr


def test_the_launchd_agent(manager, tmp_path):
    unit = LaunchdUnit(tmp_path / "a <b> & c")
    unit.install()
    agent = plistlib.loads(unit.path.read_bytes())
    assert agent["ProgramArguments"][-3:] == ["run", "--state-dir", str(unit.state_dir)]
    assert (agent["Label"], agent["AbandonProcessGroup"]) == (unit.path.stem, True)
    assert manager()[-1] == f"bootstrap gui/{os.getuid()} {unit.path}"
    unit.uninstall()
    assert manager()[-1] == f"bootout gui/{os.getuid()}/{unit.name}"
    assert not unit.path.exists()


def test_launchd_is_asked_again_while_it_still_unloads_the_old_agent(manager, tmp_path):
    refusal = f"[ -e {tmp_path}/asked ] || {{ : >{tmp_path}/asked; echo 'Bootstrap failed: 5: I/O' >&2; exit 5; }}"
    with open(tmp_path / "bin/launchctl", "a") as script:
        script.write(f'[ "$1" != bootstrap ] || {refusal}\n')
    LaunchdUnit(tmp_path / "state").install()
    assert [line.split()[0] for line in manager()][-2:] == ["bootstrap", "bootstrap"]
