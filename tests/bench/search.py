"""file_grep beside bare ripgrep, for several kinds of query, in two site-packages trees."""

import os
import shutil
import subprocess
import sysconfig
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tests.bench import peers
from tests.bench.client import scratch_folder, toolrig
from tests.bench.measuring import medians_ms, ms, print_table
from toolrig_handlers.search.ripgrep import find_ripgrep

SITE_PACKAGES = Path(sysconfig.get_path("purelib"))
QUERIES = [
    *("TimeoutExpired", "import", "café", "no_such_[n]ame_anywhere"),
    *(r"def \w+_timeout\(", r"class \w+Error\b", "[a-z]+_timeout", "(?i)timeoutexpired"),
]
ROUNDS = 12


def ripgrep(tree, query, *flags):
    """How many lines match."""
    argv = [find_ripgrep(), "--line-number", *flags, query, "."]
    return subprocess.run(argv, cwd=tree, stdin=subprocess.DEVNULL, capture_output=True).stdout.count(b"\n")


@contextmanager
def copy_of(site_packages):
    """Whole and unchanged. In its place inside this project, ripgrep would obey the project's .gitignore."""
    with scratch_folder() as folder:
        tree = shutil.copytree(site_packages, folder / "tree", symlinks=True)
        os.sync()
        yield tree


def row(server, tree, query):
    works = {
        "ours": partial(server.data, "file_grep", query=query),
        "flagless": partial(ripgrep, tree, query),
        "same": partial(ripgrep, tree, query, "--hidden"),
    }
    ours, *theirs = medians_ms(ROUNDS, works).values()
    return f"`{query}`", ms(ours), *(f"{ms(time)}, {ours / time:.2f}x" for time in theirs)


def main():
    for name, source in (("local-shell-mcp's", peers.local_shell_packages()), ("toolrig's", SITE_PACKAGES)):
        with copy_of(source) as tree, toolrig(tree) as server:
            heads = (f"Query in {name} packages", "`file_grep`", "`rg -n`", "`rg -n --hidden`")
            print_table(heads, (row(server, tree, query) for query in QUERIES))


if __name__ == "__main__":
    main()
