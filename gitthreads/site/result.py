"""What `browse` takes and gives, apart from the libraries that write the pages."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from gitthreads.model import Problem

# Given what is being done and the paths of the threads, it yields those paths.
Progress = Callable[[str, list[str]], Iterable[str]]


@dataclass(frozen=True)
class Site:
    """What `browse` wrote. `index` is the first page, and `problems` what could not be read."""

    folder: str
    index: str
    threads: int
    problems: list[Problem]

    def to_json(self) -> dict[str, object]:
        return {**vars(self), "problems": [problem.to_json() for problem in self.problems]}
