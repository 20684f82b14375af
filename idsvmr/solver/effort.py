"""What a caller gives a solve (threads, a progress callback, an observer) and what it gets back."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from idsvmr.base.progress import Progress

SETS = "OSE"  # in the order of the path's states


@dataclass
class Report:
    """The work that one update took, summed over its machines."""

    boundary_sizes: list[int] = field(default_factory=list)  #: the rows trained on, in each round
    steps: int = 0  #: straight segments of the path
    shifts: int = 0  #: shifts of w₀ because S was empty
    jumps: int = 0  #: times that an approximate solution was found first, and then made exact
    fallbacks: int = 0  #: times that a path stalled, and another way was taken
    tally: Any = field(default_factory=lambda: np.zeros((3, 3), np.int64), repr=False, compare=False)

    @property
    def rounds(self) -> int:
        return len(self.boundary_sizes)

    @property
    def migrations(self) -> dict[tuple[str, str], int]:
        """How many rows went from one set to another, as in {("O", "S"): 2}."""
        return {(SETS[a], SETS[b]): int(self.tally[a, b]) for a, b in np.argwhere(self.tally)}


class Observer(Protocol):
    """Sees the solver at work, one step at a time. It is given a `Machine` and a `Leg`, to read only."""

    first_boundary: int | None  # the rows beside S that the first round may train on; None for all

    def departed(self, machine: Any, leg: Any) -> None:
        """A round begins: the leg is at t = 0, and the machine is as the edits or the last round left it."""

    def stepped(self, machine: Any, leg: Any) -> None:
        """The leg has taken one step."""

    def arrived(self, machine: Any, leg: Any) -> None:
        """The round is over, and the machine is at the point that the leg reached."""

    def settled(self, machine: Any, jumped: bool) -> None:
        """The machine is exact. If it `jumped`, no path leads here from the last step seen."""


@dataclass
class Effort:
    progress: Progress | None = None
    threads: int = 1
    observer: Observer | None = None
    part: tuple[int, int] = (0, 1)  # which of how many machines is being solved
    _stage: str = "preparing"
    _share: float = 0.0

    @cached_property
    def report(self) -> Report:
        return Report()

    def tick(self, stage: str, share: float) -> None:
        self._stage, self._share = stage, share
        self.beat()

    def beat(self) -> None:
        """Give the callback a chance to cancel."""
        if self.progress:
            self.progress(self._stage, (self.part[0] + self._share) / self.part[1])

    def quiet(self) -> "Effort":
        """For a side task, which can be cancelled but whose own progress is not shown."""
        return Effort(lambda *_: self.beat(), self.threads)

    def share_out(self, task: Callable[[slice], None], count: int, length: int) -> None:
        """Run `task` on spans of about `length` that cover range(count), on as many threads as allowed."""
        spans = [slice(start, start + length) for start in range(0, count, length)]
        if self.threads == 1 or len(spans) == 1:
            for span in spans:
                task(span)
                self.beat()
            return
        pool = ThreadPoolExecutor(self.threads)
        try:
            for _ in pool.map(task, spans):
                self.beat()
        finally:
            pool.shutdown(cancel_futures=True)
