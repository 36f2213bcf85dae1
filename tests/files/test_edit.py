import hashlib
import os
import stat

import pytest

from toolrig import ToolError
from toolrig.files import Position, RangeEdit, changes
from toolrig.text.secrets import MARKER


def one(old, new, **options):
    return [{"old": old, "new": new, **options}]


def utf16(text):
    return b"\xff\xfe" + text.encode("utf-16-le", "surrogatepass")


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"qty=1\nna\xefve \xa3\n", "qty=1", "qty=2", b"qty=2\nna\xefve \xa3\n"),
        (b"na\xefve \x81\n", "naïve", "café €", b"caf\xe9 \x80 \x81\n"),
        (utf16("k=1\r\n"), "1", "é", utf16("k=é\r\n")),
        (utf16("k=1\r\n\ud800") + b"x", "1", "2", utf16("k=2\r\n\ud800") + b"x"),
        (b"a\r\nb\nc\r\nd", "b", "B", b"a\r\nB\nc\r\nd"),
        (b"a\r\nb\nc\r\nd", "a\nb\nc\nd", "a\nB\nnew\nc\nD", b"a\r\nB\nnew\nc\r\nD"),
        (b"\tup\r\n\tdown\r\n", "\tup\n\tdown", "\tup\n\tleft", b"\tup\r\n\tleft\r\n"),
        (b"a\r\nb\r\n", "a\r\nb", "a\r\nx\nb", b"a\r\nx\r\nb\r\n"),
        (b"a\nb\n", "a\r\n", "x\r\ny\r\n", b"x\ny\nb\n"),
        (b"a\rb\r", "a\nb", "a\nx\nb", b"a\rx\rb\r"),
        (b"\xef\xbb\xbfa\n", "a", "b", b"\xef\xbb\xbfb\n"),
        (b"\xc3\xa9\xc3\xa9 \xa3\nx\n", "£\nx", "£\nü", b"\xc3\xa9\xc3\xa9 \xa3\n\xc3\xbc\n"),
        pytest.param(b"x\n" * 40_000 + b"\xa3\n", "£", "é", b"x\n" * 40_000 + b"\xe9\n", id="late legacy byte"),
    ],
)
def test_only_the_edited_bytes_change(rig, put, before, old, new, after):
    path = put("f", before)
    assert rig.data("file_edit", path="f", edits=one(old, new))["sha256"] == hashlib.sha256(after).hexdigest()
    assert path.read_bytes() == after


def test_text_that_the_encoding_cannot_hold(rig, put):
    path = put("f", b"na\xefve\n")
    assert "U+65E5" in rig.fails("unencodable", "file_edit", path="f", edits=one("ve", "日")).message
    assert path.read_bytes() == b"na\xefve\n"


def test_links_and_mode_survive_an_edit_and_its_undo(rig, workspace, put):
    script = put("t.sh", "echo one\n")
    script.chmod(0o750)
    os.link(script, workspace / "hard")
    (workspace / "soft").symlink_to("t.sh")
    for text, step in [
        ("echo 2\n", lambda: rig.data("file_edit", path="soft", edits=one("one", "2"))),
        ("echo one\n", lambda: rig.data("file_undo")),
    ]:
        step()
        assert [(workspace / name).read_text() for name in ("t.sh", "hard", "soft")] == [text] * 3
        assert (workspace / "soft").is_symlink()
        assert (stat.S_IMODE(script.stat().st_mode), script.stat().st_nlink) == (0o750, 2)


def test_mode_and_owner_survive_an_atomic_replace(rig, put):
    path = put("f", "a")
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    path.chmod(0o2751)
    before = path.stat()
    with path.open() as reader:
        rig.data("file_write", path="f", content="b")
        assert reader.read() == "a"
    after = path.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)


def test_a_new_file_follows_the_umask(rig, workspace):
    usual = os.umask(0o027)
    try:
        rig.data("file_write", path="a/b/new", content="AAEC\n", encoding="base64")
    finally:
        os.umask(usual)
    assert (workspace / "a/b/new").read_bytes() == b"\0\1\2"
    assert stat.S_IMODE((workspace / "a/b/new").stat().st_mode) == 0o640


