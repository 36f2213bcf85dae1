"""What a question to ty costs, and what diagnostics add to a write, over stdio."""

import itertools
import os
from functools import partial

from tests.bench.client import scratch_folder, toolrig
from tests.bench.measuring import median_ms, milliseconds, ms, print_table
from tests.support.lsp import lsp_command

ROUNDS = 20


def latencies(count):
    with scratch_folder() as folder:
        workspace = folder / "workspace"
        for number in range(count):
            file = workspace / f"p{number // 50}" / f"m{number}.py"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"def f{number}() -> int:\n    return 1\n")
        os.environ["TOOLRIG_CONFIG_DIR"] = config = str(folder / "config")
        with toolrig(workspace, TOOLRIG_CONFIG_DIR=config) as server:
            code = "from p0.m0 import f0\n\ntext: str = f0()\n"
            write = partial(server.data, "file_write", path="main.py", content=code)
            diagnose = partial(server.data, "lsp_diagnostics", file="main.py")
            define = partial(server.data, "lsp_definition", file="main.py", symbol="f0")
            numbers = itertools.count()

            def redeclare():
                new = f"def f0(argument{next(numbers)}) -> int:\n    return 1"
                server.data("file_edit", path="p0/m0.py", edits=[{"symbol": "f0", "new": new}])

            unchecked = median_ms(ROUNDS, write)
            lsp_command("add", "ty")
            return {
                "write, no language server": unchecked,
                "first diagnostics": milliseconds(diagnose),
                "diagnostics": median_ms(ROUNDS, diagnose),
                "first definition": milliseconds(define),
                "definition": median_ms(ROUNDS, define),
                "write with diagnostics": median_ms(ROUNDS, write),
                "new signature, with its caller checked": median_ms(ROUNDS, redeclare),
                "outline of a folder of 50 files": median_ms(ROUNDS, partial(server.data, "file_outline", path="p0")),
            }


def main():
    few, many = latencies(100), latencies(5_000)
    print_table(("Work", "100 files", "5,000 files"), ((work, ms(few[work]), ms(many[work])) for work in few))


if __name__ == "__main__":
    main()
