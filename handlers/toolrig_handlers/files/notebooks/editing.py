"""notebook_edit. Only the one cell is written anew, in the file's own layout."""

import json
import os
import re
from dataclasses import dataclass

from toolrig import Call, Reply, ToolError
from toolrig.engines.files import changes, diffs
from toolrig.engines.files.limits import MOST_WRITTEN_BYTES, refuse_beyond
from toolrig.engines.files.redaction import refuse_marker_over_secret
from toolrig.engines.files.transaction import Transaction, Written
from toolrig_generated.models.files import NotebookEditInput, NotebookEditOutput
from toolrig_handlers.files.notebooks.notebook import Cell, Notebook, Span, joined

_FIRST_MINOR_WITH_IDS = 5
_FIRST_INDENT = re.compile(r"\s*\{ *(\r?\n)([ \t]*)")
_MOST_DIFF_CHARACTERS = 100_000


@dataclass(frozen=True, slots=True)
class _Edit:
    index: int
    # None before an insertion, and after a deletion.
    old: Cell | None
    new: Cell | None


async def notebook_edit(call: Call, args: NotebookEditInput) -> Reply[NotebookEditOutput]:
    _check(args)
    location = call.workspace.resolve(args.path, write=True)
    path = location.relative

    def apply(work: Transaction) -> tuple[_Edit, Written, str]:
        notebook = Notebook.parse(path, work.read(location, args.expected_sha256))
        edit = _plan(notebook, args)
        before, after = _source_of(edit.old), _source_of(edit.new)
        # In the file's JSON, escaped quotes can hide a secret from the same check.
        refuse_marker_over_secret(path, before, after)
        text = _spliced(notebook, edit).encode(errors="backslashreplace")
        written = work.write(location, notebook.byte_order_mark + text)
        return edit, written, diffs.of_file(path, path, before, after, _MOST_DIFF_CHARACTERS)

    async with changes.begin(call, location) as change:
        edit, written, diff = await change.run(apply)
    cell_id = (edit.new or edit.old or {}).get("id")
    output = NotebookEditOutput(
        path=path,
        index=edit.index,
        cell_id=None if cell_id is None else str(cell_id),
        diff=diffs.brief(diff),
        sha256=written.sha256,
        change_id=change.id,
        undoable=change.undoable,
    )
    if edit.old == edit.new:
        return Reply(output, "Nothing changed: the new source is the same as the old.")
    if edit.old and edit.new and edit.old.get("outputs"):
        return Reply(output, "The cell's old output was cleared.")
    return Reply(output)


def _check(args: NotebookEditInput) -> None:
    if args.cell is None and args.action != "insert":
        raise ToolError("invalid_argument", f"`cell` is required to {args.action} one.")
    if args.source is None and args.action != "delete":
        raise ToolError("invalid_argument", f"`source` is required to {args.action} a cell.")
    refuse_beyond(MOST_WRITTEN_BYTES, len(args.source or ""), "The source", "Split it into several cells.")


def _plan(notebook: Notebook, args: NotebookEditInput) -> _Edit:
    count = len(notebook.cells)
    if args.cell is None or (args.action == "insert" and args.cell == count):
        index = count
    else:
        index = notebook.index_of(args.cell)
    if args.action == "delete":
        return _Edit(index, notebook.cells[index], None)
    if args.action == "insert":
        blank: Cell = {"metadata": {}, "source": []}
        minor = notebook.top.get("nbformat_minor")
        if isinstance(minor, int) and minor >= _FIRST_MINOR_WITH_IDS:
            blank["id"] = os.urandom(4).hex()
        return _Edit(index, None, _rewritten(blank, args.cell_type or "code", args.source or ""))
    old = notebook.cells[index]
    cell_type = args.cell_type or old["cell_type"]
    if (cell_type, args.source) == (old["cell_type"], joined(old["source"])):
        return _Edit(index, old, old)
    return _Edit(index, old, _rewritten(old, cell_type, args.source or ""))


def _rewritten(old: Cell, cell_type: str, source: str) -> Cell:
    cell = {**old, "cell_type": cell_type}
    cell["source"] = source if isinstance(old["source"], str) else source.splitlines(keepends=True)
    if cell_type == "code":
        cell.update(execution_count=None, outputs=[])
        cell.pop("attachments", None)
    else:
        cell.pop("execution_count", None)
        cell.pop("outputs", None)
    # Jupyter sorts the keys, and would otherwise move new ones at its next save.
    return cell if cell.keys() == old.keys() else dict(sorted(cell.items()))


def _source_of(cell: Cell | None) -> bytes:
    """With a last line break, which a diff would otherwise remark on."""
    if cell is None:
        return b""
    return joined(cell["source"]).encode(errors="replace").removesuffix(b"\n") + b"\n"


def _spliced(notebook: Notebook, edit: _Edit) -> str:
    text = notebook.text
    if edit.old == edit.new:
        return text
    whole, cells = notebook.spans()
    layout = _Layout.of(text)
    new = layout.dump(edit.new) if edit.new else ""
    if edit.old and edit.new:
        span = cells[edit.index]
    elif edit.old and len(cells) == 1:
        span, new = whole, "[]"
    elif edit.old and edit.index == 0:
        span = Span(cells[0].start, cells[1].start)
    elif edit.old:
        span = Span(cells[edit.index - 1].end, cells[edit.index].end)
    elif not cells:
        span, new = whole, f"[{layout.line(2)}{new}{layout.line(1)}]"
    elif edit.index == len(cells):
        span, new = Span(cells[-1].end, cells[-1].end), f",{layout.line(2)}{new}"
    else:
        span, new = Span(cells[edit.index].start, cells[edit.index].start), f"{new},{layout.line(2)}"
    return text[: span.start] + new + text[span.end :]


@dataclass(frozen=True, slots=True)
class _Layout:
    """Both are empty for a file on one line."""

    line_end: str
    indent: str

    @classmethod
    def of(cls, text: str) -> "_Layout":
        found = _FIRST_INDENT.match(text)
        return cls(found[1], found[2]) if found else cls("", "")

    def line(self, depth: int) -> str:
        return self.line_end + self.indent * depth

    def dump(self, cell: Cell) -> str:
        indent = self.indent if self.line_end else None
        return json.dumps(cell, indent=indent, ensure_ascii=False).replace("\n", self.line(2))
