"""Run benchmarks, and print their figures as Markdown. Exits with 1 if one of them breaks or fails a check."""

import argparse
import os
import platform
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil

AREAS = (
    "targets",
    "checkpoints",
    "files",
    "search",
    "processes",
    "slurm",
    "sandbox",
    "terminals",
    "lsp",
    "lsp_stall",
    "memory",
    "browser",
    "live",
    "workers",
    "load",
)


def version_of(program):
    return re.search(r"\d+\.\d+\.\d+", subprocess.check_output([program, "--version"], text=True))[0]


def hardware():
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    return (
        f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB of memory, {platform.system()}, "
        f"Python {platform.python_version()}, Node {version_of('node')}"
    )


def main():
    parser = argparse.ArgumentParser("make bench", usage="make bench ARGS='[area ...]'", description=__doc__)
    parser.add_argument(
        "areas", nargs="*", default=["targets", "checkpoints", "sandbox"], help=f"all, or any of {', '.join(AREAS)}"
    )
    areas = parser.parse_args().areas
    if unknown := set(areas) - {"all", *AREAS}:
        parser.error(f"no such area: {', '.join(unknown)}. Choose all, or from {', '.join(AREAS)}")
    print(f"{hardware()}. Load average at the start: {os.getloadavg()[0]:.1f}.\n")
    # Installed programs have their bytecode, and without it each start would be spent compiling.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    failed = []
    for area in AREAS if "all" in areas else areas:
        print(f"## {area}\n", flush=True)
        started = time.monotonic()
        if subprocess.run([sys.executable, "-u", "-m", f"tests.bench.{area}"]).returncode:
            failed.append(area)
        print(f"({area} took {time.monotonic() - started:.0f} s)\n", file=sys.stderr)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
