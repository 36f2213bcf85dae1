import os
import unicodedata

import pytest

from toolrig import ToolError, Workspace
from toolrig.files import changes


@pytest.fixture
def outside(workspace):
    folder = workspace.parent / "outside"
    folder.mkdir()
    (folder / "sentinel").write_text("safe")
    yield folder
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"sentinel": "safe"}


@pytest.mark.parametrize("path", ["../outside/sentinel", "door/sentinel", "direct", "loop/../door/sentinel"])
def test_paths_that_lead_outside_are_refused(rig, workspace, outside, path):
    (workspace / "door").symlink_to(outside)
    (workspace / "direct").symlink_to(outside / "sentinel")
    (workspace / "loop").symlink_to("loop")
    for outcome in (
        rig.call("file_read", path=path),
        rig.call("file_write", path=path, content="x"),
        rig.call("file_edit", path=path, edits=[{"old": "safe", "new": "x"}]),
        rig.call("file_patch", patch=f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-safe\n+x\n"),
    ):
        assert outcome.code in (("outside_workspace", "io_error") if "loop" in path else ("outside_workspace",))


@pytest.mark.parametrize("swapped", ["sub", "sub/sentinel"])
def test_a_symlink_swapped_in_after_the_check_leads_nowhere(workspace, outside, put, swapped):
    put("sub/sentinel", "mine")
    location = Workspace(workspace).resolve("sub/sentinel")
    (workspace / swapped).rename(workspace / "away")
    (workspace / swapped).symlink_to(outside / swapped.removeprefix("sub").lstrip("/"))
    for attempt in (location.reader, location.create, lambda: location.open(os.O_WRONLY | os.O_TRUNC)):
        with pytest.raises(ToolError):
            attempt()


def test_a_change_does_not_follow_a_folder_swapped_while_it_waited(rig, workspace, outside, put, as_call):
    put("sub/sentinel", "mine")

    async def swap_then_write(call):
        location = call.workspace.resolve("sub/sentinel", write=True)
        async with changes.begin(call, location) as change:
            (workspace / "sub").rename(workspace / "away")
            (workspace / "sub").symlink_to(outside)
            await change.write(location, b"damage")

    with pytest.raises(ToolError, match="not a folder"):
        as_call(rig, swap_then_write)


@pytest.mark.parametrize("name", [".env", "app/.env.local", "prod.env", ".ssh/id_ed25519", "tls/server.key", ".ENV"])
def test_secret_files_are_denied(rig, put, name):
    put(name, "A=1")
    rig.fails("denied_path", "file_read", path=name)
    rig.fails("denied_path", "file_write", path=name, content="")
    rig.fails("denied_path", "file_move", source_path=name, destination_path="plain.txt")
    assert rig.runtime.workspace.is_denied(name)


@pytest.mark.parametrize("name", [".env.example", "secrets.py", "credentials/a.md", "id_rsa.pub", ".env/bin/activate"])
def test_a_word_in_a_name_denies_nothing(rig, put, name):
    put(name, "fine")
    assert rig.data("file_read", path=name)["content"] == "fine"


def test_env_look_alikes_are_read_unless_the_user_denies_them(make_rig, rig, put):
    names = [".env.dist", ".env.schema", ".env.d.ts", "a/.env.defaults", ".env.example.local", "app.example.env"]
    for name in names:
        put(name, "fine")
        assert rig.data("file_read", path=name)["content"] == "fine"
    assert all(map(rig.runtime.workspace.is_denied, [".env.production", ".env.dist.local", ".env.test", ".env.ts"]))
    for rules in ([".env.*"], [*rig.runtime.settings.denied_paths, ".env.dist"]):
        make_rig(denied_paths=rules).fails("denied_path", "file_read", path=".env.dist")


def test_links_to_and_from_denied_names_are_denied(rig, workspace, put):
    put("a/.env", "A=1")
    put("settings", "A=1")
    (workspace / "alias").symlink_to("a/.env")
    (workspace / ".env").symlink_to("settings")
    rig.fails("denied_path", "file_read", path="alias")
    rig.fails("denied_path", "file_read", path=".env")


def test_configured_globs_hold_through_moves_and_the_trash(make_rig, put):
    rig = make_rig(denied_paths=["/config/prod.yml"])
    put(".env", "A=1")
    put("config/prod.yml", "secret")
    assert rig.call("file_read", path=".env").ok
    rig.fails("denied_path", "file_move", source_path="config", destination_path="open")
    kept = rig.data("file_delete", path="config", recursive=True)["trash_path"]
    rig.fails("denied_path", "file_read", path=f"{kept}/prod.yml")
    rig.data("file_move", source_path=kept, destination_path="config")


@pytest.mark.parametrize("name", [".git/config", ".git/hooks/pre-commit", "lib/.git/config", ".git/modules/m/config"])
def test_git_settings_can_be_read_but_not_changed(rig, put, name):
    path = put(name, "old")
    put("mine", "new")
    assert rig.data("file_read", path=name)["content"] == "old"
    rig.fails("denied_path", "file_write", path=name, content="new")
    rig.fails("denied_path", "file_delete", path=name)
    rig.fails("denied_path", "file_move", source_path="mine", destination_path=name, overwrite=True)
    rig.fails("denied_path", "file_move", source_path=".git", destination_path="unguarded")
    assert path.read_text() == "old"


def test_a_state_folder_inside_the_workspace_cannot_be_carried_off(make_rig, workspace):
    rig = make_rig(state_dir=workspace / "var" / "state")
    rig.fails("denied_path", "file_move", source_path="var", destination_path="open")
    rig.fails("denied_path", "file_delete", path="var", recursive=True)


def test_a_missing_path_suggests_near_ones(rig, workspace, put):
    put("src/main.py", "")
    put("lib/deep/util.py", "")
    missing = rig.fails("not_found", "file_read", path="src/mian.py")
    assert "`src/main.py`" in missing.message
    assert (
        missing.data.items()
        >= {
            "status": "not_found",
            "error_type": "FileNotFoundError",
            "path": str(workspace / "src/mian.py"),
            "exists": False,
            "nearest_existing_parent": "src",
            "nearest_parent_entries": ["main.py"],
            "truncated": False,
        }.items()
    )
    elsewhere = rig.fails("not_found", "file_edit", path="util.py", edits=[{"old": "a", "new": "b"}])
    assert elsewhere.data["suggestions"] == ["lib/deep/util.py"]


@pytest.mark.parametrize(("stored", "asked"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_name_is_found_in_either_unicode_form(rig, put, stored, asked):
    path = put(unicodedata.normalize(stored, "résumé/café.txt"), "old")
    assert not rig.data("file_write", path=unicodedata.normalize(asked, "résumé/café.txt"), content="new")["created"]
    assert [each.read_text() for each in path.parent.iterdir()] == ["new"]


def test_a_name_that_is_not_utf8_goes_out_and_comes_back(rig, put):
    path = put(os.fsdecode(b"caf\xe9.txt"), "old")
    shown = rig.fails("not_found", "file_read", path="nothing").data["nearest_parent_entries"][0]
    assert rig.data("file_write", path=shown, content="new")["path"] == "caf\\xe9.txt"
    assert rig.data("file_undo")["paths"] == [shown]
    assert path.read_text() == "old"


@pytest.mark.parametrize("path", ["a\0b", "x" * 300, "é/" * 2_000 + "f"], ids=len)
def test_impossible_names_are_clear_errors(rig, path):
    rig.fails("invalid_argument", "file_write", path=path, content="")


def test_a_tilde_is_the_home_folder_unless_something_has_that_name(rig, workspace, put, monkeypatch):
    monkeypatch.setenv("HOME", str(workspace.parent))
    rig.fails("outside_workspace", "file_write", path="~/notes", content="x")
    assert rig.data("file_write", path=f"~/{workspace.name}/notes", content="x")["path"] == "notes"
    put("~/notes", "literal")
    assert rig.data("file_read", path="~/notes")["content"] == "literal"
