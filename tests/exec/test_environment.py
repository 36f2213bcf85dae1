"""What commands get of the user's variables and profile."""

import subprocess

import pytest

WITH_PASSWORD = "https://me:made0up@git.example.test/"


@pytest.mark.parametrize("secret", [(f"url.{WITH_PASSWORD}.insteadOf", "work:"), ("remote.work.url", WITH_PASSWORD)])
def test_git_keeps_its_other_settings_when_one_holds_a_password(make_rig, workspace, monkeypatch, secret):
    subprocess.run(["git", "init", "-q"], cwd=workspace, check=True)
    monkeypatch.setenv("GIT_CONFIG_COUNT", "2")
    for number, (key, value) in enumerate([secret, ("tea.kind", "green")]):
        monkeypatch.setenv(f"GIT_CONFIG_KEY_{number}", key)
        monkeypatch.setenv(f"GIT_CONFIG_VALUE_{number}", value)
    ran = make_rig().data("run_shell", command="git status && git config tea.kind && env")
    assert ran["ok"] and "\ngreen\n" in ran["stdout"] and "git.example.test" not in ran["stdout"]
    asked_for = make_rig(env_passthrough=["GIT_CONFIG_*"])
    assert asked_for.data("run_shell", command="echo $GIT_CONFIG_COUNT")["stdout"] == "2\n"


@pytest.mark.parametrize(
    ("passthrough", "seen"), [([], "//west"), (["AWS_*"], "id/secret/west"), (["AWS_SECRET_*"], "id/secret/west")]
)
def test_a_keys_id_and_secret_stay_or_go_together(make_rig, monkeypatch, passthrough, seen):
    for name, value in {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_REGION": "west"}.items():
        monkeypatch.setenv(name, value)
    command = "printf $AWS_ACCESS_KEY_ID/$AWS_SECRET_ACCESS_KEY/$AWS_REGION"
    assert make_rig(env_passthrough=passthrough).data("run_shell", command=command)["stdout"] == seen


def test_a_certificate_goes_with_its_key(rig, monkeypatch):
    monkeypatch.setenv("GIT_SSL_CERT", "me.crt")
    assert rig.data("run_shell", command="echo $GIT_SSL_CERT")["stdout"] == "me.crt\n"
    monkeypatch.setenv("GIT_SSL_KEY", "me.key")
    assert rig.data("run_shell", command="echo $GIT_SSL_CERT")["stdout"] == "\n"


def test_a_program_from_bashrc_gets_advice_that_works(rig, tmp_path, monkeypatch):
    (tmp_path / "greet-me").write_text("#!/bin/sh\necho hello\n")
    (tmp_path / "greet-me").chmod(0o755)
    (tmp_path / ".bashrc").write_text("case $- in *i*) ;; *) return;; esac\nPATH=$HOME:$PATH\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    message = rig.call("run_shell", command="greet-me").message
    assert "no profile" in message and "bash -ic" in message
    assert rig.data("run_shell", command="bash -ic 'greet-me'")["stdout"].endswith("hello\n")
