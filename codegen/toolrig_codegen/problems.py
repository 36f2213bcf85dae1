"""What is wrong with a spec, and where."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from toolrig.base.errors import ToolrigError


@dataclass(frozen=True, order=True, slots=True)
class Place:
    file: str
    line: int
    # The keys that lead to it in the file.
    steps: tuple[str | int, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True, order=True, slots=True)
class Problem:
    place: Place
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


class SpecError(ToolrigError):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        super().__init__("\n".join(["the specs have problems, so nothing was written.", *map(str, self.problems)]))
