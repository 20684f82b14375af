"""What a trace stores: a `Course` for each round, and for each step a `Segment` of size O(|S|).

A row outside S has θ at 0 or at a bound, and bounds are linear in t. So the sets say everything about it.
"""

from array import array
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from idsvmr.analysis.tracing.frames import Frame
from idsvmr.base.arrays import Floats, Ints
from idsvmr.kernels.tiles import Points
from idsvmr.kernels.values import Kernel
from idsvmr.solver.conditions import Costs
from idsvmr.solver.effort import SETS
from idsvmr.solver.path.follower import ERROR, OTHER, SUPPORT
from idsvmr.solver.tolerances import Slack

# Two states beside the solver's. It sees a DRIVEN row as one in E whose bound moves; a WAITING row is new,
# and has no say yet. Both are the paper's candidate.
DRIVEN, WAITING = ERROR + 1, ERROR + 2
LETTERS = SETS + "cc"
_LETTERS = np.array(list(LETTERS))
States = NDArray[np.int8]
_ALL = slice(None)
Which = Ints | slice  # all of a cast's rows, or the places of some, ascending
Value = TypeVar("Value", float, Floats)


class Cast(NamedTuple):
    """The rows of one machine during one call, in order of id. The last three are as in `Terms`."""

    kernel: Kernel
    ids: Ints
    points: Points
    y: Floats
    up: Floats
    down: Floats

    @property
    def forgotten(self) -> NDArray[np.bool_]:
        return self.up + self.down == 0

    def bounds(self, costs: Costs, which: Which = _ALL) -> tuple[Floats, Floats]:
        return -costs.down * self.down[which], costs.up * self.up[which]

    def states_of(self, theta: Floats, costs: Costs) -> States:
        lo, hi = self.bounds(costs)
        return (np.sign(theta) * np.where((lo < theta) & (theta < hi), SUPPORT, ERROR)).astype(np.int8)


class Sparse(NamedTuple):
    """Values for a few of a cast's rows."""

    where: Ints = np.empty(0, np.int64)
    values: Floats = np.empty(0)

    @classmethod
    def of(cls, where: Ints, values: Floats, kept: NDArray[np.bool_]) -> "Sparse":
        return cls(where[kept], values[kept])

    def over(self, others: Floats, which: Which = _ALL) -> Floats:
        """Write the values into `others`, which has an entry for each of those rows."""
        if isinstance(which, slice):
            others[self.where] = self.values
        elif len(self.where) and len(which):
            places = which.searchsorted(self.where)
            among = which.take(places, mode="clip") == self.where
            others[places[among]] = self.values[among]
        return others


@dataclass(frozen=True, eq=False)
class Course:
    """The straight line along which a programme moves, as t goes from 0 to 1, and the migrations so far."""

    cast: Cast
    costs: tuple[Costs, Costs]
    Cs: tuple[float, float]
    states: States  # at t = 0
    lo: Sparse = field(default_factory=Sparse)  # the bounds at t = 0 that the costs do not give
    hi: Sparse = field(default_factory=Sparse)
    lag: Sparse = field(default_factory=Sparse)  # how far the targets are from the cast's at t = 0
    watched: Ints | None = None  # None for all
    slack: Slack = field(default_factory=lambda: Slack(0.0, 0.0, 0.0))
    unit: str = "t"
    scale: float = 1.0  # units per unit of t
    migrants: "array[int]" = field(default_factory=lambda: array("q"))
    targets: "array[int]" = field(default_factory=lambda: array("b"))

    def states_after(self, moves: int) -> States:
        states = self.states.copy()
        states.put(self.migrants[:moves], self.targets[:moves])  # of a row's migrations, the last stays
        return states

    def bounds(self, t: float, which: Which = _ALL) -> tuple[Floats, Floats]:
        (lo, hi), (lo_end, hi_end) = (self.cast.bounds(costs, which) for costs in self.costs)
        return between(self.lo.over(lo, which), lo_end, t), between(self.hi.over(hi, which), hi_end, t)

    def lags(self) -> Floats:
        return self.lag.over(np.zeros(len(self.states)))

    def exact(self) -> NDArray[np.bool_]:
        exact = self.cast.forgotten | (self.watched is None)
        if self.watched is not None:
            exact[self.watched] = True
        return exact


