"""An agent's ordinary day under `toolrig serve --sandbox`."""

import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from mcp import StdioServerParameters

from tests.support.stand_ins import free_port
from toolrig.testing import require_program
from toolrig.testing.servers import TOOLRIG, connect

NOBODY = 65534
NEEDED = (Path(sys.base_prefix), Path(sys.prefix), Path(__file__).parents[2])


def as_nobody():
    """What runs a program as that user, who is shown Python and this project even if they lie in root's home."""
    closed = {above for path in NEEDED for above in path.parents if not above.stat().st_mode & stat.S_IXOTH}
    options = [word for folder in sorted(closed) for word in ("--tmpfs", folder)]
    for path in NEEDED:
        if closed.intersection(path.parents):
            options += [word for above in reversed(path.parents) for word in ("--dir", above)]
            options += ["--ro-bind", path, path]
    user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    return list(map(str, ["bwrap", "--dev-bind", "/", "/", "--cap-add", "ALL", *options, "--chdir", "/", *user]))


@pytest.fixture(params=["root", "an ordinary user"])
def agent(request, index):
    if request.param == "root" and os.getuid() != 0:
        pytest.skip("only root can be root")
    with tempfile.TemporaryDirectory() as folder:
        home, workspace = Path(folder), Path(folder, "project")
        workspace.mkdir()
        shutil.copy(Path.home() / ".gitconfig", home)
        subprocess.run(["git", "init", "-q", workspace], check=True)
        (workspace / ".env").write_text("PASSWORD=tea\n")
        program = list(TOOLRIG)
        if request.param != "root" and os.getuid() == 0:
            subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", home], check=True)
            program = [*as_nobody(), *program]
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "TOOLRIG_SANDBOX_ALLOW_HOSTS": f"*.example.invalid, {index.authority}",
            "TOOLRIG_SANDBOX_MAX_PROCESSES": "200",
            "TOOLRIG_BROWSER_EXECUTABLE": require_program("chromium", "chromium-browser", "google-chrome"),
        }
        arguments = [*program[1:], "serve", "--sandbox", "--workspace", str(workspace)]
        with connect(StdioServerParameters(command=program[0], args=arguments, env=env), workspace) as session:
            yield session, request.param


@pytest.mark.timeout(600)
def test_install_serve_browse_and_commit(agent, index, other_host):
    require_program("npm")
    rig, user = agent

    def sh(command):
        data = rig.data("run_shell", command=command, timeout_s=300)
        assert data["ok"] and data["sandbox"] == "bubblewrap", data
        return data["stdout"]

    assert "sandbox" in rig.client.instructions[:250]
    assert (sh("id -u") == "0\n") == (user == "root")
    assert sh("grep -E '^(CapEff|CapPrm|NoNewPrivs)' /proc/self/status | cut -f2").split() == ["0" * 16, "0" * 16, "1"]

    sh("python3 -m venv .venv")
    sh(f".venv/bin/pip install --disable-pip-version-check --trusted-host 127.0.0.2 -i {index.url}/simple teapot")
    sh(f"echo {{}} >package.json; npm install --no-audit --no-update-notifier --registry {index.url} teapot")
    sh(".venv/bin/python -c 'import teapot; print(teapot.BREW)' >index.html")
    sh("""node -p 'require("teapot")' >>index.html""")

    refused = rig.call("run_shell", command=f"curl -fsS {other_host.url}")
    assert refused.data["blocked_hosts"] == [other_host.authority] and "sandbox_allow_hosts" in refused.message
    direct = rig.call("run_shell", command=f"curl -fsS --noproxy '*' {other_host.url}")
    assert direct.data["exit_code"] == 7 and "The sandbox may be the cause" in direct.message
    assert other_host.seen == []

    port = free_port()
    job = rig.data("job_start", command=f".venv/bin/python -m http.server -b 127.0.0.1 {port}")["job_id"]
    try:
        assert rig.data("job_tail", job_id=job, until="Serving", wait_s=60)["matched"]
        assert sh(f"curl -fsS localhost:{port}") == "from pip\nfrom npm\n"
        page = rig.data("browser_session", action="start", url=f"http://127.0.0.1:{port}/")
        assert "from pip from npm" in str(rig.data("browser_snapshot", session_id=page["session_id"]))
    finally:
        rig.data("job_stop", job_id=job)

    sh("printf '.venv\\nnode_modules\\n' >.gitignore; git add -A; git commit -qm 'Serve tea'")
    assert sh("git log --format='%an <%ae>'") == 'Zoë "Z" Tester <zoe@example.com>\n'
    assert sh("git ls-files").split() == [".gitignore", "index.html", "package-lock.json", "package.json"]
    sh("! cat .env && ! touch .git/hooks/pre-commit")

    if user != "root":
        crowd = "import _thread, time\nfor _ in range(250): _thread.start_new_thread(time.sleep, (99,))"
        assert "sandbox_max_processes" in rig.call("run_python", code=crowd).message
