import pytest

from tests.files.trees import snapshot

HEADER = "--- a/f\n+++ b/f\n"


def envelope(body):
    return f"*** Begin Patch\n{body}*** End Patch\n"


def block(old, new, path="f"):
    return f"{path}\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


APPLIED = {
    "LF patch on BOM and CRLF": (
        b"\xef\xbb\xbfred\r\ngreen\r\n",
        HEADER + "@@ -1,2 +1,3 @@\n red\n+teal\n green\n",
        b"\xef\xbb\xbfred\r\nteal\r\ngreen\r\n",
    ),
    "CRLF patch on LF": (b"a\nb\n", (HEADER + "@@ -1,2 +1,2 @@\n a\n-b\n+c\n").replace("\n", "\r\n"), b"a\nc\n"),
    "legacy bytes": (b"\xa3\nb\n", HEADER + "@@ -1,2 +1,2 @@\n £\n-b\n+é\n", b"\xa3\n\xe9\n"),
    "UTF-16": ("a\r\n".encode("utf-16"), HEADER + "@@ -1 +1 @@\n-a\n+é\n", "é\r\n".encode("utf-16")),
    "LF patch on CR": (b"a\rb\r", HEADER + "@@ -2 +2,2 @@\n-b\n+c\n+d\n", b"a\rc\rd\r"),
    "git's diff on CR": (b"a\rb", HEADER + "@@ -1 +1 @@\n-a\rb\n\\ No newline\n+a\rc\n\\ No newline\n", b"a\rc"),
    "shifted to the nearest": (b"x\n1\n2\n3\n4\nx\n", HEADER + "@@ -5 +5 @@\n-x\n+y\n", b"x\n1\n2\n3\n4\ny\n"),
    "counts too low": (b"a\nb\nc\n", HEADER + "@@ -1,1 +1,1 @@\n a\n-b\n+B\n+C\n c\n", b"a\nB\nC\nc\n"),
    "counts too high": (b"a\nb\n", HEADER + "@@ -1,9 +1,9 @@\n a\n-b\n+B\n\n", b"a\nB\n"),
    "no numbers": (b"a\nb\n", HEADER + "@@ ... @@\n-b\n+B", b"a\nB\n"),
    "blank context without its space": (b"a\n\nb\n", HEADER + "@@ -1,3 +1,3 @@\n a\n\n-b\n+B\n", b"a\n\nB\n"),
    "no context": (b"a\r\nb\r\n", HEADER + "@@ -1,0 +2 @@\n+x\n", b"a\r\nx\r\nb\r\n"),
    "hunks out of order": (b"a\nb\nc\n", HEADER + "@@ -3 +3 @@\n-c\n+C\n@@ -1 +1 @@\n-a\n+A\n", b"A\nb\nC\n"),
    "final newline dropped": (b"a\n", HEADER + "@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n", b"a"),
    "final newline added": (b"a", HEADER + "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n", b"a\n"),
    "missing final newline kept": (b"a\r\nb", HEADER + "@@ -2 +2,2 @@\n b\n+c\n", b"a\r\nb\r\nc"),
    "lines that look like headers": (b"-- a\nz\n", HEADER + "@@ -1,2 +1,2 @@\n--- a\n+++ b\n z\n", b"++ b\nz\n"),
    "diff -u": (b"a\n", "--- f.orig\t2026-01-01\n+++ f\t2026-01-02\n@@ -1 +1 @@\n-a\n+b\n", b"b\n"),
    "diff -ru": (b"a\n", "diff -ru old/f new/f\n--- old/f\n+++ new/f\n@@ -1 +1 @@\n-a\n+b\n", b"b\n"),
    "mail": (
        b"a\n",
        f"Subject: x\n\n- why\n---\n f | 2 +-\n\ndiff --git a/f b/f\n{HEADER}@@ -1 +1 @@\n-a\n+b\n-- \n2.39.5\n\n",
        b"b\n",
    ),
    "fenced": (b"a\n", f"```diff\n{HEADER}@@ -1 +1 @@\n-a\n+b\n```\n", b"b\n"),
    "envelope": (b"a\r\nb\r\n", envelope("*** Update File: f\n@@\n a\n-b\n+c\n"), b"a\r\nc\r\n"),
    "envelope anchor": (b"p:\nx\nq:\nx\n", envelope("*** Update File: f\n@@ q:\n-x\n+y\n"), b"p:\nx\nq:\ny\n"),
    "envelope nested anchors": (
        b"class AB:\n def f():\n  x\nclass A:\n def e():\n  x\n def f():\n  x\nclass C:\n def f():\n  x\n",
        envelope("*** Update File: f\n@@ class A\n@@  def f\n-  x\n+  y\n"),
        b"class AB:\n def f():\n  x\nclass A:\n def e():\n  x\n def f():\n  y\nclass C:\n def f():\n  x\n",
    ),
    "envelope at the end": (b"x\nx\n", envelope("*** Update File: f\n@@\n-x\n+y\n*** End of File\n"), b"x\ny\n"),
    "envelope append": (b"x\n", envelope("*** Update File: f\n@@\n+y\n*** End of File\n"), b"x\ny\n"),
    "envelope that quotes nothing": (b"a\r\n", envelope("*** Update File: f\n@@\n+b\n"), b"a\r\nb\r\n"),
    "envelope with no @@": (b"a\n", envelope("*** Update File: f\n a\n+b\n"), b"a\nb\n"),
    "envelope append, then change": (b"a\nb\n", envelope("*** Update File: f\n@@\n+z\n@@\n-a\n+A\n"), b"A\nb\nz\n"),
    "padded markers": (b"a\n", " *** Begin Patch \n \n  *** Update File: f \n@@\n-a\n+b\n *** End Patch \n", b"b\n"),
    "end marker as context": (
        b"*** End Patch\n",
        envelope("*** Update File: f\n@@\n *** End Patch\n+b\n"),
        b"*** End Patch\nb\n",
    ),
    "here-document": (
        b"a\n",
        "apply_patch <<'EOF'\n" + envelope("*** Environment ID: x\n*** Update File: f\n@@\n-a\n+b\n") + "EOF\n",
        b"b\n",
    ),
    "blank context past the end": (b"a\n", envelope("*** Update File: f\n@@\n-a\n+b\n \n"), b"b\n"),
    "trailing space": (b"a  \nb\t\n", envelope("*** Update File: f\n@@\n a\n-b\n+c\n"), b"a  \nc\n"),
    "other indentation": (b"\tp:\n\t\tb\n", envelope("*** Update File: f\n@@\n p:\n-  b\n+  c\n"), b"\tp:\n\t\tc\n"),
    "plain punctuation": (
        "“a” — b\nc\n".encode(),
        envelope('*** Update File: f\n@@\n "a" - b\n-c\n+d\n'),
        "“a” — b\nd\n".encode(),
    ),
    "envelope delete and add": (b"x\n", envelope("*** Delete File: f\n*** Add File: f\n+y\n"), b"y\n"),
    "blocks in turn": (b"a\r\nb", block("a\n", "c\n") + block("c\nb\n", "c\nd\n"), b"c\r\nd"),
    "fenced block": (b"a\n", "`f`\n```py\n<<<<<<< SEARCH\na\n=======\nb\n=====\n>>>>>>> REPLACE\n```\n", b"b\n=====\n"),
}

