"""What differs between operating systems. Ask `system`, instead of testing `sys.platform`."""

import sys

from toolrig.base.platforms.interface import System

system: System

if sys.platform == "win32":
    from toolrig.base.platforms.windows import Windows

    system = Windows()
elif sys.platform == "darwin":
    from toolrig.base.platforms.macos import MacOS

    system = MacOS()
elif sys.platform == "linux":
    from toolrig.base.platforms.linux import Linux

    system = Linux()
else:
    from toolrig.base.platforms.posix import Posix

    system = Posix()

__all__ = ["System", "system"]
