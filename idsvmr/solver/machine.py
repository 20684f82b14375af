"""One programme with its present θ. Edits change only the programme; `rounds.solve` solves it again."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from idsvmr.base import Floats, Ints, WorkContext
from idsvmr.base.compiling import compiled
from idsvmr.kernels.columns import ColumnCache
from idsvmr.kernels.source import KernelSource
from idsvmr.solver.conditions import Costs, Offset, Scan, Variables, is_free, list_allowed_shifts, scan_rows
from idsvmr.solver.factor import Factor, factorise
from idsvmr.solver.tolerances import ROUNDING

_CHECKED_ROWS = 24  # on which the f of an adopted solution is recomputed


class Terms(NamedTuple):
    """Rows as the programme sees them. The names are those of `Variables`."""

    slots: Ints
    y: Floats
    up: Floats
    down: Floats


class Solution(NamedTuple):
    """A machine's answer, which no later edit changes. Forgotten rows may linger in it, with θ = 0."""

    slots: Ints
    theta: Floats
    f: Floats
    intercept: float
    tolerance: float  # the largest KKT violation that it may have


class Machine:
    """Rows are appended, up to a fixed capacity, and never move: a forgotten row stays, with bounds of 0.

    A machine that is full, or that an exception interrupted, is replaced by one that adopts its last
    solution.
    """

    def __init__(self, source: KernelSource, costs: Costs, capacity: int, cache_bytes: float) -> None:
        self.costs, self.v = costs, Variables.zeros(capacity)
        self.rows = source.at(self.v.slot[:0])  # by position
        self.columns = ColumnCache(capacity, cache_bytes)
        self.count = self.forgotten = 0
        self.offset = Offset(0.0, 0.0)
        self.has_path = False  # whether θ solved the programme before the latest edits
        self.clear()

    # Edits, and what may be read from outside the solver

    def has_room_for(self, count: int) -> bool:
        """A machine with a third of its rows forgotten counts as full, since they slow every pass."""
        return self.count + count <= len(self.v.y) and self.forgotten <= 32 + self.count // 3

    def append(self, terms: Terms, context: WorkContext) -> None:
        v, rows, new = self.v, self.rows.at(terms.slots), slice(self.count, self.count + len(terms.slots))
        v.slot[new], v.y[new], v.up[new], v.down[new] = terms
        v.diagonal[new], v.f[new] = rows.diagonal(), self.f_at(rows, context)
        if self._positive_f is not None:
            self._positive_f[new] = self._positive_f_at(rows, context)
        self.count, self.rows = new.stop, rows.at(v.slot[: new.stop])

    def drop(self, slots: Ints) -> None:
        positions = self._positions_of(slots)
        self.v.up[positions] = self.v.down[positions] = 0.0
        self.forgotten += len(positions)

    def revise(self, terms: Terms) -> None:
        """Give rows that are here new targets and weights."""
        v, positions = self.v, self._positions_of(terms.slots)
        v.h_shift[positions] += v.y[positions] - terms.y
        v.y[positions], v.up[positions], v.down[positions] = terms.y, terms.up, terms.down

    def adopt(
        self, costs: Costs, theta: Floats, f: Floats, w0: float, same_kernel: bool, context: WorkContext
    ) -> None:
        """Start from an earlier solution at these costs. Its f is checked on a few rows, or replaced."""
        v, count = self.v, self.count
        v.theta[:count], v.f[:count] = theta, f
        self.costs, self.offset, self.has_path = costs, Offset(w0, 0.0), same_kernel
        self.regroup()
        if same_kernel:
            sample = slice(0, count, 1 + count // _CHECKED_ROWS)
            self.drift = 2 * np.abs(self.f_at(self.rows.part(sample), context) - f[sample]).max(initial=0.0)
        else:
            self.refresh(context)
            v.h_shift[:count] = v.f[:count] - f

    @property
    def terms(self) -> Terms:
        v, count = self.v, self.count
        return Terms(v.slot[:count], v.y[:count], v.up[:count], v.down[:count])

    @property
    def h_shifts(self) -> Floats:
        return self.v.h_shift[: self.count]

    @property
    def intercept(self) -> float:
        return float(self.offset.centre + self.offset.bias)

    def _positions_of(self, slots: Ints) -> Ints:
        """A row that was dropped and appended again is found at its later position."""
        positions = np.empty(len(slots), np.int64)
        _find(self.rows.slots, slots, np.empty(self.rows.X.shape[0], np.int64), positions)
        return positions

    # What the solver reads

    def bounds(self, which: slice | Ints) -> tuple[Floats, Floats]:
        return self.costs.bounds(self.v.up[which], self.v.down[which])

    def scan(self, costs: Costs) -> Scan:
        return Scan(*scan_rows(self.v, self.count, costs, self.offset))

    def allowed_shifts(self) -> tuple[Floats, Floats]:
        """For each row, the least and the most that w₀ could be shifted by for it to meet the conditions."""
        least, most = np.empty((2, self.count))
        list_allowed_shifts(self.v, self.costs, self.offset, least, most)
        return least, most

    def solution(self, tolerance: float) -> Solution:
        v, count = self.v, self.count
        return Solution(v.slot[:count], v.theta[:count].copy(), v.f[:count].copy(), self.intercept, tolerance)

    def subset(self, positions: Ints) -> "Machine":
        """A copy of these rows alone. The others' θ still count in its f, and stand still."""
        part = Machine(self.rows, self.costs, len(positions), self.columns.budget)
        part.v = Variables._make(each[positions] for each in self.v)
        part.count, part.offset, part.rows = len(positions), self.offset, self.rows.at(part.v.slot)
        return part

    def f_at(self, points: KernelSource, context: WorkContext) -> Floats:
        """Σ θⱼ k(xⱼ, x) at any points."""
        return self.rows.expand(self.v.theta[: self.count], points, context)

    def factor_of(self, members: Ints, kappa: float, context: WorkContext) -> Factor:
        return factorise(partial(self.columns.block, self.rows), members, kappa, context.allow_cancel)

    # What the solver changes

    def clear(self) -> None:
        """Set every θ to 0, and `costs.total` to 0 to match."""
        self.v.theta[:] = self.v.f[:] = self.v.h_shift[:] = self.v.member[:] = 0
        self.costs = Costs(self.costs.up, self.costs.down, self.costs.epsilon, 0.0)
        self.factor: Factor | None = None
        self.size = 0  # |S|
        self.excess = 0.0  # Σθ − costs.total
        self.drift = 0.0  # an estimate of the rounding that f has gathered
        self._positive_f: Floats | None = None  # K times the positive θ alone, once it has been needed

    def regroup(self) -> None:
        """Read S and Σθ off θ, after it was changed other than along a path."""
        v, theta = self.v, self.v.theta
        v.member[:] = is_free(theta, *self.bounds(slice(None)))
        self.size, self.factor = int(v.member.sum()), None
        self.excess = math.fsum(theta[theta != 0]) - self.costs.total

    def factored(self, kappa: float, context: WorkContext) -> Factor:
        """The factor of S. It is computed again if there is none, or if κ has halved or doubled."""
        if self.factor is None or not 0.5 <= self.factor.kappa / kappa <= 2:
            self.factor = None  # frees its memory first
            self.factor = self.factor_of(np.flatnonzero(self.v.member), kappa, context)
        return self.factor

    def refresh(self, context: WorkContext) -> None:
        """Recompute f from θ."""
        self.v.f[: self.count] = self.f_at(self.rows, context)
        self.drift, self._positive_f = 0.0, None

    def grown_f(self, up: float, down: float, which: slice | Ints, context: WorkContext) -> Floats:
        """What f[which] would be if every positive θ were multiplied by `up`, and the others by `down`."""
        if up == down:
            return up * self.v.f[which]
        if self._positive_f is None:
            self._positive_f = np.zeros_like(self.v.f)
            self._positive_f[: self.count] = self._positive_f_at(self.rows, context)
        return down * self.v.f[which] + (up - down) * self._positive_f[which]

    def grow_f(self, up: float, down: float, context: WorkContext) -> None:
        if up != 1 or down != 1:
            self.v.f[: self.count] = self.grown_f(up, down, slice(self.count), context)
            self.drift *= max(up, down)
            if self._positive_f is not None:
                self._positive_f *= up

    def move_f(
        self, positions: Ints, changes: Floats, scan: Scan, context: WorkContext, effect: Floats | None = None
    ) -> None:
        """Bring f up to date with changes just made to θ. The caller may know their `effect` on it."""
        f, rows, member = self.v.f[: self.count], self.rows, self.v.member
        if effect is None:
            self.columns.add_to(f, rows, positions, changes, member, context)
        else:
            f += effect
        if self._positive_f is not None:
            theta = self.v.theta[positions]
            rises = np.maximum(theta, 0.0) - np.maximum(theta - changes, 0.0)
            positive_f, some = self._positive_f[: self.count], rises.nonzero()[0]
            self.columns.add_to(positive_f, rows, positions[some], rises[some], member, context)
        size = scan.kappa * math.sqrt(changes @ changes) + abs(self.offset.bias) + scan.spread
        self.drift = math.hypot(self.drift, 4 * ROUNDING * size)  # independent errors add as squares

    def _positive_f_at(self, points: KernelSource, context: WorkContext) -> Floats:
        return self.rows.expand(np.maximum(self.v.theta[: self.count], 0.0), points, context)


@compiled
def _find(slots: Ints, wanted: Ints, position_of: Ints, out: Ints) -> None:
    for p in range(len(slots)):
        position_of[slots[p]] = p
    for i in range(len(wanted)):
        out[i] = position_of[wanted[i]]
