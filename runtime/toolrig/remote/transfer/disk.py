"""What a transfer needs from the file system that `os` has no word for."""

import ctypes
import errno
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

# The C function, then its flags for "the new name must be free" and for "swap the two".
_RENAME = {"linux": ("renameat2", 1, 2), "darwin": ("renameatx_np", 4, 2)}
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
    symbol, exclusive, exchange = _RENAME.get(sys.platform, ("", 0, 0))
    function = getattr(ctypes.CDLL(None, use_errno=True), symbol, None) if symbol else None
    if function is None or folder is None:
        return False
    if function(folder, os.fsencode(source), folder, os.fsencode(name), exchange if swap else exclusive) == 0:
        return True
    number = ctypes.get_errno()
    if number in _UNSUPPORTED:
        return False
    raise OSError(number, os.strerror(number))


def start_flush(descriptor: int) -> None:
    """Have the disk write a file while more arrives, so that the final sync has little left to do.

    What the disk has by now leaves the page cache. Using those pages again costs far less than taking ever new ones.
    """
    if sys.platform == "linux":
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def flush_file_system(folder: Path) -> None:
    """One flush for a whole tree: syncing each of many small files takes far longer."""
    if sys.platform == "linux":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            if ctypes.CDLL(None, use_errno=True).syncfs(descriptor):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        finally:
            os.close(descriptor)
    elif hasattr(os, "sync"):
        os.sync()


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
