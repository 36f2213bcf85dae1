import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

assert sys.platform == "linux"

import fcntl

from toolrig.base.platforms.posix import Posix

_FICLONE = 0x40049409


class Linux(Posix):
    name = "linux"
    careful_rename = ("renameat2", 1, 2)
    longest_typed_line_bytes = 4_000

    def _copy_attributes(self, source: int, target: int) -> None:
        with suppress(OSError):
            for name in os.listxattr(source):
                with suppress(OSError):
                    os.setxattr(target, name, os.getxattr(source, name))

    def clone(self, source: BinaryIO, target: BinaryIO) -> bool:
        with suppress(OSError):
            fcntl.ioctl(target.fileno(), _FICLONE, source.fileno())
            return True
        return False

    def exit_descriptor(self, pid: int) -> int | None:
        # Old kernels, old builds of Python and some containers have no pidfd.
        with suppress(OSError, AttributeError):
            return os.pidfd_open(pid)
        return None

    def start_flush(self, descriptor: int) -> None:
        # What the disk has by now leaves the page cache. Using those pages again costs far less than ever new ones.
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)

    def flush_file_system(self, folder: Path) -> None:
        import ctypes

        descriptor = os.open(folder, os.O_RDONLY)
        try:
            if ctypes.CDLL(None, use_errno=True).syncfs(descriptor):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        finally:
            os.close(descriptor)
