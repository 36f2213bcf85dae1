import sys

assert sys.platform != "win32"

from toolrig.base.platforms.posix import Posix


class MacOS(Posix):
    name = "macos"
    folds_case = True
    careful_rename = ("renameatx_np", 4, 2)
    tmux_installation = "brew install tmux"
