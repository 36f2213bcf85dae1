"""What a change is told that it broke and mended."""

import pytest

BROKEN = "count: int = 'three'\n"


def edit(rig, path, old, new):
    return rig.data("file_edit", path=path, edits=[{"old": old, "new": new}])["diagnostics"]


def places(found):
    return [(each["path"], each["line"]) for each in found["items"]]


@pytest.mark.parametrize(
    "caller",
    [
        "from pkg.a import f\nf(1)\n",
        "from pkg import (\n    a,\n)\na.f(1)\n",
        "from pkg import f\nf(1)\n",
        "from pkg import g\ng(1)\n",
        "import middle\nmiddle.f(1)\n",
    ],
)
def test_a_broken_caller_is_reported_and_then_mended(language_server, rig, write, caller):
    write({"pkg/a.py": "def f(x): ...\n", "pkg/__init__.py": "from .a import f, f as g\n", "b.py": caller + BROKEN})
    write({"middle.py": "from pkg.a import f\n"})
    line = caller.count("\n")
    # Its other error is far from the call.
    write({"b.py": caller + "\n" * 10 + BROKEN})
    broke = edit(rig, "pkg/a.py", "(x)", "(x, y)")
    assert (broke["status"], places(broke)) == ("fresh", [("b.py", line)])
    mended = edit(rig, "pkg/a.py", "(x, y)", "(x, y=0)")
    assert (mended["status"], mended["items"]) == ("fresh", [])
    assert [each.split(": ")[0] for each in mended["mended"]] == [f"b.py:{line}"]


def test_old_findings_and_hints_are_a_count(language_server, rig, write):
    write({"a.py": BROKEN * 20 + "def f():\n    unused = 1\n", "b.py": "import a\n" + BROKEN})
    found = edit(rig, "a.py", "def f", "\n\nsize: str = 1\ndef f")
    assert [(each["line"], each.get("old")) for each in found["items"]] == [(23, None), (1, True), (2, True), (3, True)]
    assert (found["old"], found["hints"], found.get("mended")) == (21, 1, None)


def test_a_command_between_two_edits_is_not_blamed_on_the_second(language_server, rig, write):
    write({"a.py": "x = 1\n", "b.py": "import a\n"})
    edit(rig, "a.py", "1", "2")
    write({"b.py": "import a\n" + BROKEN})
    assert edit(rig, "a.py", "2", "3") == {"status": "fresh", "items": [], "old": 1}


@pytest.mark.parametrize("gone", ["pkg/a.py", "pkg"])
def test_a_deletion_breaks_importers_and_its_undo_mends_them(language_server, rig, write, gone):
    write({"pkg/a.py": "x = 1\n", "b.py": "from pkg.a import x\n"})
    assert places(rig.data("file_delete", path=gone, recursive=True)["diagnostics"]) == [("b.py", 1)]
    undone = rig.data("file_undo")["diagnostics"]
    assert (undone["items"], len(undone["mended"])) == ([], 1)


def test_built_files_and_namesakes_in_other_projects_are_not_checked(language_server, rig, write):
    caller = "from one.core import f\nf(1)\n"
    write({"one/core.py": "def f(x): ...\n", ".gitignore": "build/\n", "build/copy.py": caller})
    write({"two/pyproject.toml": "", "two/m.py": "from .core import f\n" + BROKEN})
    write({"three/pyproject.toml": '[tool.ty.environment]\nextra-paths = [".."]\n', "three/m.py": caller})
    found = edit(rig, "one/core.py", "(x)", "(x, y)")
    assert (places(found), found.get("old")) == ([("three/m.py", 2)], None)


def test_too_many_callers_are_not_called_clean(language_server, rig, write):
    write({"a.py": "def f(x): ...\n"} | {f"user{number}.py": "from a import f\n" for number in range(70)})
    found = edit(rig, "a.py", "(x)", "(x, y)")
    assert found["status"] == "pending" and "60 of 70" in found["note"]


@pytest.mark.parametrize("server", ["typescript", "typescript5"])
def test_typescript_errors_are_never_missed(language_server, request, rig, write, server):
    request.getfixturevalue(server)
    write({"lib/a.ts": "export function f(x: number) { return x; }\n", "lib/index.ts": 'export * from "./a";\n'})
    write({"b.ts": 'import { f as g } from "./lib";\ng(1);\n'})
    found = edit(rig, "lib/a.ts", "}\n", '}\nexport const bad: number = "s";\n')
    assert (found["status"], found["items"][0]["source"].split()[-1]) == ("fresh", "2322")
    assert places(edit(rig, "lib/a.ts", "(x: number)", "(x: number, y: number)"))[0] == ("b.ts", 2)


def test_an_empty_push_with_no_version_is_not_taken_for_clean(tap, rig, write):
    tap("textDocument.diagnostic")
    write({"unversioned": ""})
    assert rig.data("file_write", path="a.py", content="x = 1\n")["diagnostics"]["status"] == "pending"
    asked = rig.call("lsp_diagnostics", file="a.py")
    assert asked.data["status"] == "pending" and "no sign of having finished" in asked.message


def test_a_folder_is_checked_and_its_gaps_are_named(language_server, rig, write):
    write({f"src/m{number}.py": "" for number in range(12)} | {"src/deep/bad.py": BROKEN, "other.py": BROKEN})
    write({"src/a.go": "", "src/blob.py": b"\0\1", "src/built.py": BROKEN, ".gitignore": "built.py\n"})
    found = rig.call("lsp_diagnostics", file="src")
    assert [each["path"] for each in found.data["diagnostics"]] == ["src/deep/bad.py"]
    assert (found.data["status"], found.data["files"]) == ("fresh", 13)
    for gap in (".go (1)", "src/blob.py", "git ignores"):
        assert gap in found.message


def test_a_huge_change_restarts_the_server_instead_of_listing_its_files(tap, rig, write, monkeypatch):
    monkeypatch.setattr("toolrig_handlers.lsp.watching.MOST_EVENTS", 50)
    sent = tap()
    write({f"old/m{number}.py": "" for number in range(40)} | {"a.py": "import old.m1\n"})
    rig.data("file_move", source_path="old", destination_path="new")
    assert rig.data("lsp_diagnostics", file="a.py")["total"] == 1
    assert sent().count("initialize") == 2
