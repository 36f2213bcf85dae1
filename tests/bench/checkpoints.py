"""What checkpoints cost on a large tree, beside a bare spawn and a shadow git repository."""

import subprocess
import sys
from functools import partial
from itertools import count
from pathlib import Path

import psutil

from tests.bench.client import clean_environment, scratch_folder, toolrig
from tests.bench.measuring import MB, medians_ms, milliseconds, ms, print_table

HEADS = ("Work", "Measured against", "toolrig", "Target", "Verdict")
FILES, MANY_FILES = 20_000, 200_000
MOST_INDEX_MB = 150
# How much a command's cost may grow with ten times the files, and still count as flat.
FLAT = 1.5


def plant(root, files):
    """Distinct pieces of real code, of 0.5 to 6.5 KB, 20 to a folder."""
    source = Path(subprocess.__file__).read_text()
    for number in range(files):
        folder = root / f"p{number // 1_000}" / f"m{number // 20}"
        if number % 20 == 0:
            folder.mkdir(parents=True)
        start = number * 37 % 60_000
        (folder / f"f{number}.py").write_text(f"# {number}\n{source[start : start + 500 + number * 131 % 6_000]}")
    (root / ".gitignore").write_text("__pycache__/\n*.pyc\nbuild/\n")


def row(work, against, baseline, ours, most):
    verdict = "met" if ours <= most * baseline else "**missed**"
    return work, f"{against}: {ms(baseline)}", f"{ms(ours)}, {ours / baseline:.2f}x", f"at most {most}x", verdict


def commands(server):
    numbers = count()

    def change_one_file():
        assert server.data("run_shell", command=f"echo {next(numbers)} > p0/m0/f0.py")["changed_count"] == 1

    return {"true": partial(server.data, "run_shell", command="true"), "change": change_one_file}


def peak_mb(server):
    status = Path(f"/proc/{server.process.pid}/status")
    if not status.exists():
        return psutil.Process(server.process.pid).memory_info().rss / MB
    return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024


def beside_git(tree, shadow, server):
    environment = clean_environment(shadow)
    git = partial(subprocess.run, cwd=tree, env=environment, check=True, capture_output=True)
    git(["git", "init", "--bare", shadow / "git"])
    environment |= {"GIT_DIR": str(shadow / "git"), "GIT_WORK_TREE": str(tree)}

    def snapshot():
        git(["git", "add", "-A"])
        git(["git", "write-tree"])

    works = commands(server)
    server.data("file_read", path=".gitignore")
    yield row(
        f"the first index of {FILES:,} files", "git's first", milliseconds(snapshot), milliseconds(works["true"]), 1
    )
    bare = partial(git, ["bash", "-c", "true"], stdin=subprocess.DEVNULL)
    times = medians_ms(240, {"ours": works["true"], "bare": bare})
    yield row("`run_shell` `true`", "`bash -c true`", times["bare"], times["ours"], 2)
    times = medians_ms(40, {"ours": works["change"], "git": snapshot})
    yield row(
        "a command that changes one file, all of it", "`git add -A; git write-tree`", times["git"], times["ours"], 0.25
    )


def at_scale(large, small):
    with toolrig(large, TOOLRIG_CHECKPOINTS="false") as without:
        without.data("run_shell", command="true")
        baseline_mb = peak_mb(without)
    with toolrig(large) as server:
        first = milliseconds(commands(server)["true"])
        yield f"the first index of {MANY_FILES:,} files", "", ms(first), "", ""
        for name, work in (("true", "`run_shell` `true`"), ("change", "a command that changes one file")):
            times = medians_ms(100, {"large": commands(server)[name], "small": commands(small)[name]})
            yield row(f"{work}, {MANY_FILES:,} files", f"{FILES:,} files", times["small"], times["large"], FLAT)
        added = peak_mb(server) - baseline_mb
        verdict = "met" if added < MOST_INDEX_MB else "**missed**"
        yield "peak memory added there", "checkpoints off", f"{added:.0f} MB", f"under {MOST_INDEX_MB} MB", verdict


def rows(*, with_many_files):
    with scratch_folder() as tree, scratch_folder() as shadow:
        plant(tree, FILES)
        with toolrig(tree) as server:
            yield from beside_git(tree, shadow, server)
            with toolrig(tree, TOOLRIG_CHECKPOINT_NOTIFICATIONS="false") as walking:
                walked = medians_ms(7, {"true": commands(walking)["true"]})["true"]
            yield "`run_shell` `true` with no notifications", "", ms(walked), "", ""
            if with_many_files:
                with scratch_folder() as large:
                    plant(large, MANY_FILES)
                    yield from at_scale(large, server)


if __name__ == "__main__":
    print_table(HEADS, rows(with_many_files="--small" not in sys.argv))
