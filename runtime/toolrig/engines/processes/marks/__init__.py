"""A number that a process hands down to all its descendants, by which they are found wherever they end up.

It travels in an environment variable, and by a second way that each system has a module for. They all give:

- `handing_down(mark)`: a block in which to start a process, with `CREATION_FLAGS`. Do not await in it.
- `started(pid, mark)`: to be called right after that block.
- `put_on(pid, mark)`: marks a process that something else has just started.
- `read(pid)`: the marks that show on a process.
- `holders(marks)`: processes that have one of these marks, whether or not it shows.
- `keep_track(pids, mark)`: told of a tree's members before they are signalled, and so lose their parents.
- `none_since(pid, mark)`: whether surely nothing with the mark runs that has started since `pid` did, a moment ago.
"""

import sys

from toolrig.engines.processes.marks.variable import NONE, variables

if sys.platform == "linux":
    from toolrig.engines.processes.marks import linux as native
elif sys.platform == "win32":
    from toolrig.engines.processes.marks import windows as native
else:
    from toolrig.engines.processes.marks import macos as native

__all__ = ["NONE", "native", "variables"]
