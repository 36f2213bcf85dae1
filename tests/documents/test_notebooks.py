"""Notebooks that Jupyter's own library saved: their view, and edits that touch one cell."""

import base64
import codecs
import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from tests.documents import writers
from toolrig.text.secrets import MARKER

PLOT = writers.png("green")


def cells():
    plot = {"image/png": base64.b64encode(PLOT).decode(), "text/plain": "<Figure>"}
    failure = new_output("error", ename="E", evalue="", traceback=["\x1b[31mKeyError\x1b[0m: 'größe'"])
    return [
        new_markdown_cell('# Größe ]}, "cells"', id="intro"),
        new_code_cell("x = 1\nplot(x)", id="draw", execution_count=3, outputs=[new_output("display_data", plot)]),
        new_code_cell("fit()", id="7", outputs=[new_output("stream", text="1%\r99%\n"), failure]),
    ]


@pytest.fixture
def file(workspace):
    path = workspace / "a.ipynb"
    path.write_bytes(writers.notebook(*cells()))
    return path


def test_the_view_shows_cells_outputs_and_plots(rig, file):
    assert rig.data("file_read", path="a.ipynb", view="document")["content"] == (
        '<!-- cell 0, markdown, id intro -->\n```\n# Größe ]}, "cells"\n```\n\n'
        "<!-- cell 1, code, id draw, run 3 -->\n```\nx = 1\nplot(x)\n```\nOutput:\n```\n<Figure>\n```\n"
        "[image 1: image_view shows it with page=1]\n\n"
        "<!-- cell 2, code, id 7 -->\n```\nfit()\n```\nOutput:\n```\n99%\nKeyError: 'größe'\n```\n"
    )
    assert rig.data("file_read", path="a.ipynb", view="document", pages="0")["total_lines"] == 4
    assert base64.b64decode(rig.call("image_view", path="a.ipynb", page=1).images[0].data) == PLOT
    rig.fails("invalid_argument", "image_view", path="a.ipynb", page=2)


def test_long_output_is_shortened_without_showing_half_a_secret(rig, file):
    output = new_output("stream", text="a" * 980 + " ghp_" + "a1B2c3D4e5F6" * 3 + " z" * 5_000)
    file.write_bytes(writers.notebook(new_code_cell("", outputs=[output])))
    content = rig.data("file_read", path="a.ipynb", view="document")["content"]
    assert len(content) < 2_200 and "characters left out" in content and "ghp_" not in content


def as_windows_saves(data):
    return codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n")


@pytest.mark.parametrize("stored", [bytes, as_windows_saves])
def test_an_edit_gives_the_bytes_that_jupyter_would_save(rig, file, stored):
    expected = cells()
    file.write_bytes(stored(writers.notebook(*expected)))

    def edit(**arguments):
        return rig.data("notebook_edit", path="a.ipynb", **arguments)

    def check():
        assert file.read_bytes() == stored(writers.notebook(*expected))

    edit(cell="draw", source='y = "é"\n\nplot(y)\n')
    expected[1] = new_code_cell('y = "é"\n\nplot(y)\n', id="draw")
    check()
    edit(cell="7", source="Done", cell_type="markdown")
    expected[2] = new_markdown_cell("Done", id="7")
    check()
    for place, index in (({"cell": 0}, 0), ({"cell": "draw"}, 2), ({}, 5)):
        added = edit(action="insert", source="pass", **place)
        expected.insert(index, new_code_cell("pass", id=added["cell_id"]))
        check()
    for index in (5, 2, 0, 1, 1, 0):
        edit(action="delete", cell=index)
        del expected[index]
        check()
    expected.append(new_code_cell("1", id=edit(action="insert", source="1")["cell_id"]))
    check()


def test_an_edit_can_be_undone_and_the_same_source_keeps_its_output(rig, file):
    before = file.read_bytes()
    assert "Nothing changed" in rig.call("notebook_edit", path="a.ipynb", cell=1, source="x = 1\nplot(x)").message
    assert file.read_bytes() == before
    assert "output was cleared" in rig.call("notebook_edit", path="a.ipynb", cell=1, source="x = 2").message
    rig.data("file_undo")
    assert file.read_bytes() == before


def test_an_old_notebook_on_one_line_gets_no_ids(rig, file):
    file.write_text(json.dumps(json.loads(writers.notebook(*cells(), minor=4))))
    rig.data("notebook_edit", path="a.ipynb", action="insert", cell="1", source="a\nb")
    saved = json.loads(file.read_text())
    nbformat.validate(saved)
    assert saved["cells"][1]["source"] == ["a\n", "b"] and "\n" not in file.read_text()


def test_bad_requests_change_nothing(rig, file):
    file.write_bytes(before := writers.notebook(new_code_cell('password = "k8Zq2LmX9vTb4RwY7nPd"')))
    shown = rig.data("file_read", path="a.ipynb", view="document")["content"].splitlines()[2]
    assert MARKER in shown
    for code, arguments in (
        ("secret_overwrite", {"cell": 0, "source": shown}),
        ("not_found", {"cell": 1, "source": ""}),
        ("not_found", {"cell": -1, "action": "delete"}),
        ("invalid_argument", {"source": ""}),
        ("invalid_argument", {"cell": 0}),
        ("stale_file", {"cell": 0, "source": "", "expected_sha256": "0" * 64}),
    ):
        rig.fails(code, "notebook_edit", path="a.ipynb", **arguments)
    assert file.read_bytes() == before
    file.write_text('{\n"cells": [\n<<<<<<< HEAD\n')
    assert "line 3" in rig.fails("unreadable_document", "file_read", path="a.ipynb", view="document").message


@pytest.mark.parametrize(
    ("opening", "code", "cause"),
    [("[],", "too_large", "commas and brackets"), ("[", "unreadable_document", "nested too deeply")],
)
def test_json_that_would_hold_up_the_server_is_refused(rig, file, opening, code, cause):
    file.write_text('{"cells": [], "metadata": [' + opening * 2_000_000 + "[]]}")
    assert cause in rig.fails(code, "file_read", path="a.ipynb", view="document").message
    assert cause in rig.fails(code, "image_view", path="a.ipynb").message
    assert cause in rig.fails(code, "notebook_edit", path="a.ipynb", action="insert", source="").message