def test_refused_writes(rig, put):
    path = put("f", "old")
    rig.fails("already_exists", "file_write", path="f", content="x", overwrite=False)
    rig.fails("invalid_argument", "file_write", path="f", content="not base64!", encoding="base64")
    rig.fails("not_a_directory", "file_write", path="f/inner", content="x")
    rig.fails("too_large", "file_write", path="f", content="x" * (16 * 2**20 + 1))
    assert path.read_text() == "old"
    assert rig.data("file_undo", action="list")["changes"] == []


def test_a_stale_hash_is_refused(rig, put):
    path = put("f", "one")
    seen = rig.data("file_read", path="f")["sha256"]
    newer = rig.data("file_write", path="f", content="two", expected_sha256=seen)["sha256"]
    assert rig.fails("stale_file", "file_write", path="f", content="x", expected_sha256=seen).data["sha256"] == newer
    rig.fails("stale_file", "file_edit", path="f", edits=one("two", "x"), expected_sha256=seen)
    rig.fails("stale_file", "file_write", path="gone", content="x", expected_sha256=seen)
    assert path.read_text() == "two"


def test_binary_and_huge_files_are_not_edited(rig, put):
    path = put("f", b"a\0b")
    rig.fails("binary_file", "file_edit", path="f", edits=one("a", "b"))
    os.truncate(path, 64 * 2**20 + 1)
    rig.fails("too_large", "file_edit", path="f", edits=one("a", "b"))


def test_several_matches_need_replace_all(rig, put):
    path = put("f", "n=0\ngo()\nn=0\n")
    assert "lines 1 and 3" in rig.fails("ambiguous_match", "file_edit", path="f", edits=one("n=0", "n=1")).message
    assert path.read_text() == "n=0\ngo()\nn=0\n"
    assert rig.data("file_edit", path="f", edits=one("n=0", "n=0+1", replace_all=True))["replacements"] == 2
    assert path.read_text() == "n=0+1\ngo()\nn=0+1\n"


def test_edits_apply_in_order_and_all_or_none(rig, put):
    path = put("f", "a\n")
    assert "Edit 2 of 2" in rig.fails("no_match", "file_edit", path="f", edits=one("a", "b") + one("a", "c")).message
    assert path.read_text() == "a\n"
    diff = rig.data("file_edit", path="f", edits=one("a", "b") + one("b", "c"))["diff"]
    assert diff == "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+c\n"


def test_a_miss_shows_the_nearest_lines_and_the_difference(rig, put):
    lines = [f"value_{number} = {number * 7}\n" for number in range(1, 5_001)]
    put("f", "".join(lines))
    miss = rig.fails(
        "no_match", "file_edit", path="f", edits=one("".join(lines[2999:3039]).replace("21140", "21141"), "")
    )
    assert "lines 3000-3039" in miss.message
    assert "-value_3020 = 21141\n+value_3020 = 21140\n" in miss.message
    assert (
        "+value_4321 = 30247"
        in rig.fails("no_match", "file_edit", path="f", edits=one("value_4321 = 30248", "")).message
    )


@pytest.mark.parametrize(
    ("before", "old", "new", "rung", "after"),
    [
        ("a  \r\nb\r\n", "a\nb", "a\nc", "trailing_space", "a  \r\nc\r\n"),
        ("a\nb", "a \nb\n", "c\n", "trailing_space", "c"),
        ("a \nb\nz\n", "a\nb\n", "", "trailing_space", "z\n"),
        ("    if a:\n        b\n", "if a:\n    b", "if a:\n    if c:\n        b", "indentation",
         "    if a:\n        if c:\n            b\n"),
        ("\tif a:\n\t\tb\n", "  if a:\n    b", "  if a:\n    b\n      c\n\nd", "indentation",
         "\tif a:\n\t\tb\n\t\t\tc\n\nd\n"),
        ("\tb\n", "    b\n", "    if a:\n        b\n", "indentation", "\tif a:\n\t\tb\n"),
        ("  a\n  b\n", "      a\n      b", "      a\n      c", "indentation", "  a\n  c\n"),
    ],
)  # fmt: skip
def test_the_fuzzy_ladder(rig, put, before, old, new, rung, after):
    path = put("f", before)
    assert "fuzzy=true" in rig.fails("no_match", "file_edit", path="f", edits=one(old, new)).message
    assert rig.data("file_edit", path="f", edits=one(old, new), fuzzy=True)["match"] == rung
    assert path.read_bytes().decode() == after


