import base64

from nbformat.v4 import new_code_cell, new_output

from tests.documents import writers


def test_a_notebook_is_read_edited_and_restored_on_a_worker(controller, lab):
    plot = writers.png("green")
    output = new_output("display_data", {"image/png": base64.b64encode(plot).decode()})
    before = writers.notebook(new_code_cell("plot(1)", id="draw", outputs=[output]))
    file = lab.workspace / "a.ipynb"
    file.write_bytes(before)
    there = {"machine": "lab", "path": "a.ipynb"}

    assert "id draw" in controller.data("file_read", view="document", **there)["content"]
    assert base64.b64decode(controller.call("image_view", **there).images[0].data) == plot
    edited = controller.data("notebook_edit", cell="draw", source="plot(2)", **there)
    assert file.read_bytes() == writers.notebook(new_code_cell("plot(2)", id="draw"))
    controller.data("file_undo", machine="lab", change_id=edited["change_id"])
    assert file.read_bytes() == before
