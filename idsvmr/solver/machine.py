"""One programme with its present θ. Edits change only the programme; `rounds.settle` solves it again."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.compiling import compiled
from idsvmr.base.vectors import long_dot
from idsvmr.kernels import tiles
from idsvmr.kernels import values as kernels
from idsvmr.kernels.columns import Columns
from idsvmr.kernels.tiles import Points
from idsvmr.kernels.values import Kernel
from idsvmr.solver.conditions import Costs, Offset, Survey, Variables, free_rows, survey
from idsvmr.solver.effort import Effort
from idsvmr.solver.factor import Factor, factorise
from idsvmr.solver.tolerances import ROUNDING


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
    tolerance: float  # the certificate's bound


class Machine:
    """Rows are appended, up to a fixed capacity, and never move: a forgotten row stays, with bounds of 0.

    A machine that is full, or that an exception interrupted, is replaced by one that adopts its last
    solution.
    """

    def __init__(self, kernel: Kernel, X: Floats, costs: Costs, capacity: int, cache_bytes: float) -> None:
        self.kernel, self.X, self.costs = kernel, X, costs
        self.v = Variables.zeros(capacity)
        self.columns = Columns(kernel, capacity, cache_bytes)
        self.count = self.forgotten = 0
        self.offset = Offset(0.0, 0.0)
        self.has_path = False  # whether θ solved the programme before the latest edits
        self.clear()

    def clear(self) -> None:
        """Set every θ to 0."""
        self.v.theta[:] = self.v.f[:] = self.v.lag[:] = self.v.member[:] = 0
        self.factor: Factor | None = None
        self.size = 0  # |S|
        self.excess = 0.0  # Σθ
        self.drift = 0.0  # an estimate of the rounding that f has gathered
        self._f_up: Floats | None = None

    @property
    def rows(self) -> Points:
        return Points(self.X, self.v.slot[: self.count])

    def bounds(self, which: slice | Ints) -> tuple[Floats, Floats]:
        return -self.costs.down * self.v.down[which], self.costs.up * self.v.up[which]

    def survey(self, costs: Costs) -> Survey:
        return survey(self.v, self.count, costs, self.offset)

    def solution(self, tolerance: float) -> Solution:
        v, count = self.v, self.count
        return Solution(
            v.slot[:count], v.theta[:count].copy(), v.f[:count].copy(), sum(self.offset), tolerance
        )

    def has_room_for(self, count: int) -> bool:
        return self.count + count <= len(self.v.y) and self.forgotten <= 32 + self.count // 3

    def subset(self, positions: Ints) -> "Machine":
        """A copy of these rows alone. The others' θ still count in its f, and stand still."""
        part = Machine(self.kernel, self.X, self.costs, len(positions), self.columns.budget)
        part.v = Variables._make(each[positions] for each in self.v)
        part.count, part.offset = len(positions), self.offset
        return part

    # Edits

    def append(self, terms: Terms, effort: Effort) -> None:
        first, few = self.count, len(terms.slots) < tiles.FEW
        scratch = np.empty((2, first)), np.empty(first, np.int64)
        _append(self.v, first, terms, self.kernel, self.X, few, *scratch)
        self.count += len(terms.slots)
        new = slice(first, self.count)
        if not few:
            self.v.f[new] = self.f_at(self.rows.part(new), effort)
        if self._f_up is not None:
            self._f_up[new] = self._f_up_at(self.rows.part(new), effort)

    def drop(self, slots: Ints) -> None:
        positions = self.positions_of(slots)
        self.v.up[positions] = self.v.down[positions] = 0.0
        self.forgotten += len(positions)

    def revise(self, terms: Terms) -> None:
        """Give rows that are here new targets and weights."""
        v, positions = self.v, self.positions_of(terms.slots)
        v.lag[positions] += v.y[positions] - terms.y
        v.y[positions], v.up[positions], v.down[positions] = terms.y, terms.up, terms.down

    def positions_of(self, slots: Ints) -> Ints:
        """A row that was dropped and appended again is found at its later position."""
        positions = np.empty(len(slots), np.int64)
        _find(self.v.slot[: self.count], slots, np.empty(len(self.X), np.int64), positions)
        return positions

    def adopt(self, theta: Floats, f: Floats, intercept: float, same_kernel: bool, effort: Effort) -> None:
        """Start from an earlier solution, given for each row. Its f is checked on a few rows, or replaced."""
        v, count = self.v, self.count
        v.theta[:count], v.f[:count] = theta, f
        self.offset, self.has_path = Offset(intercept, 0.0), same_kernel
        self.regroup()
        if same_kernel:
            sample = slice(0, count, 1 + count // 24)
            self.drift = 2 * np.abs(self.f_at(self.rows.part(sample), effort) - f[sample]).max(initial=0.0)
        else:
            self.refresh(effort)
            v.lag[:count] = v.f[:count] - f

    # What the solver does to a machine

    def regroup(self) -> None:
        """Read S and Σθ off θ, after it was changed other than along a path."""
        v, theta = self.v, self.v.theta
        v.member[:] = free_rows(theta, *self.bounds(slice(None)))
        self.size, self.excess, self.factor = int(v.member.sum()), math.fsum(theta[theta != 0]), None

    def factored(self, kappa: float, effort: Effort) -> Factor:
        if self.factor is None or not 0.5 <= self.factor.kappa / kappa <= 2:
            self.factor = None  # frees its memory first
            self.factor = self.factor_of(np.flatnonzero(self.v.member), kappa, effort)
        return self.factor

    def factor_of(self, members: Ints, kappa: float, effort: Effort) -> Factor:
        return factorise(partial(self.columns.block, self.rows), members, kappa, effort.beat)

    def refresh(self, effort: Effort) -> None:
        """Recompute f from θ."""
        self.v.f[: self.count] = self.f_at(self.rows, effort)
        self.drift, self._f_up = 0.0, None

    def grown_f(self, up: float, down: float, which: slice | Ints, effort: Effort) -> Floats:
        """What f[which] would be if every positive θ were multiplied by `up`, and the others by `down`."""
        if up == down:
            return up * self.v.f[which]
        if self._f_up is None:  # only class weights need it, and there a row's θ keeps its sign
            self._f_up = np.zeros_like(self.v.f)
            self._f_up[: self.count] = self._f_up_at(self.rows, effort)
        return down * self.v.f[which] + (up - down) * self._f_up[which]

    def grow_f(self, up: float, down: float, effort: Effort) -> None:
        if up != 1 or down != 1:
            self.v.f[: self.count] = self.grown_f(up, down, slice(self.count), effort)
            self.drift *= max(up, down)
            if self._f_up is not None:
                self._f_up *= up

    def move_f(
        self, positions: Ints, changes: Floats, found: Survey, effort: Effort, effect: Floats | None = None
    ) -> None:
        """Follow these changes of θ, whose `effect` on f the caller may know."""
        f, rows, member = self.v.f[: self.count], self.rows, self.v.member
        if effect is None:
            self.columns.add_to(f, rows, positions, changes, member, effort)
        else:
            f += effect
        if self._f_up is not None:
            up = self.v.y[positions] > 0
            self.columns.add_to(self._f_up[: self.count], rows, positions[up], changes[up], member, effort)
        size = found.kappa * math.sqrt(changes @ changes) + abs(self.offset.bias) + found.spread
        self.drift = math.hypot(self.drift, 4 * ROUNDING * size)

    def f_at(self, points: Points, effort: Effort) -> Floats:
        """Σ θⱼ k(xⱼ, x) at any points."""
        return self._expand(self.v.theta[: self.count], points, effort)

    def _f_up_at(self, points: Points, effort: Effort) -> Floats:
        return self._expand(np.maximum(self.v.theta[: self.count], 0.0), points, effort)

    def _expand(self, theta: Floats, points: Points, effort: Effort) -> Floats:
        support = np.flatnonzero(theta != 0)
        return tiles.expand(self.kernel, self.rows.part(support), theta[support], points, effort)


@compiled
def _append(
    v: Variables,
    first: int,
    terms: Terms,
    kernel: Kernel,
    X: Floats,
    with_f: bool,
    scratch: Floats,
    slots: Ints,
) -> None:
    theta, values, size = scratch[0], scratch[1], 0
    for p in range(first if with_f else 0):
        theta[size], slots[size] = v.theta[p], v.slot[p]
        size += v.theta[p] != 0
    for i in range(len(terms.slots)):
        p = first + i
        v.slot[p], v.y[p], v.up[p], v.down[p] = terms.slots[i], terms.y[i], terms.up[i], terms.down[i]
        kernels.column(kernel, X[v.slot[p]], X, slots[:size], values[:size])
        v.f[p] = long_dot(theta[:size], values[:size])
    kernels.diagonal(kernel, X, terms.slots, v.diagonal[first : first + len(terms.slots)])


@compiled
def _find(haystack: Ints, needles: Ints, table: Ints, out: Ints) -> None:
    for p in range(len(haystack)):
        table[haystack[p]] = p
    for i in range(len(needles)):
        out[i] = table[needles[i]]
