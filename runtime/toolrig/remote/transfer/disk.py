"""What a transfer needs from the file system that `os` has no word for."""

import ctypes
import errno
import os
import stat
from contextlib import suppress
from pathlib import Path

from toolrig.base.platforms import system

_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP)


def move_to_free_name(source: Path, folder: int | None, name: str) -> None:
    """Rename, but never over something that is there."""
    if _rename(source, folder, name, swap=False):
        return
    # Network file systems have no such rename. There, a name taken between these two steps can be lost.
    with suppress(FileNotFoundError):
        os.lstat(name, dir_fd=folder)
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
    os.rename(source, name, dst_dir_fd=folder)


def swap(source: Path, folder: int | None, name: str) -> bool:
    """Exchange two entries in one step. False where the file system cannot."""
    return _rename(source, folder, name, swap=True)


def _rename(source: Path, folder: int | None, name: str, *, swap: bool) -> bool:
    symbol, exclusive, exchange = system.careful_rename or ("", 0, 0)
    function = getattr(ctypes.CDLL(None, use_errno=True), symbol, None) if symbol else None
    if function is None or folder is None:
        return False
    if function(folder, os.fsencode(source), folder, os.fsencode(name), exchange if swap else exclusive) == 0:
        return True
    number = ctypes.get_errno()
    if number in _UNSUPPORTED:
        return False
    raise OSError(number, os.strerror(number))


def remove(top: Path) -> None:
    """Remove a file or a tree, read-only folders too. Symlinks are not followed."""
    try:
        status = top.lstat()
    except FileNotFoundError:
        return
    if not stat.S_ISDIR(status.st_mode):
        top.unlink()
        return
    if status.st_mode & 0o700 != 0o700:
        top.chmod(0o700)
    for name in os.listdir(top):
        remove(top / name)
    top.rmdir()
