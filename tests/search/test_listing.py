import os
import unicodedata

import pytest

TREE = dict.fromkeys(["b.py", "a/z.toml", "a/deep/x.py", "a.md", ".hidden.py", "build/out.py", ".git/HEAD"], "hi")
TREE[".gitignore"] = "\ufeffbuild/\r\n"


@pytest.fixture
def tree(write):
    write(TREE)


def listed(rig, **options):
    return [entry["path"] for entry in rig.data("file_list", **options)]


def test_a_list_is_sorted_and_says_what_it_left_out(rig, tree):
    assert listed(rig) == [".gitignore", ".hidden.py", "a", "a.md", "b.py"]
    assert "build/" in rig.call("file_list").message
    assert "build" in listed(rig, include_ignored=True)
    assert listed(rig, path="a", recursive=True) == ["a/deep", "a/deep/x.py", "a/z.toml"]
    assert listed(rig, path="build") == ["build/out.py"]


def test_a_cut_list_keeps_the_top_level_and_says_so(rig, tree):
    outcome = rig.call("file_list", recursive=True, max_entries=6)
    assert [entry["path"] for entry in outcome.data] == [".gitignore", ".hidden.py", "a", "a.md", "a/deep", "b.py"]
    assert "Cut at 6" in outcome.message
    assert "Cut" not in rig.call("file_list", max_entries=5).message


def test_kinds_of_file(rig, write, workspace):
    write({"../outside/sentinel": "", "file": "abc"})
    os.utime(workspace / "file", (5, 5))
    os.mkfifo(workspace / "pipe")
    for name, target in {"broken": "gone", "loop": ".", "out": "../outside"}.items():
        (workspace / name).symlink_to(target)
    entries = rig.data("file_list", recursive=True)
    assert entries[1] == {"path": "file", "type": "file", "size": 3, "modified": 5}
    assert [(entry["type"], entry.get("target")) for entry in entries] == [
        ("link", "gone"),
        ("file", None),
        ("link", "."),
        ("link", "../outside"),
        ("other", None),
    ]
    rig.fails("outside_workspace", "file_list", path="out")


def test_a_name_that_is_not_utf8_can_be_passed_back(rig, write):
    write({os.fsdecode(b"caf\xe9/menu"): ""})
    assert listed(rig, path=listed(rig)[0]) == ["caf\\xe9/menu"]


def test_private_folders_are_not_listed(make_rig, workspace):
    rig = make_rig(state_dir=workspace / "state")
    assert listed(rig, recursive=True, include_ignored=True) == []


def test_tree(rig, tree):
    whole = [".gitignore", ".hidden.py", "a/", "  deep/", "    x.py", "  z.toml", "a.md", "b.py"]
    assert rig.data("file_tree")["entries"] == whole
    assert rig.data("file_tree", cwd="a", depth=1)["entries"] == ["deep/", "z.toml"]
    cut = rig.data("file_tree", max_entries=5)
    assert (cut["entries"], cut["truncated"]) == ([entry for entry in whole if entry[0] != " "], True)


def test_a_missing_folder_is_an_error(rig, tree):
    assert rig.fails("not_found", "file_tree", cwd="a/depe").data["exists"] is False
    rig.fails("not_a_directory", "file_list", path="b.py")


@pytest.mark.parametrize(
    ("pattern", "paths"),
    [
        ("*.{py,toml}", [".hidden.py", "a/deep/x.py", "a/z.toml", "b.py"]),
        ("**/*.py", [".hidden.py", "a/deep/x.py", "b.py"]),
        ("./*.py", [".hidden.py", "b.py"]),
        ("a/*", ["a/z.toml"]),
        ("a/**", ["a/deep/x.py", "a/z.toml"]),
        ("{a/deep/*,?.md}", ["a.md", "a/deep/x.py"]),
        ("[!a-w].*", ["a/deep/x.py", "a/z.toml"]),
        ("de*/", ["a/deep"]),
    ],
)
def test_glob(rig, tree, pattern, paths):
    assert rig.data("file_glob", pattern=pattern) == {"paths": paths, "truncated": False}


def test_a_glob_starts_at_cwd_and_gives_paths_from_the_root(rig, tree, workspace):
    for pattern in ("deep/*.py", f"{workspace}/a/deep/*.py"):
        assert rig.data("file_glob", pattern=pattern, cwd="a")["paths"] == ["a/deep/x.py"]
    assert rig.data("file_glob", pattern="*.py", max_results=1) == {"paths": [".hidden.py"], "truncated": True}


def test_an_empty_glob_says_what_was_skipped(rig, tree):
    assert "build/" in rig.call("file_glob", pattern="out.py").message
    assert rig.data("file_glob", pattern="out.py", include_ignored=True)["paths"] == ["build/out.py"]


def test_a_glob_matches_either_unicode_form(rig, write):
    name = unicodedata.normalize("NFD", "café.txt")
    write({name: ""})
    assert rig.data("file_glob", pattern="caf\u00e9.*")["paths"] == [name]


@pytest.mark.parametrize("pattern", ["../*", "{1..999999}", "{a,b}" * 40, "!", "/"])
def test_a_bad_glob_is_an_error(rig, pattern):
    rig.fails("invalid_pattern", "file_glob", pattern=pattern)


@pytest.mark.parametrize("tool", ["file_list", "file_tree", "secret_scan"])
def test_a_walk_is_stopped_at_its_deadline(make_rig, tree, tool):
    assert make_rig(search_timeout_s=1e-9).fails("timeout", tool).data["truncated"] is True


def test_brackets_also_match_names_that_have_them(engine, rig, write):
    pages = ["app/(shop)/[id]/page.tsx", "app/[...slug]/[user-id].tsx", "app/[[...all]]/page.tsx"]
    write(dict.fromkeys([*pages, "app/i/a.tsx"], "hit"))
    for pattern, paths in {
        "app/(shop)/[id]/*.tsx": pages[:1],
        "app/(shop)/[id]/*.[jt]sx": pages[:1],
        "**/[id]/*.tsx": [pages[0], "app/i/a.tsx"],
        "app/[...slug]/[user-id].*": pages[1:2],
        "app/[[...all]]/**": pages[2:],
        r"**/\[id\]/*": pages[:1],
    }.items():
        assert rig.data("file_glob", pattern=pattern)["paths"] == paths, pattern
        assert [match["path"] for match in rig.data("file_grep", query="hit", glob=pattern)["matches"]] == paths


def test_a_glob_follows_a_link_that_it_names_and_tells_of_others(engine, rig, write, workspace):
    write({"packages/ui/src/a.ts": "hit", "app/b.ts": "hit", "../outside/c.ts": "hit"})
    (workspace / "app/ui").symlink_to("../packages/ui")
    (workspace / "out").symlink_to("../outside")
    for pattern in ("app/ui/src/*.ts", "./app/ui/**/*.ts", "app/ui/**"):
        assert rig.data("file_glob", pattern=pattern)["paths"] == ["packages/ui/src/a.ts"]
        assert rig.data("file_grep", query="hit", glob=pattern)["count"] == 1
    passed_by = rig.call("file_glob", pattern="app/**/*.ts")
    assert passed_by.data["paths"] == ["app/b.ts"] and "app/ui" in passed_by.message
    assert rig.data("file_glob", pattern="app/*/")["paths"] == ["app/ui"]
    rig.fails("outside_workspace", "file_glob", pattern="out/*.ts")
