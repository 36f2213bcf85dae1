import os
import re
import shutil

import pytest

from tests.search.samples import BODY, KEY, TOKEN
from toolrig.testing.programs import require_program
from toolrig.text.secrets import MARKER
from toolrig_handlers.search.ripgrep import checks


@pytest.fixture
def grep(engine, rig):
    def search(query, **options):
        matches = rig.data("file_grep", query=query, **options)["matches"]
        return [(match["path"], match["line"], match["column"], match["text"]) for match in matches]

    return search


def paths(matches):
    return [path for path, *_ in matches]


def test_a_long_line_and_a_hidden_file_are_both_found(engine, rig, write):
    write({"min.js": "x" * 60_000 + "zebra" + "y" * 30_000, ".github/ci.yml": "zebra\n", ".git/HEAD": "zebra"})
    data = rig.data("file_grep", query="zebra")
    assert data["engine"] == engine
    assert data["matches"] == [
        {"path": ".github/ci.yml", "line": 1, "column": 1, "text": "zebra"},
        {"path": "min.js", "line": 1, "column": 60_001, "text": "…" + "x" * 100 + "zebra" + "y" * 295 + "…"},
    ]


@pytest.mark.parametrize("query", ["zeb(", "[a", "*a", "a\\", "a{3,1}", "a\nb", r"a\nb", "(a{999}){999}", "(" * 5000])
def test_a_bad_pattern_is_an_error(engine, rig, query):
    rig.fails("invalid_pattern", "file_grep", query=query)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_every_encoding_and_line_ending(grep, write, codec, ending):
    write({"a.txt": ending.join(["qty=1", "page\fbreak", "naïve £ café", "end"]).encode(codec)})
    assert grep("^qty=1$") == [("a.txt", 1, 1, "qty=1")]
    for query in ("café$", "CAFÉ", r"\bcaf\w\b", "c.f.$"):
        assert grep(query, case_sensitive=False) == [("a.txt", 3, 9, "naïve £ café")]
    assert grep(r"\s$") == []
    assert len(grep(r"\r$")) == (0 if ending == "\n" else 3)


@pytest.mark.parametrize(
    ("codec", "line", "word"),
    [
        ("cp1251", "Это простой русский текст для проверки поиска", "текст"),
        ("cp932", "これは検索の表示を試す文章です", "表示"),
    ],
)
def test_other_scripts_in_legacy_encodings(grep, write, codec, line, word):
    write({"a.txt": f"{line}\n".encode(codec) * 3})
    assert grep(word) == [("a.txt", number, line.index(word) + 1, line) for number in (1, 2, 3)]


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_hit_is_the_line_that_a_read_gives(grep, rig, write, codec):
    write({"a": "one\r\nlone\rreturn\fand feed\n\nhit é\nlast".encode(codec)})
    [(_, line, _, text)] = grep("hit")
    assert rig.data("file_read", path="a", start_line=line, end_line=line)["content"].rstrip("\n") == text


def test_a_folder_that_cannot_be_opened_is_reported(engine, rig, write, workspace, monkeypatch):
    """A path past the system's limit fails for root too, which a mode of 000 would not."""
    write({"a": "hit"})
    monkeypatch.chdir(workspace)
    for _ in range(18):
        os.mkdir("d" * 250)
        os.chdir("d" * 250)
    outcome = rig.call("file_grep", query="hit")
    assert (outcome.data["engine"], outcome.data["count"]) == (engine, 1)
    assert "unreadable" in outcome.message


def test_plain_text_and_letter_case(grep, write):
    write({"a": "Zeb(ra\n--files\nf'{e}'\n"})
    assert grep("zeb(", regex=False) == []
    assert grep("zeb(", regex=False, case_sensitive=False) == grep(r"(?i)zeb\(") == [("a", 1, 1, "Zeb(ra")]
    assert grep("--files") == [("a", 2, 1, "--files")]
    assert grep("'{e}") == [("a", 3, 2, "f'{e}'")]


def test_context(engine, rig, write):
    write({"a": f"1\n{TOKEN}\nhit\n\n5\n6\nhit"})
    first, last = rig.data("file_grep", query="hit", context=2)["matches"]
    assert (first["before"], first["after"]) == (["1", MARKER], ["", "5"])
    assert (last["before"], last["after"]) == (["5", "6"], [])


def test_line_numbers_and_context_hold_through_a_large_file(engine, rig, write):
    write({"log": "".join(f"{number:0>15}\n" for number in range(1, 140_001))})
    matches = rig.data("file_grep", query="0(65536|65537|140000)$", context=1)["matches"]
    assert [(match["line"], int(match["before"][0]), int(match["text"])) for match in matches] == [
        (line, line - 1, line) for line in (65_536, 65_537, 140_000)
    ]
    assert int(matches[0]["after"][0]) == 65_537


