"""A change that breaks a JSON, notebook, TOML or YAML file says so."""

import pytest
from nbformat.v4 import new_code_cell

from tests.documents import writers


@pytest.mark.parametrize(
    ("name", "content", "old", "new", "said"),
    [
        (
            "a.json",
            b'\xef\xbb\xbf{\r\n"a": 1,\r\n"b": 2\r\n}',
            "1,",
            "1",
            "valid JSON: Expecting ',' delimiter (at line 3",
        ),
        ("a.toml", b"[a]\r\nb = 1\r\n", "1", "one", "(at line 2"),
        ("a.yml", b"a: !Ref x\n---\nb: 1\nc: 2\n", "c", " c", "(at line 4)"),
        ("a.yaml", b"a: &x 1\nb: *x\n", "&x", "&y", "*x has no anchor (at line 2)"),
        ("a.ipynb", writers.notebook(new_code_cell("print(one)")), "one", '"one"', "(at line 10"),
        ("a.ipynb", writers.notebook(new_code_cell("")), '"source"', '"code"', "cell 0 lacks"),
    ],
    ids=["json", "toml", "yaml", "alias", "notebook", "cell"],
)
def test_an_edit_names_the_line(rig, workspace, name, content, old, new, said):
    (workspace / name).write_bytes(content)
    broken = rig.call("file_edit", path=name, edits=[{"old": old, "new": new}])
    assert broken.ok and broken.message.startswith(f"{name} is no longer") and said in broken.message


def test_writes_and_patches_say_so_too_but_only_once(rig):
    assert rig.call("file_write", path="a.json", content="[1]\n").message == ""
    assert (
        "no longer valid JSON"
        in rig.call("file_patch", patch="--- a/a.json\n+++ b/a.json\n@@ -1 +1 @@\n-[1]\n+[1\n").message
    )
    assert rig.call("file_write", path="a.json", content="[2\n").message == ""
    assert rig.call("file_write", path="a.json", content="[2]\n").message == ""
    assert "no longer valid JSON" in rig.call("file_write", path="a.json", content="[2,]\n").message
