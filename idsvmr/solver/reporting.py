"""What the solver tells of its work: counts in a `Report`, and every step to an `Observer`."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from idsvmr.base import Floats, Ints
from idsvmr.solver.conditions import SETS, Costs
from idsvmr.solver.machine import Solution
from idsvmr.solver.tolerances import Slack

Members = tuple[Ints, Floats]  # the positions of the rows in S, and their θ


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


class RoundStart(NamedTuple):
    """A path at t = 0. Its programme is the nearby one that the present θ solves."""

    start: Costs
    goal: Costs
    slack: Slack
    tolerance: float
    w0: float
    theta: Floats  # by position
    members: Members
    positions: Ints  # of the boundary set. The rest have an entry for each of its rows
    states: Ints
    lo: Floats
    hi: Floats
    y_shifts: Floats  # how far above its true target each row's starts


class PathStep(NamedTuple):
    """One step, and the point that it reached."""

    t: float
    w0: float
    members: Members
    migrant: int | None  # the position of the row that changed set; None at the end of the path
    state: int  # the migrant's new one
    shift: float | None  # of w₀, if S was empty and the step did nothing else. Then the rest mean nothing
    dt: float
    dtheta: Floats  # per unit of t, for the members before the step
    dw0: float


class RoundEnd(NamedTuple):
    members: Members
    positions: Ints  # of the boundary set
    states: Ints
    violators: Ints  # the positions of the rows that now break the KKT conditions


class Observer(Protocol):
    """Follows one solve. An array that it is given may change after the call, unless it is in `Members`."""

    first_boundary: int | None  # the rows beside S that the first round may train on; None for all

    def round_started(self, start: RoundStart) -> None: ...

    def stepped(self, step: PathStep) -> None: ...

    def round_ended(self, end: RoundEnd) -> None: ...

    def solved(self, solution: Solution, costs: Costs, jumped: bool) -> None:
        """If the solver `jumped`, no path leads to this solution from the last step seen."""
