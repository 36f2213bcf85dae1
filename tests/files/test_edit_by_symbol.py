import pytest

SOURCE = """import os


class Square:
    # In square metres.
    @cached
    def area(self):
        return 4  # sides

    def name(self): ...


def last(): ..."""
AREA = "    @cached\n    def area(self):\n        return 4  # sides\n"


def edited(rig, workspace, source, *edits, name="a.py"):
    (workspace / name).write_bytes(source if isinstance(source, bytes) else source.encode())
    rig.data("file_edit", path=name, edits=list(edits))
    return (workspace / name).read_bytes()


@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        ({"new": "def area(self):\n    return 5\n"}, AREA, "    def area(self):\n        return 5\n"),
        ({"new": "\n    def area(self):\n        return 5"}, AREA, "    def area(self):\n        return 5\n"),
        (
            {"new": "# Mine.\ndef area(self): ..."},
            "    # In square metres.\n" + AREA,
            "    # Mine.\n    def area(self): ...\n",
        ),
        ({"new": ""}, "    # In square metres.\n" + AREA + "\n", ""),
        ({"new": "def x(self): ...", "insert": "before"}, "    # In", "    def x(self): ...\n\n    # In"),
        ({"new": "def x(self): ...", "insert": "after"}, AREA, AREA + "\n    def x(self): ...\n"),
        ({"symbol": "last", "new": "def x(): ...", "insert": "after"}, "last(): ...", "last(): ...\n\n\ndef x(): ..."),
        ({"symbol": "name", "new": ""}, "\n    def name(self): ...\n", ""),
    ],
)
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_only_the_symbol_changes(rig, workspace, edit, old, new, encoding, ending):
    def stored(text):
        return ("# é😀\n" + text).replace("\n", ending).encode(encoding)

    assert edited(rig, workspace, stored(SOURCE), {"symbol": "Square.area", **edit}) == stored(SOURCE.replace(old, new))


def test_what_a_read_gave_can_be_written_back(rig, workspace):
    source = (
        "/** Doc. */\nexport const f = (a: number) => {\n\treturn a;\n};\nclass K {\n\t// Why.\n\t@d()\n\tm() {}\n}\n"
    )
    (workspace / "a.ts").write_text(source)
    for symbol in ("f", "K.m", "K"):
        content = rig.data("file_read", path="a.ts", symbol=symbol)["content"]
        assert edited(rig, workspace, source, {"symbol": symbol, "new": content}, name="a.ts") == source.encode()


@pytest.mark.parametrize(
    ("name", "source", "edit", "expected"),
    [
        (
            "a.ts",
            "class K {\n  /** Why. */\n  #m() {}\n}\n",
            {"new": "#m(a) {}", "symbol": "#m"},
            "class K {\n  /** Why. */\n  #m(a) {}\n}\n",
        ),
        (
            "a.c",
            "/* Why. */\nvoid m() {}\n",
            {"new": "#if A\nvoid m() {}\n#endif"},
            "/* Why. */\n#if A\nvoid m() {}\n#endif\n",
        ),
        (
            "a.py",
            "class K:\n    def m(): ...\n",
            {"new": 'def m():\n    """Doc.\n    """\n    return """a\nb"""'},
            'class K:\n    def m():\n        """Doc.\n        """\n        return """a\nb"""\n',
        ),
        (
            "a.js",
            "class K {\n  m() {}\n}\n",
            {"new": "m() {\n  return `a\nb`;\n}"},
            "class K {\n  m() {\n    return `a\nb`;\n  }\n}\n",
        ),
        ("a.js", "o = {\n  m() {},\n  n() {},\n};\n", {"new": ""}, "o = {\n  n() {},\n};\n"),
        ("a.js", "o = {\n  m() {},\n};\n", {"new": "  m(a) {},\n"}, "o = {\n  m(a) {},\n};\n"),
        ("a.js", "o = {\n  m() {},\n};\n", {"new": "n() {}", "insert": "after"}, "o = {\n  m() {},\n\n  n() {},\n};\n"),
    ],
)
def test_comments_strings_and_commas_stay_right(rig, workspace, name, source, edit, expected):
    assert edited(rig, workspace, source, {"symbol": "m", **edit}, name=name).decode() == expected


@pytest.mark.parametrize(("name", "source"), [("a.ts", "const a = 1, b = 2;"), ("A.java", "class A { int a, b; }")])
def test_one_of_several_names_in_a_statement_is_not_edited(rig, workspace, name, source):
    (workspace / name).write_text(source)
    assert "`old`" in rig.fails("no_match", "file_edit", path=name, edits=[{"symbol": "a", "new": ""}]).message
    assert (workspace / name).read_text() == source


def test_edits_of_both_kinds_apply_in_order(rig, workspace):
    edits = [{"old": "last", "new": "final"}, {"symbol": "final", "new": "x = 1"}, {"old": "x = 1", "new": "x = 2"}]
    assert edited(rig, workspace, SOURCE, *edits).endswith(b"\n\n\nx = 2")


@pytest.mark.parametrize(
    ("code", "edit"),
    [
        ("symbol_not_found", {"symbol": "none", "new": ""}),
        ("ambiguous_symbol", {"symbol": "twice", "new": ""}),
        ("invalid_argument", {"new": "x"}),
        ("invalid_argument", {"symbol": "last", "old": "last", "new": "x"}),
        ("invalid_argument", {"old": "last", "insert": "after", "new": "x"}),
        ("invalid_argument", {"symbol": "last", "insert": "after", "new": " "}),
        ("no_match", {"symbol": "broken", "new": ""}),
    ],
)
def test_a_refused_edit_changes_nothing(rig, workspace, code, edit):
    source = SOURCE + "\ndef twice(): ...\ndef twice(): ...\ndef broken():\n    x = 1\n    ) y\n"
    (workspace / "a.py").write_text(source)
    rig.fails(code, "file_edit", path="a.py", edits=[{"old": "os", "new": "sys"}, edit])
    assert (workspace / "a.py").read_text() == source
