"""What a trace stores: a `RoundPath` for each round, and for each step a `Segment` of size O(|S|).

A row outside S has θ at 0 or at a bound, and bounds are linear in t. So the sets say everything about it.
"""

from array import array
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.analysis.tracing.frames import Frame
from idsvmr.base import Floats, Ints
from idsvmr.base.vectors import between
from idsvmr.kernels.source import KernelSource
from idsvmr.solver import ERROR, OTHER, SETS, SUPPORT, Costs, Slack, states_of

# Two states beside the solver's, both of which are the paper's candidate. A MOVING row is, to the solver, in
# E with a bound that moves. A WAITING row is new, and not yet part of the programme.
MOVING, WAITING = ERROR + 1, ERROR + 2
LETTERS = SETS + "cc"
_LETTERS = np.array(list(LETTERS))
States = NDArray[np.int8]
_ALL = slice(None)
Which = Ints | slice  # all the traced rows, or the indices of some, ascending


class TracedRows(NamedTuple):
    """The rows of one machine during one call, in order of id. The last three are as in `Terms`."""

    ids: Ints
    source: KernelSource
    y: Floats
    up: Floats
    down: Floats

    @property
    def forgotten(self) -> NDArray[np.bool_]:
        return self.up + self.down == 0

    def bounds(self, costs: Costs, which: Which = _ALL) -> tuple[Floats, Floats]:
        return costs.bounds(self.up[which], self.down[which])


class SparseValues(NamedTuple):
    """Values for a few of the traced rows."""

    where: Ints = np.empty(0, np.int64)
    values: Floats = np.empty(0)

    @classmethod
    def of(cls, where: Ints, values: Floats, kept: NDArray[np.bool_]) -> "SparseValues":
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
class RoundPath:
    """The straight line along which a programme moves, as t goes from 0 to 1, and the migrations so far."""

    traced: TracedRows
    costs: tuple[Costs, Costs]
    Cs: tuple[float, float]
    states: States  # at t = 0
    lo: SparseValues = field(default_factory=SparseValues)  # the bounds at t = 0 that the costs do not give
    hi: SparseValues = field(default_factory=SparseValues)
    y_shift: SparseValues = field(default_factory=SparseValues)  # of the targets at t = 0
    watched: Ints | None = None  # None for all
    slack: Slack = field(default_factory=lambda: Slack(0.0, 0.0, 0.0))
    unit: str = "t"
    scale: float = 1.0  # units per unit of t
    # The migrations so far: each one's row, and its new state.
    migrants: "array[int]" = field(default_factory=lambda: array("q"))
    targets: "array[int]" = field(default_factory=lambda: array("b"))

    def states_after(self, moves: int) -> States:
        states = self.states.copy()
        states.put(self.migrants[:moves], self.targets[:moves])  # of a row's migrations, the last stays
        return states

    def bounds(self, t: float, which: Which = _ALL) -> tuple[Floats, Floats]:
        (lo, hi), (lo_end, hi_end) = (self.traced.bounds(costs, which) for costs in self.costs)
        return between(self.lo.over(lo, which), lo_end, t), between(self.hi.over(hi, which), hi_end, t)

    def y_shifts(self) -> Floats:
        return self.y_shift.over(np.zeros(len(self.states)))

    def exact(self) -> NDArray[np.bool_]:
        """The rows whose KKT conditions hold all along the path."""
        exact = self.traced.forgotten | (self.watched is None)
        if self.watched is not None:
            exact[self.watched] = True
        return exact


class Segment(NamedTuple):
    """A straight piece of a path, and the migrations at its end."""

    path: RoundPath
    moves: tuple[int, int]  # how many of the path's migrations are made before it, and after it
    ts: tuple[float, float]
    w0s: tuple[float, float]
    support: SparseValues  # θ at its start
    dt: float = 0.0  # kept apart from `ts`, since a steep segment is shorter than their rounding
    dtheta: Floats | None = None  # of the support, per unit of t; None if the solver sought no direction
    dw0: float = 0.0
    shift_sign: int = 0  # the sign of a shift of w₀ that must bring a row into S

    def solution(self, share: float, which: Which = _ALL) -> tuple[States, Floats, Floats, Floats]:
        """The states, θ, lo and hi of some rows, this far along."""
        path, (where, start) = self.path, self.support
        states = path.states_after(self.moves[0])[which]
        lo, hi = path.bounds(between(*self.ts, share), which)
        free = SparseValues(where, start if self.dtheta is None else start + share * self.dt * self.dtheta)
        theta = free.over(at_bounds(states, lo, hi), which)
        if share == 1:
            states = path.states_after(self.moves[1])[which]
        forgotten = path.traced.up[which] + path.traced.down[which] == 0
        absent = (states == WAITING) | ((states == OTHER) & forgotten)
        lo[absent] = hi[absent] = 0.0
        # The solver lets a member pass a limit by rounding.
        inside = theta.clip(np.where(states > 0, 0.0, lo), np.where(states < 0, 0.0, hi))
        return states, np.where(np.abs(states) == SUPPORT, inside, at_bounds(states, lo, hi)), lo, hi

    def frame(self, share: float) -> Frame:
        path, traced, t = self.path, self.path.traced, between(*self.ts, share)
        states, theta, lo, hi = self.solution(share)
        return Frame(
            traced.ids.copy(),
            theta,
            lo,
            hi,
            traced.y + (1 - t) * path.y_shifts(),
            _LETTERS[np.abs(states)],
            traced.forgotten,
            path.exact(),
            between(*self.w0s, share),
            between(*path.Cs, t),
            path.costs[0].toward(path.costs[1], t).epsilon,
            traced.source,
        )

    def bound_rates(self) -> tuple[Floats, Floats]:
        (lo, hi), (lo_end, hi_end) = self.path.bounds(0.0), self.path.bounds(1.0)
        return lo_end - lo, hi_end - hi

    def rates(self, frame: Frame) -> tuple[Floats, Floats]:
        """Every row's dθ/dt and dh/dt, given any frame of this segment."""
        if self.dtheta is None:
            return np.zeros(len(frame.ids)), np.zeros(len(frame.ids))
        dtheta = at_bounds(self.path.states_after(self.moves[0]), *self.bound_rates())
        dtheta[self.support.where] = self.dtheta
        return dtheta, frame.times_kernel(dtheta) + self.dw0 + self.path.y_shifts()


def at_bounds(states: States, lo: Floats, hi: Floats) -> Floats:
    """Each row's bound on its own side, or 0 if it is on neither."""
    return np.where((states == OTHER) | (states == WAITING), 0.0, np.where(states > 0, hi, lo))


def stationary(traced: TracedRows, costs: Costs, C: float, theta: Floats, w0: float) -> Segment:
    """A segment that stays at one solution."""
    states = states_of(theta, *traced.bounds(costs))
    support = SparseValues.of(np.arange(len(theta)), theta, np.abs(states) == SUPPORT)
    return Segment(RoundPath(traced, (costs, costs), (C, C), states), (0, 0), (1.0, 1.0), (w0, w0), support)
