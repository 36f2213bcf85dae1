import hashlib
import os

import pytest

from toolrig.testing import require_program


def add_hook(repo, name, script):
    repo.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (repo.folder / ".git/hooks" / name).chmod(0o755)


@pytest.mark.parametrize("name", ["inner/f", "inner/new", "inner/deep/g"])
def test_a_changed_submodule_is_named(repo, make_repo, rig, name):
    make_repo("inner/deep").commit({"g": "1"})
    make_repo("inner").commit({"f": "1"})
    repo.commit({"a": "1"})
    assert rig.data("git_status")["clean"]
    repo.write({name: "22"})
    status = rig.data("git_status")
    assert (status["clean"], status["changes"]) == (False, [{"path": "inner", "status": " M"}])
    assert "submodules are not included: inner" in rig.call("git_diff").message
    for arguments in ({"all": True}, {"paths": [name]}):
        message = rig.fails("nothing_to_commit", "git_commit", message="Try", **arguments).message
        assert "not included: inner" in message and "Unchanged" not in message
    repo.write({"a": "22"})
    assert "not included: inner" in rig.call("git_commit", message="All", all=True).message


@pytest.fixture
def filtered(repo):
    repo.git("config", "filter.upper.clean", "tr a-z A-Z")
    repo.commit({".gitattributes": "*.up filter=upper\n", "f.up": "quiet\n"})
    os.utime(repo.folder / "f.up", (1, 1))
    repo.git("update-index", "--refresh")
    return repo


def test_a_touched_filtered_file_blocks_no_commit(filtered, rig):
    os.utime(filtered.folder / "f.up", (2, 2))
    filtered.write({"a": "1"})
    rig.fails("needs_filter", "git_commit", message="Named", paths=["f.up"])
    done = rig.call("git_commit", message="All", all=True)
    assert done.data["paths"] == ["a"] and "f.up" in done.message
    assert (filtered.git("show", "HEAD:f.up"), filtered.git("status", "--porcelain")) == ("QUIET", "")


def test_a_changed_filtered_file_is_committed_with_hooks(filtered, rig):
    filtered.write({"f.up": "much louder\n"})
    assert "hooks: true" in rig.fails("needs_filter", "git_commit", message="All", all=True).message
    assert rig.data("git_commit", message="All", all=True, hooks=True)["paths"] == ["f.up"]
    assert filtered.git("show", "HEAD:f.up") == "MUCH LOUDER"


def test_an_lfs_file_is_judged_by_its_hash(repo, rig):
    repo.git("config", "filter.lfs.clean", "sha256sum | sed 's/^/oid sha256:/; s/  -//'")
    repo.commit({".gitattributes": "*.bin filter=lfs\n", "f.bin": "one"})
    assert hashlib.sha256(b"one").hexdigest() in repo.git("show", "HEAD:f.bin")
    os.utime(repo.folder / "f.bin", (1, 1))
    assert rig.data("git_status")["clean"]
    repo.write({"f.bin": "two"})
    rig.fails("needs_filter", "git_commit", message="All", all=True)


def test_a_failing_hook_stops_the_commit_and_is_quoted(repo, rig):
    repo.commit({"a": "1"})
    add_hook(repo, "pre-commit", "echo 'a: trailing space'; exit 3")
    repo.write({"a": "22"})
    assert "a: trailing space" in rig.fails("git_failed", "git_commit", message="Try", all=True, hooks=True).message
    assert repo.git("rev-list", "--count", "HEAD") == "1"


def test_hooks_may_change_the_commit(repo, rig):
    add_hook(repo, "pre-commit", "echo made > made; git add made")
    add_hook(repo, "commit-msg", 'echo Checked > "$1"')
    repo.write({"a": "1"})
    data = rig.data("git_commit", message="Try", paths=["a"], hooks=True)
    assert (data["commit"]["subject"], data["paths"]) == ("Checked", ["a", "made"])


def test_signing_runs_with_hooks(repo, rig):
    repo.write(
        {".git/sign": "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo mark\n", "a": ""}
    )
    (repo.folder / ".git/sign").chmod(0o755)
    repo.git("config", "gpg.program", str(repo.folder / ".git/sign"))
    repo.git("config", "commit.gpgSign", "true")
    rig.data("git_commit", message="Signed", all=True, hooks=True)
    assert "gpgsig mark" in repo.git("cat-file", "commit", "HEAD")


@pytest.mark.parametrize("setting", ["sandbox_commands", "sandbox"])
def test_hooks_follow_the_mode_and_the_sandbox(repo, make_rig, tmp_path, setting):
    require_program("bwrap")
    add_hook(repo, "pre-commit", f"touch inside; touch {tmp_path}/outside; true")
    repo.write({"a": "1", "other": "1"})
    repo.git("add", "other")
    arguments = {"message": "Try", "paths": ["a"], "hooks": True}
    make_rig(mode="allowlist").fails("mode_refused", "git_commit", **arguments)
    make_rig(mode="guarded").fails("nobody_to_ask", "git_commit", **arguments)
    data = make_rig(**{setting: True}).data("git_commit", **arguments)
    assert (data["paths"], data["commit"]["author"]) == (["a"], "Dev")
    assert repo.git("diff", "--cached", "--name-only") == "other"
    assert (repo.folder / "inside").exists() and not (tmp_path / "outside").exists()
