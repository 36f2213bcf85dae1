"""Taking reverted steps again, so that an undo which fails halfway leaves the change as it was."""

import io
import os
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO

from toolrig.engines.files import disk, steps
from toolrig.engines.files.steps import ChangeContext, Step
from toolrig.jail.workspace import Location


def prepare(step: Step, context: ChangeContext, spool: IO[bytes]) -> Callable[[], object]:
    """Call this before a step is reverted. What it returns takes the step again, however far the revert got.

    `spool` holds the contents that reverting destroys.
    """
    location = context.at(step.path)
    if isinstance(step, steps.Moved):
        return partial(_move, context.at(step.source), location, context.spare_name)
    if isinstance(step, steps.RemovedFolder):
        return partial(disk.remove_if_empty, location)
    found = disk.status(location)
    if found is None:
        return lambda: None
    mode = stat.S_IMODE(found.st_mode)
    if isinstance(step, steps.ChangedMode):
        return partial(disk.set_mode, location, mode)
    if isinstance(step, steps.MadeFolder):
        return partial(_make_folder, location, mode)
    if stat.S_ISLNK(found.st_mode):
        return partial(_link, location, disk.link_target(location))
    content = _set_aside(location, spool)
    if isinstance(step, steps.Created):
        return partial(_create, location, content, mode)
    return partial(_replace, location, context.at(step.kept), content, context.spare_name)


def _set_aside(location: Location, spool: IO[bytes]) -> Callable[[], bytes]:
    start = spool.seek(0, os.SEEK_END)
    with location.reader() as file:
        size = spool.write(file.read())

    def content() -> bytes:
        spool.seek(start)
        return spool.read(size)

    return content


def _move(source: Location, destination: Location, spare_name: str) -> None:
    if disk.status(source) and (not disk.status(destination) or disk.is_respelling(source, destination)):
        disk.move(source, destination, spare_name)


def _make_folder(location: Location, mode: int) -> None:
    with location.parent() as (folder, name), suppress(FileExistsError):
        os.mkdir(name, mode, dir_fd=folder)


def _link(location: Location, target: bytes) -> None:
    with location.parent() as (folder, name), suppress(FileExistsError):
        os.symlink(os.fsdecode(target), name, dir_fd=folder)


def _create(location: Location, content: Callable[[], bytes], mode: int) -> None:
    if not disk.status(location):
        disk.create(location, io.BytesIO(content()))
        disk.set_mode(location, mode)


def _replace(location: Location, kept: Location, content: Callable[[], bytes], spare_name: str) -> None:
    wanted = content()
    with location.reader() as file:
        if file.read() == wanted:
            return
    if not disk.status(kept):
        partial_copy = disk.sibling(kept, spare_name)
        disk.copy(location, partial_copy, may_share=False)
        disk.rename(partial_copy, kept)
    disk.rewrite(location, io.BytesIO(wanted))