class Segment(NamedTuple):
    """A straight piece of a course, and the migrations at its end."""

    course: Course
    moves: tuple[int, int]  # how many of the course's migrations are made before it, and after it
    ts: tuple[float, float]
    w0s: tuple[float, float]
    support: Sparse  # θ at its start
    dt: float = 0.0  # kept apart from `ts`, since a steep segment is shorter than their rounding
    dtheta: Floats | None = None  # of the support, per unit of t; None if the solver sought no direction
    dw0: float = 0.0
    way: int = 0  # the sign of a shift of w₀ that must bring a row into S

    def solution(self, share: float, which: Which = _ALL) -> tuple[States, Floats, Floats, Floats]:
        """The states, θ, lo and hi of some rows, this far along."""
        course, (where, start) = self.course, self.support
        states = course.states_after(self.moves[0])[which]
        lo, hi = course.bounds(between(*self.ts, share), which)
        free = Sparse(where, start if self.dtheta is None else start + share * self.dt * self.dtheta)
        theta = free.over(at_bounds(states, lo, hi), which)
        if share == 1:
            states = course.states_after(self.moves[1])[which]
        absent = (states == WAITING) | (
            (states == OTHER) & (course.cast.up[which] + course.cast.down[which] == 0)
        )
        lo[absent] = hi[absent] = 0.0
        # The solver lets a member pass a limit by rounding.
        inside = theta.clip(np.where(states > 0, 0.0, lo), np.where(states < 0, 0.0, hi))
        return states, np.where(np.abs(states) == SUPPORT, inside, at_bounds(states, lo, hi)), lo, hi

    def frame(self, share: float) -> Frame:
        course, cast, t = self.course, self.course.cast, between(*self.ts, share)
        states, theta, lo, hi = self.solution(share)
        return Frame(
            cast.ids.copy(),
            theta,
            lo,
            hi,
            cast.y + (1 - t) * course.lags(),
            _LETTERS[np.abs(states)],
            cast.forgotten,
            course.exact(),
            between(*self.w0s, share),
            between(*course.Cs, t),
            course.costs[0].toward(course.costs[1], t).epsilon,
            cast.kernel,
            cast.points,
        )

    def bound_rates(self) -> tuple[Floats, Floats]:
        (lo, hi), (lo_end, hi_end) = self.course.bounds(0.0), self.course.bounds(1.0)
        return lo_end - lo, hi_end - hi

    def rates(self, frame: Frame) -> tuple[Floats, Floats]:
        """Every row's dθ/dt and dh/dt, given any frame of this segment."""
        if self.dtheta is None:
            return np.zeros(len(frame.ids)), np.zeros(len(frame.ids))
        dtheta = at_bounds(self.course.states_after(self.moves[0]), *self.bound_rates())
        dtheta[self.support.where] = self.dtheta
        return dtheta, frame.expand(dtheta, frame.points) + self.dw0 + self.course.lags()


def at_bounds(states: States, lo: Floats, hi: Floats) -> Floats:
    """Each row's bound on its own side, or 0 if it is on neither."""
    return np.where((states == OTHER) | (states == WAITING), 0.0, np.where(states > 0, hi, lo))


def between(start: Value, end: Value, share: float) -> Value:
    return end if share == 1 else start + share * (end - start)


def standing(cast: Cast, costs: Costs, C: float, theta: Floats, w0: float) -> Segment:
    """A segment that stays at one solution."""
    states = cast.states_of(theta, costs)
    support = Sparse.of(np.arange(len(theta)), theta, np.abs(states) == SUPPORT)
    return Segment(Course(cast, (costs, costs), (C, C), states), (0, 0), (1.0, 1.0), (w0, w0), support)
