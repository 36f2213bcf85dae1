import json
from pathlib import Path

import pytest

SHAPES = '''# area comes first in a comment
class Square:
    def area(self) -> int:
        """How much it covers."""
        return 4

class Circle:
    def area(self) -> int:
        return 3
'''
MAIN = """# Square is mentioned here
import json
from shapes import Square

print('😀😀', Square().area(), json.dumps(1))
"""


def places(data, key="locations"):
    return [(each["path"], each["line"], each["column"]) for each in data[key]]


@pytest.fixture
def project(language_server, write):
    write({"shapes.py": SHAPES, "main.py": MAIN})


def test_a_symbol_is_found_by_name_or_position(project, rig):
    def definition(**address):
        return places(rig.data("lsp_definition", **address))

    assert definition(file="main.py", symbol="Square") == [("shapes.py", 2, 7)]
    assert definition(file="main.py", symbol="area") == [("shapes.py", 3, 9)]
    assert definition(file="main.py", line=4, character=23) == [("shapes.py", 3, 9)]
    assert definition(file="shapes.py", symbol="Circle.area") == [("shapes.py", 8, 9)]
    assert definition(file="shapes.py", symbol="area", line=7) == [("shapes.py", 8, 9)]
    assert "line=7 character=8" in rig.call("lsp_definition", file="shapes.py", symbol="area").message
    nothing = rig.call("lsp_definition", file="main.py", line=0)
    assert nothing.data == {"symbol": "", "locations": []}
    assert "# Square is mentioned here" in nothing.message
    references = rig.data("lsp_references", file="shapes.py", symbol="Square.area")
    assert places(references) == [("main.py", 5, 24), ("shapes.py", 3, 9)]
    assert references["locations"][0]["text"] == MAIN.splitlines()[4]
    assert "How much it covers." in rig.data("lsp_hover", file="main.py", symbol="area")["contents"]


def test_bad_addresses_name_their_cause(project, rig, write):
    write({"blob.py": b"\0\1\2", "folder.py/x": ""})
    assert "`Square`" in rig.fails("symbol_not_found", "lsp_hover", file="shapes.py", symbol="Sqare").message
    assert "from 0" in rig.fails("symbol_not_found", "lsp_hover", file="shapes.py", symbol="Square", line=2).message
    rig.fails("invalid_argument", "lsp_hover", file="shapes.py")
    rig.fails("invalid_argument", "lsp_hover", file="shapes.py", line=99)
    rig.fails("invalid_argument", "lsp_hover", file="shapes.py", line=1, character=99)
    for tool in ("lsp_symbols", "lsp_diagnostics"):
        rig.fails("not_found", tool, file="shape.py")
        rig.fails("not_a_directory", tool, file="shapes.py/x.py")
        rig.fails("binary_file", tool, file="blob.py")
        rig.fails("outside_workspace", tool, file="../a.py")
    rig.fails("not_a_file", "lsp_symbols", file="folder.py")
    rig.fails("no_language_server", "lsp_diagnostics", file="folder.py")


def test_a_library_definition_comes_with_its_line(project, rig):
    [found] = rig.data("lsp_definition", file="main.py", symbol="json.dumps")["locations"][:1]
    assert found["external"]
    assert found["text"].startswith("def dumps(")
    assert Path(found["path"]).read_text().splitlines()[found["line"] - 1] == found["text"]


def test_symbols(project, rig, write):
    outline = rig.data("lsp_symbols", file="shapes.py")["symbols"]
    assert [(each.get("container"), each["name"], each["kind"], each["line"]) for each in outline] == [
        (None, "Square", "class", 2),
        ("Square", "area", "method", 3),
        (None, "Circle", "class", 7),
        ("Circle", "area", "method", 8),
    ]
    assert [each["name"] for each in rig.data("lsp_workspace_symbols")["symbols"]] == ["Square", "Circle"]
    write({"new/é #1.py": "class CircleMaker: ...\n"})
    assert places(rig.data("lsp_workspace_symbols", query="Circle"), "symbols") == [
        ("shapes.py", 7, 7),
        ("new/é #1.py", 1, 7),
    ]


def test_typescript(typescript, rig, write):
    write(
        {
            "src/shapes.ts": "/** How much it covers. */\nexport function area(side: number) { return side ** 2; }\n",
            "src/main.ts": '\ufeffimport { area } from "./shapes";\r\nconsole.log("😀😀", area(parseInt("2")));\r\n',
            "tool.py": "area = 1\n",
        }
    )
    found = rig.data("lsp_workspace_symbols", query="area")["symbols"]
    assert {"src/shapes.ts", "tool.py"} <= {each["path"] for each in found}
    assert places(rig.data("lsp_definition", file="src/main.ts", line=1, character=20)) == [("src/shapes.ts", 2, 17)]
    references = rig.data("lsp_references", file="src/shapes.ts", symbol="area")
    assert places(references) == [("src/main.ts", 1, 10), ("src/main.ts", 2, 21), ("src/shapes.ts", 2, 17)]
    assert references["locations"][0]["text"] == 'import { area } from "./shapes";'
    assert "How much it covers." in rig.data("lsp_hover", file="src/main.ts", symbol="area", line=1)["contents"]
    assert places(rig.data("lsp_definition", file="src/main.ts", symbol="area")) == [("src/shapes.ts", 2, 17)]
    assert places(rig.data("lsp_symbols", file="src/shapes.ts"), "symbols") == [("src/shapes.ts", 2, 17)]
    [library] = rig.data("lsp_definition", file="src/main.ts", symbol="parseInt")["locations"]
    assert library["external"]
    assert "declare function parseInt" in library["text"]


