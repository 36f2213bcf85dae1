"""What a job asks the cluster for."""

import re
from dataclasses import dataclass
from functools import lru_cache

from toolrig.base.errors import ToolError

MOST_TASKS = 10_000

_RANGE = r"([0-9]{1,9})(?:-([0-9]{1,9})(?::([1-9][0-9]{0,8}))?)?"
_ARRAY = re.compile(rf"{_RANGE}(?:,{_RANGE})*(?:%[0-9]{{1,9}})?")


@dataclass(frozen=True, slots=True)
class Resources:
    """What is None is left to the cluster's defaults. CPUs, memory and GPUs are for each node."""

    cpus: int | None = None
    memory_mb: int | None = None
    gpus: int | None = None
    time_s: int | None = None
    nodes: int | None = None
    partition: str | None = None
    account: str | None = None
    array: str | None = None

    def options(self) -> list[str]:
        """For sbatch. Each value is joined to its option, so it cannot be read as another one."""
        values = {
            "cpus-per-task": self.cpus,
            "mem": self.memory_mb and f"{self.memory_mb}M",
            "gres": self.gpus and f"gpu:{self.gpus}",
            # Slurm counts in minutes.
            "time": self.time_s and (self.time_s + 59) // 60,
            "nodes": self.nodes,
            "partition": self.partition,
            "account": self.account,
            "array": self.array,
        }
        return [f"--{option}={value}" for option, value in values.items() if value]


@lru_cache(maxsize=256)
def task_numbers(array: str) -> tuple[int, ...]:
    """The tasks that an expression such as `1,4-10:2%3` names, in order. Fails with `invalid_argument`."""
    if not _ARRAY.fullmatch(array):
        raise ToolError("invalid_argument", "`array` must look like 0-9, 1,3,5 or 0-98:2, and may end like %4.")
    numbers: set[int] = set()
    for first, last, step in re.findall(_RANGE, array.partition("%")[0]):
        part = range(int(first), int(last or first) + 1, int(step or 1))
        if not part:
            raise ToolError("invalid_argument", f"In `array`, the range {first}-{last} runs backwards.")
        numbers.update(part[: MOST_TASKS + 1])
        if len(numbers) > MOST_TASKS:
            raise ToolError("invalid_argument", f"`array` may name at most {MOST_TASKS:,} tasks.")
    return tuple(sorted(numbers))