def test_a_cut_keeps_the_first_matches_and_says_so(engine, rig, write):
    write({f"{name}.txt": "hit\n" * 150 for name in "cab"})
    cut = rig.call("file_grep", query="hit")
    assert (cut.data["count"], cut.data["truncated"], cut.data["matches"][-1]["path"]) == (200, True, "b.txt")
    assert "max_results" in cut.message
    assert rig.data("file_grep", query="hit", max_results=450)["truncated"] is False
    assert rig.data("file_grep", query="hit", max_results=10**30, context=1)["truncated"] is False


def test_a_result_stays_within_its_bytes_unless_more_is_asked_for(engine, rig, write):
    write({"a": ("hit " * 90 + "\n") * 200})
    cut = rig.call("file_grep", query="hit")
    assert cut.data["truncated"] and cut.data["count"] == len(cut.data["matches"]) < 200
    assert rig.data("file_grep", query="hit", max_results=1000)["count"] == 200


def test_globs_choose_files_without_overruling_gitignore(grep, write):
    write(dict.fromkeys(["a.py", "b.md", "out.py", "src/c.py", "src/deep/d.toml"], "hit") | {".gitignore": "out.py"})
    assert paths(grep("hit", glob="*.{py,toml}")) == ["a.py", "src/c.py", "src/deep/d.toml"]
    assert paths(grep("hit", glob="src/*")) == ["src/c.py"]
    assert paths(grep("hit", glob="!src")) == ["a.py", "b.md"]
    assert paths(grep("hit", glob="deep/**", cwd="src")) == ["src/deep/d.toml"]
    assert paths(grep("hit", glob="o*.py", include_ignored=True)) == ["out.py"]


def test_rules_from_above_apply_unless_they_ignore_the_folder_itself(grep, write, workspace):
    (workspace.parent / ".gitignore").write_text("*")
    write({".gitignore": "/app/out\n*.log\nvendor/\n", ".git/info/exclude": "mine"})
    write(dict.fromkeys(["app/a", "app/a.log", "app/mine", "app/out/b", "vendor/lib/c.log", "sub/d/e.log"], "hit"))
    write({"sub/.git/HEAD": ""})
    assert paths(grep("hit", cwd="app")) == ["app/a"]
    assert paths(grep("hit", cwd="vendor/lib")) == ["vendor/lib/c.log"]
    assert paths(grep("hit", cwd="sub/d")) == ["sub/d/e.log"]
    assert paths(grep("hit", cwd="app/a.log")) == ["app/a.log"]


def test_an_empty_result_says_what_was_skipped(engine, rig, write):
    write({".gitignore": "build/", "build/a": "hit", "b.bin": b"hit\0", ".env": "hit"})
    message = rig.call("file_grep", query="hit").message
    assert all(part in message for part in ("No matches", "build/", "include_ignored", "binary", "denied: .env"))


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [({"query": r"a\|b"}, "write `|`"), ({"query": r"\<a"}, r"`\b`"), ({"query": "a", "glob": "*.py,*.js"}, "braces")],
)
def test_an_empty_result_points_out_another_tools_syntax(rig, write, arguments, advice):
    write({"a.py": "a"})
    assert advice in rig.call("file_grep", **arguments).message


@pytest.mark.parametrize(
    "query",
    [
        "abcd?",
        "abcd*e",
        "abcd{0,1}",
        "abcd+?",
        "(abcd)?e",
        "abcd|e",
        "e(abcd|abc)",
        r"\w+bcd",
        "(?i)abcd",
        r"abc\.",
        "abc.",
    ],
)
def test_only_text_that_every_match_holds_is_required(grep, write, query):
    lines = ["abc", "abcd", "e", "abce", "ABCD", "eabc", "abc.", "bcd"]
    write({"a": "\n".join(lines)})
    expected = [number for number, line in enumerate(lines, 1) if re.search(query, line)]
    assert [hit[1] for hit in grep(query, cwd="a")] == expected


def test_a_log_with_a_late_nul_is_searched(grep, write):
    crash = b"line\n" * 60_000 + b"\0\0\n"
    write({"after": crash + b"hit\n", "before": b"hit\n" + crash, "both": b"hit\n" + crash + b"hit\n"})
    write({"binary": b"\0\nhit\n", "clean": "hit\n", "odd\nname": crash + b"hit\n"})
    expected = [("after", 60_002), ("before", 1), ("both", 1), ("both", 60_003), ("clean", 1), ("odd\nname", 60_002)]
    assert [hit[:2] for hit in grep("hit")] == expected


