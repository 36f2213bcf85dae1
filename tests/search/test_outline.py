import shutil
from pathlib import Path

import pytest

SHAPES = '''"""Shapes."""
SIDES = 4
CORNERS = 4


@registered
class Square(Shape):
    # In square metres.
    @cached
    def area(
        self,
        scale: float = 1,
    ) -> float:
        def twice(x): return 2 * x
        return twice(scale)


class Circle:
    def area(self): ...
'''

LANGUAGES = {
    "a.ts": ("export class K {\n  @d() m(a: string): void {\n  }\n}\n", "K.m", "m(a: string): void"),
    "a.tsx": ("\nexport const App = (p: Props) => {\n  return <a />; };\n", "App", "App = (p: Props) =>"),
    "a.js": ("\nexports.f = function (a) {\n};\n", "f", "exports.f = function (a)"),
    "a.go": ("package a\nfunc (t *T[K]) M(a int) int {\n}\n", "T.M", "func (t *T[K]) M(a int) int"),
    "a.rs": ("impl<T> S<T> {\n    #[inline]\n    fn m(&self) {}\n}\n", "S::m", "fn m(&self)"),
    "a.c": ("\nstatic char *f(int a) {\n}\n", "f", "static char *f(int a)"),
    "a.cpp": ("\nint &K::m(int a) {\n}\n", "K::m", "int &K::m(int a)"),
    "A.java": ("class K {\n  @Override\n  void m(int a) {}\n}\n", "K.m", "void m(int a)"),
    "a.cs": ("class K {\n  void M(int a) {\n  }\n}\n", "K.M", "void M(int a)"),
    "a.kt": ("class K {\n  fun m(a: Int) {\n  }\n}\n", "K.m", "fun m(a: Int)"),
    "a.swift": ("class K {\n  func m(a: Int) {\n  }\n}\n", "K.m", "func m(a: Int)"),
    "a.scala": ("class K {\n  def m(a: Int) = {\n  }\n}\n", "K.m", "def m(a: Int) ="),
    "a.rb": ("class K\n  def m(a)\n  1 end\nend\n", "K.m", "def m(a)"),
    "a.php": ("<?php\nfunction f($a) {\n}\n", "f", "function f($a)"),
    "a.lua": ("\nfunction M.f(a)\n  return 1 end\n", "M.f", "function M.f(a)"),
    "a.sh": ("\nf() {\n  :; }\n", "f", "f()"),
}


def outline(rig, path, **more):
    return rig.data("file_outline", path=path, **more)["outline"].split("\n")


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_file_to_a_depth(rig, write, encoding, ending):
    write({"a.py": SHAPES.replace("Shapes", "Formés 😀").replace("\n", ending).encode(encoding)})
    top = ["2-3 SIDES, CORNERS", "6-15 class Square(Shape)", "18-19 class Circle"]
    assert outline(rig, "a.py", depth=1) == top
    assert outline(rig, "a.py")[2] == " 9-15 def area(self, scale: float = 1) -> float"
    assert outline(rig, "a.py", depth=3)[3] == "  14 def twice(x)"
    read = rig.data("file_read", path="a.py", symbol="Square.area")
    assert (read["start_line"], read["content"].splitlines()) == (8, SHAPES.splitlines()[7:15])


def test_each_language(rig, write):
    for name, (source, symbol, signature) in LANGUAGES.items():
        write({name: source})
        assert f"2-3 {signature}" in map(str.strip, outline(rig, name)), name
        assert rig.data("file_read", path=name, symbol=symbol)["content"].splitlines() == source.splitlines()[1:3]


def test_a_folder_names_what_it_skips(rig, write):
    write({"src/a.py": SHAPES, "src/b.zig": "", "src/c.py": "def f(): ...\n)(\n", "src/big.js": "x;" * 1_100_000})
    found = rig.call("file_outline", path="src")
    assert found.data["outline"].split("\n")[:3] == ["src/a.py", " 2-3 SIDES, CORNERS", " 6-15 class Square(Shape)"]
    for skipped in ("do not parse: src/c.py", "unknown language: src/b.zig", "too large: src/big.js"):
        assert skipped in found.message
    assert "python" in rig.fails("unknown_language", "file_outline", path="src/b.zig").message
    rig.fails("unknown_language", "file_read", path="src/b.zig", symbol="f")
    rig.fails("too_large", "file_outline", path="src/big.js")
    rig.fails("not_found", "file_read", path="src/none.py", symbol="f")


def test_a_long_outline_comes_in_pages(rig, write):
    write({"a.py": "".join(f"def function_{number}(argument): ...\n" for number in range(4000))})
    lines, offset = [], 0
    while offset is not None:
        page = rig.data("file_outline", path="a.py", offset=offset)
        lines += page["outline"].split("\n")
        offset = page.get("next_offset")
    assert [int(line.split()[0]) for line in lines] == list(range(1, 4001))


@pytest.mark.parametrize(
    ("name", "source", "short"),
    [
        (
            "a.py",
            'def f(self, a: dict[str, int] = {"x,)": 1}, *b: int, c=g(1, 2)) -> list[int]: ...',
            "def f(a, *b, c)",
        ),
        ("a.ts", "function f<T>(a: Map<T, T>, b?: () => void): Promise<T> {}", "function f<T>(a, b?)"),
        ("a.rs", "fn f<'a>(&self, a: &'a str, b: &'a x::Y) -> u8 {}", "fn f<'a>(&self, a, b)"),
    ],
)
def test_types_give_way_in_an_outline_that_would_be_long(rig, write, name, source, short):
    write({name: f"{source}\n" * 30})
    found = rig.call("file_outline", path=name)
    assert found.data["outline"].split("\n")[0] == f"1 {short}"
    assert "Types, defaults and fields are left out" in found.message


def test_an_ambiguous_name_lists_candidates_that_can_be_passed_back(rig, write):
    write({"a.py": SHAPES + "    def area(self, again): ...\n"})
    candidates = rig.fails("ambiguous_symbol", "file_read", path="a.py", symbol="area").data["candidates"]
    assert candidates == ["Square.area:9", "Circle.area:19", "Circle.area:20"]
    assert "again" in rig.data("file_read", path="a.py", symbol=candidates[2])["content"]
    assert "`Square`" in rig.fails("symbol_not_found", "file_read", path="a.py", symbol="Sqare").message
    rig.fails("invalid_argument", "file_read", path="a.py", symbol="Square", start_line=1)


def test_secrets_and_denied_files_stay_hidden(make_rig, write):
    write({"a.py": 'def f(password="tr0ub4dor-And-3-h0rses"): ...\n', "vault.py": "def combination(): ...\n"})
    rig = make_rig(denied_paths=["vault.py"])
    assert outline(rig, ".") == ["a.py", ' 1 def f(password="[REDACTED]")']
    rig.fails("denied_path", "file_outline", path="vault.py")


@pytest.mark.parametrize("module", ["argparse", "pathlib", "asyncio.base_events", "click.core", "jinja2.compiler"])
def test_an_outline_is_a_tenth_of_real_source(rig, workspace, module):
    source = Path(pytest.importorskip(module).__file__)
    shutil.copy(source, workspace / "a.py")
    found = rig.data("file_outline", path="a.py")
    assert "next_offset" not in found
    assert len(found["outline"]) <= source.stat().st_size / 10
