"""Real pip, npm and Go, whose user has configured a mirror. It is a stand-in on loopback."""

import os
import shutil
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from pip._internal.models.index import PyPI

from tests.support.stand_ins import standing_in
from toolrig.engines.processes.sandbox.registries import find_registry
from toolrig.testing import require_program
from toolrig_handlers.exec.checks import checks

PIP_INSTALL = f"{sys.executable} -m pip install --disable-pip-version-check --retries 0 --target lib teapot"
NPM_INSTALL = "echo {} >package.json; npm install --no-audit --no-update-notifier teapot"


@pytest.fixture(autouse=True)
def plain_tools(plain_user, monkeypatch):
    for name in list(os.environ):
        if name.startswith("GO"):
            monkeypatch.delenv(name)
    # A version manager's shim may need the real home folder.
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def configure(name, text):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def configure_pip(url, more=""):
    configure(".config/pip/pip.conf", f"[install]\nindex-url = {url}/simple\ntrusted-host = 127.0.0.2\n{more}")


@pytest.mark.timeout(600)
def test_pip_and_npm_install_from_the_users_mirrors(make_rig, workspace, index):
    require_program("npm")
    with standing_in("127.0.0.1") as local:
        configure_pip(f"http://zoe:s3cret@{index.authority}")
        token = f"//localhost:{local.server_port}/:_authToken=s3cret"
        configure(".npmrc", f"registry=http://localhost:{local.server_port}/\n{token}\n")
        rig = make_rig(sandbox=True, sandbox_allow_hosts=["PyPI", "npm"])

        def sh(command):
            data = rig.data("run_shell", command=command, timeout_s=300)
            assert data["ok"] and "blocked_hosts" not in data, data
            return data["stdout"]

        # Nothing is installed until it is certain where from.
        assert f"{index.url}/simple" in sh(f"{sys.executable} -m pip config list")
        assert sh("npm config get registry --no-update-notifier") == f"http://localhost:{local.server_port}/\n"
        sh(PIP_INSTALL)
        sh(NPM_INSTALL)
        assert "s3cret" not in sh("(env; cat /run/toolrig/pip/* /run/toolrig/npm/*) | rev")[::-1]
    assert "from pip" in (workspace / "lib/teapot.py").read_text()
    assert "from npm" in (workspace / "node_modules/teapot/index.js").read_text()
    assert not any("Authorization" in map(str.title, headers) for _, headers in index.seen + local.seen)


def test_a_project_chooses_its_index_but_cannot_allow_it(make_rig, workspace, index, other_host, monkeypatch):
    require_program("npm")
    configure(".npmrc", f"registry={index.url}\n")
    (workspace / ".npmrc").write_text(f"registry={other_host.url}\n")
    (workspace / "package.json").write_text("{}")
    monkeypatch.chdir(workspace)
    refused = make_rig(sandbox=True, sandbox_allow_hosts=["npm"]).call("run_shell", command=NPM_INSTALL, timeout_s=100)
    assert refused.data["blocked_hosts"] == [other_host.authority] and other_host.seen == index.seen == []
    assert "A preset there (`pypi`, `go`)" in refused.message


def test_go_is_asked_once_for_each_server(make_rig, index, other_host):
    require_program("go")
    configure(".config/go/env", f"GOPROXY={index.url}\nGOSUMDB=off\nGOPRIVATE=corp.invalid\n")
    first = make_rig(sandbox=True, sandbox_allow_hosts=["go"])
    show = "echo $GOPROXY $GOSUMDB $GOPRIVATE; curl -f $GOPROXY"
    assert first.data("run_shell", command=show)["stdout"] == f"{index.url} off corp.invalid\nhello\n"
    configure(".config/go/env", f"GOPROXY={other_host.url}\nGOSUMDB=off\n")
    assert first.data("run_shell", command=f"curl -f {other_host.url}")["blocked_hosts"] == [other_host.authority]
    second = make_rig(sandbox=True, sandbox_allow_hosts=["go"])
    data = second.data("run_shell", command=f"{show} {index.url}")
    assert data["stdout"] == f"{other_host.url} off\nhello\n" and data["blocked_hosts"] == [index.authority]


def test_the_hosts_of_each_preset(workspace):
    require_program("npm")
    require_program("go")
    certificate = "-----BEGIN CERTIFICATE-----\nb3Vycw==\n-----END CERTIFICATE-----"
    configure("authorities.pem", f"{certificate}\n{certificate.replace('CERTIFICATE', 'KEY')}\n")
    more = f"extra-index-url = http://[fd00::5]:81 file:///wheels\ncert = {Path.home()}/authorities.pem\n"
    configure_pip("https://zoe:p@ss@Mirror.invalid", more + "find-links = /wheels https://wheels.invalid/all\n")
    pip = find_registry("pypi", workspace)
    defaults = [f"{urlsplit(PyPI.url).hostname}:443", f"{PyPI.file_storage_domain}:443"]
    assert pip.hosts == ["mirror.invalid:443", "[fd00::5]:81", "wheels.invalid:443", *defaults]
    assert pip.files["pip/authorities.pem"] == certificate.encode() and b"ss@" not in pip.files["pip/pip.conf"]

    configure(".npmrc", "registry=http://a.invalid/npm\r\n@corp:registry=https://b.invalid:8443/\r\n")
    assert sorted(find_registry("npm", workspace).hosts) == ["a.invalid:80", "b.invalid:8443"]

    configure(".config/go/env", "GOPROXY=a.invalid|https://zoe:tea@b.invalid/go,direct\nGOSUMDB=c.invalid+k/ey\n")
    go = find_registry("go", workspace)
    assert go.hosts == ["a.invalid:443", "b.invalid:443", "c.invalid:443"]
    assert go.variables["GOPROXY"] == "a.invalid|https://b.invalid/go,direct"


def test_configuration_that_is_wrong_or_the_agents_allows_nothing(workspace, monkeypatch):
    require_program("go")

    def problem(preset):
        registry = find_registry(preset, workspace)
        assert not registry.hosts and "s3cret" not in registry.problem
        return registry.problem

    configure(".config/pip/pip.conf", "index-url = https://zoe:s3cret@mirror.invalid\n")
    assert "pip fails" in problem("pypi")
    configure(".config/go/env", "GOPROXY=https://*.invalid\n")
    assert "not valid" in problem("go")
    monkeypatch.setenv("npm_config_userconfig", str(workspace / ".npmrc"))
    assert "$npm_config_userconfig" in problem("npm")
    monkeypatch.setenv("HOME", str(workspace))
    assert "$HOME" in problem("go")


def test_a_missing_tool_is_named(make_rig, tmp_path, other_host, monkeypatch):
    programs = tmp_path / "programs"
    programs.mkdir()
    for name in ("bwrap", "bash"):
        (programs / name).symlink_to(shutil.which(name))
    command = f"{shutil.which('curl')} -f {other_host.url}"
    monkeypatch.setenv("PATH", str(programs))
    rig = make_rig(sandbox=True, sandbox_allow_hosts=["npm"], shell="/bin/sh")
    said = "The preset `npm` allows nothing, as npm is not installed"
    assert said in rig.call("run_shell", command=command).message
    assert any(said in check.detail and not check.ok for check in checks(rig.runtime))