@pytest.mark.parametrize("start", [b"\x7fELF\2\0", b"\0hit\n" * 50_000 + b"\xff\xff"], ids=["executable", "data"])
def test_a_huge_binary_file_is_not_read_through(grep, rig, workspace, write, start):
    write({"program": start, "notes": "hit\n"})
    # Sparse, and more than any machine could read before the search's deadline.
    os.truncate(workspace / "program", 1 << 40)
    assert paths(grep("hit")) == ["notes"]
    assert "as binary: program" in rig.call("file_grep", query="absent").message


def test_text_that_looks_binary_in_places_is_searched(grep, write):
    write({"legacy": "ÿÿ\n".encode("cp1252") * 20 + b"hit\n", "magic": b"\x7fELF\nhit\n", "other": b"\x7fELF\n"})
    write({"wide": ("x" * 4_100 + "\0\nhit\n").encode("utf-16"), "late": b"\x7fELF" + b"x" * 8_000 + b"\0\nhit\n"})
    assert [hit[:2] for hit in grep("hit")] == [("late", 2), ("legacy", 21), ("magic", 2), ("wide", 2)]


def test_some_files_are_searched_only_when_named(grep, write):
    named = {"unmarked": "hit it\n".encode("utf-16-le"), "wide": "hit it\n".encode("utf-32"), "a.zip": "hit it\n"}
    write({**named, "unpacked.zip/a": "hit\n"})
    assert grep("hit") == grep("hit", glob="a*") == [("unpacked.zip/a", 1, 1, "hit")]
    for name in named:
        assert grep("hit", cwd=name) == [(name, 1, 1, "hit it")]


def test_denied_files_and_private_folders_stay_closed(engine, make_rig, write, workspace):
    rig = make_rig(state_dir=workspace / "state")
    write(dict.fromkeys([".env", "k/id_rsa", ".env.example", "state/tokens", ".toolrig/output/a"], "hit"))
    matches = rig.data("file_grep", query="hit", include_ignored=True)["matches"]
    assert [match["path"] for match in matches] == [".env.example"]
    for path in (".env", "state"):
        rig.fails("denied_path", "file_grep", query="hit", cwd=path)


def test_links_and_pipes_are_not_followed(grep, rig, write, workspace):
    write({"../outside/sentinel": "hit"})
    (workspace / "folder").symlink_to("../outside")
    (workspace / "file").symlink_to("../outside/sentinel")
    os.mkfifo(workspace / "pipe")
    assert grep("hit") == []
    for path in ("folder", "file", "../outside"):
        rig.fails("outside_workspace", "file_grep", query="hit", cwd=path)
    rig.fails("not_a_file", "file_grep", query="hit", cwd="pipe")


def test_odd_names(grep, write):
    write(dict.fromkeys(["-x/a:1", "new\n\nline", os.fsdecode(b"caf\xe9"), "é"], "hit"))
    assert paths(grep("hit")) == ["-x/a:1", "caf\\xe9", "new\n\nline", "é"]
    assert paths(grep("hit", cwd="-x")) == ["-x/a:1"]


def test_hits_are_redacted_even_when_they_show_only_a_part_of_a_secret(grep, write):
    write({"a": f"auth {TOKEN}", "b": "\n".join(KEY), "c": f"{'.' * 500}{TOKEN}{'.' * 80}mark{'.' * 500}"})
    assert grep("auth") == [("a", 1, 1, f"auth {MARKER}")]
    assert grep(BODY[3][:20], regex=False) == [("b", 5, 1, MARKER)]
    assert grep("mark")[0][3].startswith(f"…{MARKER}...")


@pytest.mark.parametrize("query", [r"(?<=a)b", r"(b)\1", r"b[^x]{0,2000000}b[^x]{0,2000000}$"])
def test_what_ripgrep_cannot_take_falls_back_with_a_warning(rig, write, query):
    require_program("rg")
    write({"a": "abb\n"})
    outcome = rig.call("file_grep", query=query)
    assert (outcome.data["engine"], outcome.data["count"]) == ("python", 1)
    assert "Python engine" in outcome.message and "Python engine" in outcome.data["stderr"]


def test_a_runaway_pattern_is_stopped(make_rig, write):
    write({"a": "aa\n", "b": "a" * 200 + "!\n"})
    outcome = make_rig(search_timeout_s=1).fails("timeout", "file_grep", query=r"^(a|a|aa)+\1$")
    assert "search_timeout_s" in outcome.message


def test_without_ripgrep(make_rig, write, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *arguments, **options: None)
    write({"a": "hit"})
    rig = make_rig()
    assert rig.data("file_grep", query="hit")["engine"] == "python"
    assert [check.ok for check in checks(rig.runtime)] == [False]
    make_rig(search_engine="ripgrep").fails("unavailable", "file_grep", query="hit")