REFUSED = {
    "empty": ("invalid_patch", ""),
    "prose": ("invalid_patch", "please change a to b"),
    "context without its space": ("invalid_patch", HEADER + "@@ -1,3 +1,3 @@\n-a\n+A\nx\n-x\n+y\n"),
    "binary": ("invalid_patch", "diff --git a/f b/f\nindex 1..2 100644\nBinary files a/f and b/f differ\n"),
    "submodule": ("invalid_patch", "diff --git a/m b/m\nnew file mode 160000\n"),
    "overlap": ("invalid_patch", HEADER + "@@ -1 +1 @@\n-a\n+b\n@@ -1 +1 @@\n-a\n+c\n"),
    "cut-off envelope": ("invalid_patch", "*** Begin Patch\n*** Update File: f\n@@\n-a\n+b\n"),
    "cut-off block": ("invalid_patch", "f\n<<<<<<< SEARCH\na\n=======\nb\n"),
    "block without a path": ("invalid_patch", block("a\n", "b\n", path="")),
    "block after a sentence": ("invalid_patch", block("", "b\n", path="Create this file:")),
    "insertion in a missing file": ("not_found", "--- a/gone\n+++ b/gone\n@@ -30,0 +31 @@\n+a\n"),
    "ambiguous envelope": ("ambiguous_match", envelope("*** Update File: f\n@@\n-x\n+y\n")),
    "ambiguous block": ("ambiguous_match", block("x\n", "y\n")),
    "no place": ("no_match", envelope("*** Update File: f\n@@ def gone\n+y\n")),
    "ambiguous with white space ignored": ("ambiguous_match", envelope("*** Update File: f\n@@\n-  x\n+y\n")),
    "partial deletion": ("no_match", "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"),
    "adds what exists": ("already_exists", "--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n"),
    "envelope adds what exists": ("already_exists", envelope("*** Add File: new\n+a\n*** Add File: f\n+a\n")),
    "missing file": ("not_found", envelope("*** Delete File: f\n*** Delete File: gone\n")),
    "git hook": ("denied_path", envelope("*** Add File: .git/hooks/pre-commit\n+a\n")),
    "fails on the disk": ("not_a_directory", envelope("*** Add File: d/a\n+a\n*** Add File: d/a/b\n+a\n")),
}


