import os
import stat
from collections.abc import Iterator
from typing import Literal

from toolrig import Call, Reply
from toolrig.jail.workspace import printable
from toolrig_generated.models.search import (
    FileEntry,
    FileGlobInput,
    FileGlobOutput,
    FileListInput,
    FileTreeInput,
    FileTreeOutput,
)
from toolrig_handlers.search.limits import SearchPage, sentences
from toolrig_handlers.search.walking import Walk

_USUAL_ENTRIES = 500
_TYPES: dict[int, Literal["file", "dir", "link"]] = {stat.S_IFREG: "file", stat.S_IFDIR: "dir", stat.S_IFLNK: "link"}


async def file_list(call: Call, args: FileListInput) -> Reply[list[FileEntry]]:
    walk = Walk(call, call.workspace.folder(args.path), include_ignored=args.include_ignored)
    page = SearchPage[FileEntry](call, args.max_entries, _USUAL_ENTRIES)
    await page.fill(_described(walk, None if args.recursive else 1), walk.deadline, "entries")
    entries = sorted(page.items, key=lambda entry: entry.path)
    return Reply(entries, sentences(page.cut_notice("max_entries"), walk.skipped.notice()))


async def file_tree(call: Call, args: FileTreeInput) -> Reply[FileTreeOutput]:
    walk = Walk(call, call.workspace.folder(args.cwd), include_ignored=args.include_ignored)
    page = SearchPage[str](call, args.max_entries, _USUAL_ENTRIES)
    await page.fill(_labels(walk, args.depth), walk.deadline, "entries")
    output = FileTreeOutput(
        root=printable(str(walk.start.absolute)),
        exists=True,
        is_directory=True,
        entries=[_indented(label) for label in sorted(page.items, key=lambda label: label.split("/"))],
        count=len(page.items),
        truncated=page.truncated,
    )
    return Reply(output, sentences(page.cut_notice("max_entries"), walk.skipped.notice()))


async def file_glob(call: Call, args: FileGlobInput) -> Reply[FileGlobOutput]:
    walk = Walk(call, call.workspace.folder(args.cwd), include_ignored=args.include_ignored, glob=args.pattern)
    page = SearchPage[str](call, args.max_results, _USUAL_ENTRIES)
    await page.fill(_matching(walk), walk.deadline, "paths")
    if page.items:
        message = sentences(page.cut_notice("max_results"), walk.skipped.notice("unreadable"))
    else:
        message = sentences(f"Nothing in `{walk.start.relative}` matches.", walk.skipped.notice())
    return Reply(FileGlobOutput(paths=sorted(page.items), truncated=page.truncated), message)


def _described(walk: Walk, depth: int | None) -> Iterator[FileEntry]:
    for entry in walk.by_level(depth):
        try:
            status = entry.found.stat(follow_symlinks=False)
            kind: Literal["file", "dir", "link", "other"] = _TYPES.get(stat.S_IFMT(status.st_mode), "other")
            target = printable(os.readlink(entry.found.path)) if kind == "link" else None
        except OSError:
            walk.skipped.add("unreadable", entry.label)
            continue
        size = status.st_size if kind == "file" else None
        modified = round(status.st_mtime, 3)
        yield FileEntry(path=printable(entry.path), type=kind, size=size, modified=modified, target=target)


def _labels(walk: Walk, depth: int) -> Iterator[str]:
    for entry in walk.by_level(depth):
        yield printable(entry.label[len(walk.base) :])


def _indented(label: str) -> str:
    name_start = label.rfind("/", 0, -1) + 1
    return "  " * label.count("/", 0, name_start) + label[name_start:]


def _matching(walk: Walk) -> Iterator[str]:
    assert walk.glob
    for entry in walk.by_path():
        if entry.is_folder == walk.glob.wants_folders and walk.glob.matches(entry.path):
            yield printable(entry.path)