def test_a_fuzzy_match_must_be_unique_on_its_rung(rig, put):
    path = put("f", "  a \n  b\n    a\n    b\n")
    assert rig.fails("ambiguous_match", "file_edit", path="f", edits=one("a\nb", "c"), fuzzy=True).data["lines"] == [
        1,
        3,
    ]
    rig.data("file_edit", path="f", edits=one("  a\n  b", "  c"), fuzzy=True)
    assert path.read_text() == "  c\n    a\n    b\n"


def test_the_marker_never_replaces_a_secret(rig, put, token):
    path = put("f", f"key = {token}\nport = 1\n")
    shown = rig.data("file_read", path="f")["content"]
    assert shown == f"key = {MARKER}\nport = 1\n"
    rig.fails("secret_overwrite", "file_write", path="f", content=shown)
    rig.fails("secret_overwrite", "file_edit", path="f", edits=one(shown, shown.replace("1", "2")))
    rig.fails("secret_overwrite", "file_patch", patch=f"--- f\n+++ f\n@@ -1 +1 @@\n-key = {MARKER}\n+k = {MARKER}\n")
    assert path.read_text() == f"key = {token}\nport = 1\n"


def test_work_around_a_secret_goes_through_without_showing_it(rig, put, token):
    path = put("f", f"key = {token}\nport = 1\n")
    outcomes = [
        rig.call("file_edit", path="f", edits=one("key = 5\nport = 1", "")),
        rig.call("file_edit", path="f", edits=one("port = 1", f"# logs say {MARKER}")),
        rig.call("file_patch", patch=f"--- f\n+++ f\n@@ -1 +1,2 @@\n key = {MARKER}\n+more\n"),
        rig.call("file_edit", path="f", edits=one(f"key = {MARKER}\n", "key = env()\n")),
    ]
    assert [outcome.ok for outcome in outcomes] == [False, True, True, True]
    assert not any(token in outcome.raw.model_dump_json() for outcome in outcomes)
    assert path.read_text() == f"key = env()\nmore\n# logs say {MARKER}\n"


def test_position_edits_to_many_files_are_one_change(rig, put, as_call):
    first, second = put("a.py", utf16("x\r\n'😀'; old()\r\n")), put("b.py", b"old = '\xa3'\n")

    async def rename(call, name):
        a, b = call.workspace.resolve("a.py"), call.workspace.resolve("b.py")
        async with changes.begin(call, a, b) as change:
            await change.edit(a, [RangeEdit(Position(1, 6), Position(1, 9), name)])
            await change.edit(b, [RangeEdit(Position(0, 0), Position(0, 3), name)])

    with pytest.raises(ToolError, match="cannot hold"):
        as_call(rig, lambda call: rename(call, "日"))
    assert first.read_bytes() == utf16("x\r\n'😀'; old()\r\n")
    as_call(rig, lambda call: rename(call, "né"))
    assert (first.read_bytes(), second.read_bytes()) == (utf16("x\r\n'😀'; né()\r\n"), b"n\xe9 = '\xa3'\n")
    assert rig.data("file_undo")["paths"] == ["a.py", "b.py"]


def test_a_line_may_be_quoted_up_to_its_line_feed(rig, put):
    path = put("f", "ab\r\nxa\r\nz\r\n")
    rig.fails("no_match", "file_edit", path="f", edits=one("\r", "x"))
    rig.data("file_edit", path="f", edits=one("a\r", "c\r\nd\r"))
    assert path.read_bytes() == b"ab\r\nxc\r\nd\r\nz\r\n"


def test_a_long_line_is_shown_where_it_differs(rig, put):
    put("f", "var a=1;" * 5_000 + "var target=2;" + "var b=1;" * 5_000)
    miss = rig.fails("no_match", "file_edit", path="f", edits=one("var target=4;var b", "x"))
    assert "-var target=4;var b\n+var target=2;var b\n" in miss.message
    put("f", "word " * 500 + "old" + " word" * 500)
    *_, removed, _, added, _ = rig.data("file_edit", path="f", edits=one("old", "new"))["diff"].splitlines()
    assert (removed[:2], " old " in removed, added[:2], " new " in added) == ("-…", True, "+…", True)


@pytest.mark.parametrize(
    ("text", "named"), [("café\u00a0noir", "U+00A0 NO-BREAK SPACE"), ("cafe\u0301 noir", "U+0301 COMBINING ACUTE")]
)
def test_a_miss_names_a_difference_that_cannot_be_seen(rig, put, text, named):
    put("f", text + "\n")
    assert named in rig.fails("no_match", "file_edit", path="f", edits=one("café noir", "x")).message
