"""Other outputs, matches over several lines, patterns over syntax, and Unicode's normal forms."""

import unicodedata

import pytest


def found(rig, query, **more):
    matches = rig.data("file_grep", query=query, **more)["matches"]
    return [(each["path"], each["line"], each.get("end_line")) for each in matches]


def test_files_and_counts(engine, rig, write):
    write({"a": "hit\n" * 500, "b": "miss\nhit hit\r\n", "c": "miss\n", ".env": "hit\n", "d": b"\0hit\n"})
    files = rig.data("file_grep", query="hit$", output="files")
    assert (files["files"], files["matches"], files["count"]) == (["a", "b"], [], 2)
    counts = rig.data("file_grep", query="hit", output="count")
    assert (counts["counts"], counts["total"]) == ([{"path": "a", "count": 500}, {"path": "b", "count": 1}], 501)
    assert rig.data("file_grep", query="hit", output="files", max_results=1)["truncated"]
    assert "No matches" in rig.call("file_grep", query="nothing", output="count").message


def test_matches_over_several_lines(engine, rig, write):
    text = "top\nclass A:\n    pass\nend\n"
    write({"lf": text, "crlf": text.replace("\n", "\r\n"), "wide": text.encode("utf-16"), "none": "class A:\n"})
    everywhere = [(name, 2, 3) for name in ("crlf", "lf", "wide")]
    for query in (r"class \w+:\n\s+pass$", "class.*?pass", r"[c]\w+ A\W+p", "(?<=class) A:\n +p"):
        assert found(rig, query, multiline=True) == everywhere
    assert found(rig, "CLASS a:\r\n    pass", multiline=True, regex=False, case_sensitive=False) == everywhere
    [match] = rig.data("file_grep", query="A:.*pass", cwd="lf", multiline=True, context=1)["matches"]
    shown = match["column"], match["before"], match["text"], match["after"]
    assert shown == (7, ["top"], "class A:\n    pass", ["end"])
    assert "multiline" in rig.fails("invalid_pattern", "file_grep", query="A:\n").message


def test_a_long_match_is_clipped_and_redacted(rig, write):
    write({"a": 'start\npassword = "tr0ub4dor-And-3-h0rses"\n' + "filler\n" * 1000})
    [match] = rig.data("file_grep", query="start.*", multiline=True)["matches"]
    assert match["end_line"] == 1002 and match["text"].endswith("…") and "tr0ub4dor" not in match["text"]


def test_a_pattern_over_syntax(engine, rig, write):
    write({"a.py": '# print(1)\n"é😀print(2)"; print(\n    3\n)\nprint(4, 5)\n', "notes.txt": "print(6)\n"})
    write({"b.c": "int f() { return print(7); }\n", "c.go": "package c\nfunc f() { fmt.Println(8) }\n"})
    assert found(rig, "print($A)", syntax=True) == [("a.py", 2, 4), ("b.c", 1, None)]
    assert found(rig, "fmt.Println($$$)", syntax=True) == [("c.go", 2, None)]
    counted = rig.call("file_grep", query="print($$$)", syntax=True, output="count")
    assert counted.data["total"] == 3 and "unknown language: notes.txt" in counted.message
    rig.fails("unknown_language", "file_grep", query="print($A)", syntax=True, cwd="notes.txt")
    for bad, cause in (("print($A", "brackets"), ("print\nprint", "Multiple"), ("$$$", "invalid")):
        assert cause in rig.fails("invalid_pattern", "file_grep", query=bad, syntax=True, glob="*.py").message


@pytest.mark.parametrize("word", ["café", "한국어", "Việt", "ガイド", "й"])
def test_either_normal_form_is_found(engine, rig, write, word):
    forms = {name: unicodedata.normalize(name, word) for name in ("NFC", "NFD")}
    write({name: f"a ({text}) b\n" for name, text in forms.items()} | {"other": "a (cafe) b\n"})
    both = [("NFC", 1, None), ("NFD", 1, None)]
    for text in forms.values():
        assert found(rig, f"({text})", regex=False) == both
        assert found(rig, rf"\(({text.upper()})+\) b$", case_sensitive=False) == both
        assert found(rig, rf"a \({text}.*\n", multiline=True) == both


def test_each_form_as_text(make_rig, write):
    write({"a": "one\ntwo\nthree\n", "b": "one\n"})
    lean = make_rig(results="text")
    assert lean.text("file_grep", query="one", output="files") == "a\nb\n"
    assert lean.text("file_grep", query="o", output="count").startswith("a:2\nb:1\n")
    assert lean.text("file_grep", query="one.two", multiline=True, context=1) == "a\n1:one\ntwo\n3-three\n"