def test_secrets_are_hidden_as_in_reads(language_server, rig, write):
    secret = "tr0ub4dor-And-3-h0rses"
    write({"conf.py": f'password = "{secret}"\ncount: int = password\n', "main.py": "from conf import password\n"})
    shown = rig.data("file_read", path="conf.py")["content"].splitlines()[0]
    assert secret not in shown
    assert rig.data("lsp_definition", file="main.py", symbol="password")["locations"][0]["text"] == shown
    for answer in (
        rig.data("lsp_diagnostics", file="conf.py"),
        rig.data("lsp_hover", file="conf.py", symbol="password", line=1),
        rig.data("lsp_hover", file="main.py", symbol="password"),
        rig.data("lsp_symbols", file="conf.py"),
        rig.data("lsp_workspace_symbols", query="password"),
    ):
        assert "[REDACTED]" in json.dumps(answer)
        assert secret not in json.dumps(answer)


def test_denied_files_are_never_shown(language_server, make_rig, write):
    write({"vault.py": "combination = 1234\n", "main.py": "from vault import combination\nprint(combination)\n"})
    rig = make_rig(denied_paths=["vault.py"])
    rig.fails("denied_path", "lsp_symbols", file="vault.py")
    rig.fails("denied_path", "lsp_hover", file="main.py", symbol="combination")
    definition = rig.call("lsp_definition", file="main.py", symbol="combination")
    assert definition.data == {"symbol": "combination", "locations": []}
    assert "denied_paths" in definition.message
    assert {path for path, *_ in places(rig.data("lsp_references", file="main.py", line=1, character=6))} == {"main.py"}
    for query in ("", "combination"):
        assert "vault.py" not in json.dumps(rig.data("lsp_workspace_symbols", query=query))


def test_a_file_outside_that_is_no_library_is_named_but_not_quoted(typescript, rig, write, tmp_path):
    write({"../other/notes.ts": "export const note = 1;\n", "a.ts": 'import { note } from "../other/notes";\nnote;\n'})
    assert rig.data("lsp_definition", file="a.ts", line=1)["locations"] == [
        {"path": str(tmp_path / "other" / "notes.ts"), "line": 1, "column": 14, "external": True}
    ]


def test_a_new_file_is_opened_for_a_search_as_some_servers_index_late(project, tap, rig, write):
    sent = tap()
    rig.data("lsp_references", file="shapes.py", symbol="Circle")
    assert sent().count("textDocument/didOpen") == 1
    write({"late.py": "from shapes import Circle\n", "unrelated.py": ""})
    assert ("late.py", 1, 20) in places(rig.data("lsp_references", file="shapes.py", symbol="Circle"))
    assert sent().count("textDocument/didOpen") == 3


def test_the_files_of_a_servers_first_question_are_opened_for_a_search(project, tap, rig):
    sent = tap()
    rig.data("lsp_diagnostics", file="main.py")
    rig.data("lsp_references", file="shapes.py", symbol="Square")
    assert sent().count("textDocument/didOpen") == 3


def test_a_library_file_can_be_read_once_it_has_been_named(language_server, rig, write, tmp_path):
    library = tmp_path / "lib"
    write({library / "far.py": "def reach():\n    return 1\n", library / "other.py": ""})
    write({"ty.toml": f'[environment]\nextra-paths = ["{library}"]\n', "a.py": "from far import reach\nreach()\n"})
    rig.fails("outside_workspace", "file_read", path=str(library / "far.py"))
    [place] = rig.data("lsp_definition", file="a.py", position="2:1")["locations"]
    read = rig.data("file_read", path=place["path"], symbol="reach")
    assert (read["path"], read["content"]) == (place["path"], "def reach():\n    return 1\n")
    assert rig.data("file_outline", path=place["path"])["outline"] == "1-2 def reach()"
    rig.fails("outside_workspace", "file_write", path=place["path"], content="")
    assert "readable_folders" in rig.fails("outside_workspace", "file_read", path=str(library / "other.py")).message


def test_a_setting_names_further_readable_folders(make_rig, write, tmp_path):
    write({"../docs/a.md": "text", "../docs/.env": "A=1", "../private": "no"})
    (tmp_path / "docs/link").symlink_to(tmp_path / "private")
    rig = make_rig(readable_folders=[str(tmp_path / "docs")])
    assert rig.data("file_read", path="../docs/a.md")["content"] == "text"
    rig.fails("not_found", "file_read", path="../docs/none.md")
    for path in ("../docs/.env", "../docs/link", "../private"):
        rig.fails("outside_workspace", "file_read", path=path)
    rig.fails("outside_workspace", "file_delete", path="../docs/a.md")