@pytest.mark.parametrize("case", APPLIED)
def test_a_patch_applies(rig, put, case):
    before, patch, after = APPLIED[case]
    path = put("f", before)
    assert rig.data("file_patch", patch=patch)["files"] == [{"path": "f", "action": "modified"}]
    assert path.read_bytes() == after


@pytest.mark.parametrize("case", REFUSED)
def test_a_refused_patch_changes_nothing(rig, workspace, put, case):
    put("f", "a\nx\nx\n")
    before = snapshot(workspace)
    assert rig.fails(REFUSED[case][0], "file_patch", patch=REFUSED[case][1]).data["ok"] is False
    assert snapshot(workspace) == before
    assert rig.data("file_undo", action="list")["changes"] == []


def test_an_inexact_match_is_reported(rig, put):
    put("f", "a \n")
    assert "white space" in rig.call("file_patch", patch=envelope("*** Update File: f\n@@\n-a\n+b\n")).message
    assert not rig.call("file_patch", patch=envelope("*** Update File: f\n@@\n-b\n+c\n")).message


def test_a_bad_hunk_names_its_file_and_number(rig, put):
    good, _ = put("p", "a\n"), put("q", "one\ntwo\n")
    patch = (
        "--- a/p\n+++ b/p\n@@ -1,2 +1,2 @@\n-a\n+b\n--- a/q\n+++ b/q\n@@ -1 +1 @@\n-one\n+1\n@@ -2 +2 @@\n-twa\n+2\n"
    )
    message = rig.fails("no_match", "file_patch", patch=patch).message
    assert "Hunk 2 of q" in message
    assert "-twa\n+two" in message
    assert good.read_text() == "a\n"


def test_an_envelope_moves_adds_and_deletes_under_cwd(rig, workspace, put):
    put("app/old/a.sh", "one\n").chmod(0o755)
    put("app/junk", b"\0")
    before = snapshot(workspace)
    body = (
        "*** Update File: old/a.sh\n*** Move to: new/b.sh\n@@\n-one\n+two\n*** Add File: c\n+c\n*** Delete File: junk\n"
    )
    assert rig.data("file_patch", patch=envelope(body), cwd="app")["files"] == [
        {"path": "app/new/b.sh", "action": "renamed", "old_path": "app/old/a.sh"},
        {"path": "app/c", "action": "created"},
        {"path": "app/junk", "action": "deleted"},
    ]
    assert snapshot(workspace / "app") == {"new": "folder", "new/b.sh": (b"two\n", True), "c": (b"c\n", False)}
    rig.data("file_undo")
    assert snapshot(workspace) == before


def test_an_empty_search_creates_a_file_but_never_overwrites_one(rig, workspace):
    rig.data("file_patch", patch=block("", "hi\n", path="docs/new.md"))
    rig.fails("no_match", "file_patch", patch=block("", "again\n", path="docs/new.md"))
    assert (workspace / "docs/new.md").read_text() == "hi\n"
