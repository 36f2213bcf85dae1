"""Whether other calls are answered while a huge folder is moved and moved back, with ty running."""

import os
import time

from tests.bench.client import scratch_folder
from tests.bench.measuring import milliseconds, ms, print_table
from tests.support.lsp import lsp_command
from toolrig.testing import over_stdio

FOLDERS, FILES_IN_EACH = 400, 499


def watched(server, tool, **arguments):
    """The call's time, and the longest wait of a small read meanwhile."""
    started, longest = time.perf_counter(), 0
    call = server.start(tool, **arguments)
    while not call.done():
        longest = max(longest, milliseconds(lambda: server.data("file_read", path="a.py")))
        time.sleep(0.05)
    assert call.result().ok
    return tool, ms((time.perf_counter() - started) * 1000), ms(longest)


def main():
    with scratch_folder() as folder:
        workspace = folder / "workspace"
        for number in range(FOLDERS):
            package = workspace / "old" / f"p{number}"
            package.mkdir(parents=True)
            for module in range(FILES_IN_EACH):
                (package / f"m{module}.py").touch()
        (workspace / "a.py").write_text("import old.p1.m1\n")
        os.environ.update(TOOLRIG_CONFIG_DIR=str(folder / "config"), TOOLRIG_STATE_DIR=str(folder / "state"))
        lsp_command("add", "ty")
        with over_stdio(workspace) as server:
            rows = [
                watched(server, "lsp_diagnostics", file="a.py"),
                watched(server, "file_move", source_path="old", destination_path="new"),
                watched(server, "file_undo"),
            ]
        print_table(("Call", "Its time", "Longest wait of a read"), rows)


if __name__ == "__main__":
    main()
