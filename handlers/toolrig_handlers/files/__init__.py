from toolrig.engines.files.recovery import recover
from toolrig_handlers.files.changing import file_delete, file_edit, file_move, file_patch, file_write
from toolrig_handlers.files.notebooks.editing import notebook_edit
from toolrig_handlers.files.reading import file_read, image_view
from toolrig_handlers.files.undoing import file_undo

__all__ = [
    "file_delete",
    "file_edit",
    "file_move",
    "file_patch",
    "file_read",
    "file_undo",
    "file_write",
    "image_view",
    "notebook_edit",
    "recover",
]
