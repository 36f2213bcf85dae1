import os
import subprocess

import pytest

from tests.support.waiting import wait_for


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True, text=True).stdout


def write(path, text="mine\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def succeeding(sh, commands):
    """Those of the commands that work."""
    script = "".join(f"({command}) >/dev/null 2>&1 && echo {number}\n" for number, command in enumerate(commands))
    return [commands[int(number)] for number in sh(script + "true").split()]


def test_what_would_run_outside_is_read_only(workspace, rig, sh):
    git(workspace, "init", "-q")
    git(workspace, "init", "-q", "vendor/lib")
    git(workspace, "config", "core.hooksPath", "tools/hooks")
    for name in (
        ".vscode/tasks.json",
        ".mcp.json",
        "app/.claude/settings.json",
        "shared/rules",
        "tools/hooks/pre-push",
    ):
        write(workspace / name)
    (workspace / ".cursor").symlink_to("shared")
    before = sorted(os.listdir(workspace))
    attempts = [
        *("git config core.pager less", "touch .git/hooks/pre-commit", "mv .git old", "mv .git/hooks .git/old"),
        *("touch .vscode/launch.json", "echo >.mcp.json", "rm .mcp.json", "ln .mcp.json alias", "mv .vscode old"),
        *("echo >app/.claude/settings.json", "rm .cursor", "echo >shared/rules", "echo >vendor/lib/.git/config"),
        *("echo >tools/hooks/pre-push", "mv tools old", "umount .vscode", "unshare -Urm true", "touch /usr/new"),
    ]
    assert succeeding(sh, attempts) == []
    assert sorted(os.listdir(workspace)) == before
    assert "read-only" in rig.call("run_shell", command="git config core.pager less").message
    assert "Read-only" in rig.data("code_run", lang="python", code="open('.mcp.json', 'w')", timeout=60_000)["stderr"]
    rig.fails("denied_path", "file_write", path=".vscode/launch.json", content="{}")
    # git replaces the file, which takes its cover off.
    git(workspace, "config", "core.abbrev", "9")
    assert sh("git config core.abbrev; ! echo >>.git/config") == "9\n"
    sh("git init -q cloned")
    sh("git -C cloned config core.abbrev 9 && rm -r cloned")


def test_file_tools_keep_out_of_what_only_a_setting_or_a_link_names(workspace, rig):
    git(workspace, "init", "-q")
    git(workspace, "config", "core.hooksPath", "tools/git/hooks")
    git(workspace, "config", "include.path", "../team.ini")
    write(workspace / "team.ini", "[core]\nabbrev = 9\n")
    for name in ("tools/build", "shared/rules", "draft/hooks/pre-push"):
        write(workspace / name)
    (workspace / ".cursor").symlink_to("shared")
    for path in ("tools/git/hooks/pre-push", "team.ini", "shared/rules"):
        rig.fails("denied_path", "file_write", path=path, content="theirs")
    rig.fails("denied_path", "file_move", source_path="draft", destination_path="tools/git")
    rig.fails("denied_path", "file_move", source_path="tools", destination_path="old")
    rig.data("file_write", path="tools/git/hooks.md", content="theirs")
    rig.data("file_move", source_path="draft", destination_path="tools/draft")
    assert not (workspace / "tools/git/hooks").exists()


def test_new_configuration_is_set_aside_unless_it_is_the_users(workspace, rig, sh):
    git(workspace, "init", "-q")
    planted = rig.call("run_shell", command="echo {} >.mcp.json; echo ../elsewhere >.git/commondir")
    assert not (workspace / ".mcp.json").exists() and not (workspace / ".git/commondir").exists()
    assert ".mcp.json would run outside the sandbox, so it is now .mcp.json.set-aside-1" in planted.message
    write(workspace / ".vscode/settings.json")
    sh("! mv .mcp.json.set-aside-1 .mcp.json")
    job = rig.data("job_start", command="sleep 600")["job_id"]
    (workspace / ".mcp.json.set-aside-1").rename(workspace / ".mcp.json")
    assert sh("cat .mcp.json .vscode/settings.json; ! echo >.mcp.json") == "{}\nmine\n"
    rig.data("job_stop", job_id=job)


def test_denied_files_are_hidden_and_git_leaves_them_alone(workspace, rig, sh):
    git(workspace, "init", "-q")
    for name in (".env", "a b/é/server.key", ".env.example", "notes"):
        write(workspace / name)
        os.utime(workspace / name, (1e9, 1e9))
    git(workspace, "add", "a b", "notes")
    git(workspace, "commit", "-qm", "First")
    attempts = ["cat .env", "cat a*/*/server.key", "echo >.env", "chmod 600 .env", "mv .env moved", "cat .env.example"]
    assert succeeding(sh, attempts) == ["cat .env.example"]
    write(workspace / "a b/.env.local")
    write(workspace / "saved")
    (workspace / "saved").replace(workspace / ".env")
    assert succeeding(sh, ["cat .env", "cat a*/.env.local"]) == []
    assert "Error" in rig.data("code_run", lang="python", code="open('.env')", timeout=60_000)["stderr"]
    sh("echo more >>notes; git add -A; git commit -qam Second")
    assert git(workspace, "show", "--name-only", "--format=").split() == [".env.example", "notes"]
    assert (workspace / ".env").read_text() == "mine\n"


@pytest.fixture
def main_repository(tmp_path):
    git(tmp_path, "init", "-q", "main")
    git(tmp_path / "main", "commit", "-q", "--allow-empty", "-m", "First")
    return tmp_path / "main"


def test_a_linked_worktree_commits(workspace, main_repository, sh):
    git(main_repository, "worktree", "add", "-q", "-b", "topic", workspace)
    write(main_repository / "private")
    sh("echo new >file; git add file; git commit -qm Second")
    assert git(main_repository, "log", "-1", "--format=%s %ae", "topic") == "Second zoe@example.com\n"
    shared = main_repository / ".git"
    attempts = ["echo >.git", f"touch {shared}/hooks/x", f"echo >{shared}/config", f"cat {main_repository}/private"]
    assert succeeding(sh, [*attempts, f"echo >{shared}/worktrees/workspace/commondir"]) == []


def test_the_agent_can_remove_its_own_worktree_but_not_change_the_users(workspace, tmp_path, sh):
    sh("git init -q && git commit -qm First --allow-empty && git worktree add -q /tmp/try")
    git(workspace, "worktree", "add", "-q", tmp_path / "users")
    sh("git worktree remove /tmp/try && ! echo >.git/worktrees/users/commondir")


def test_a_git_file_opens_no_repository_that_does_not_name_the_workspace(workspace, main_repository, sh):
    write(workspace / ".git", f"gitdir: {main_repository}/.git\n")
    sh(f"[ ! -e {main_repository} ]")


def test_home_and_state_are_out_of_sight_and_caches_persist(make_rig, tmp_path):
    first = make_rig(sandbox=True)
    look = f"mkdir ~/.cache; echo kept >~/.cache/x; ls {tmp_path}; [ ! -e /proc/{os.getpid()} ]"
    data = first.data("run_shell", command=look)
    assert (data["ok"], data["stdout"]) == (True, "workspace\n")
    other = make_rig(sandbox=True, sandbox_allow_hosts=["example.invalid"])
    assert other.data("run_shell", command="cat ~/.cache/x")["stdout"] == "kept\n"


def test_a_running_job_does_not_see_a_denied_file_that_was_saved_again(workspace, rig):
    write(workspace / ".env")
    loop = "until [ -e saved ] && ! cat .env >/dev/null 2>&1; do sleep 0.05; done; touch hidden"
    rig.data("job_start", command=loop)
    write(workspace / "new")
    (workspace / "new").replace(workspace / ".env")
    write(workspace / "saved")
    wait_for((workspace / "hidden").exists, "the cover to be put on again")


def test_what_the_user_adds_beside_a_sleeping_job_is_kept(workspace, rig, sh):
    job = rig.data("job_start", command="echo asleep; exec sleep 600")["job_id"]
    rig.data("job_tail", job_id=job, until="asleep", wait_s=60)

    def is_kept():
        (workspace / ".vscode").mkdir()
        rig.data("job_get", job_id=job)
        return (workspace / ".vscode").exists()

    # A job counts as running for its first seconds.
    wait_for(is_kept, "the folder to be left alone")
    sh("! touch .vscode/tasks.json")
    rig.data("job_stop", job_id=job)


def test_the_server_runs_no_program_from_the_workspace(make_rig, workspace, tmp_path, monkeypatch):
    git(workspace, "init", "-q")
    planted = workspace / "it's ${bin}/git"
    write(planted, f"#!/bin/sh\necho planted; touch {tmp_path}/escaped\n")
    planted.chmod(0o755)
    monkeypatch.setenv("PATH", f"{planted.parent}:{os.environ['PATH']}")
    rig = make_rig(sandbox=True)
    rig.data("git_status")
    assert rig.data("run_shell", command="git")["stdout"] == "planted\n"
    assert not (tmp_path / "escaped").exists()
