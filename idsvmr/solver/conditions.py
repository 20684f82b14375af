"""The programme's variables, and the KKT conditions that say when it is solved."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.compiling import compiled, inner, reduction
from idsvmr.base.vectors import rank, unrank


class Costs(NamedTuple):
    """Row i has the bounds −down · Variables.down[i] ≤ θ ≤ up · Variables.up[i]. In regression both are C."""

    up: float
    down: float
    epsilon: float

    def toward(self, goal: "Costs", t: float) -> "Costs":
        return goal if t == 1 else Costs(*(a + t * (b - a) for a, b in zip(self, goal, strict=True)))


class Variables(NamedTuple):
    """One entry per row. An index into these arrays is a *position*."""

    slot: Ints  # the row's place in the matrix of inputs
    y: Floats
    up: Floats  # the row's weight if θ may be positive, else 0
    down: Floats  # the same for a negative θ. A forgotten row has both at 0
    diagonal: Floats  # k(x, x)
    theta: Floats
    f: Floats  # Kθ
    lag: Floats  # how far new targets or a new kernel have moved h since θ was solved
    member: NDArray[np.bool_]  # whether the row is in S

    @classmethod
    def zeros(cls, capacity: int) -> "Variables":
        slot, member = np.zeros(capacity, np.int64), np.zeros(capacity, np.bool_)
        y, up, down, diagonal, theta, f, lag = np.zeros((7, capacity))
        return cls(slot, y, up, down, diagonal, theta, f, lag, member)


class Offset(NamedTuple):
    """w₀ = centre + bias. They are kept apart so that targets far from 0 lose no digits."""

    centre: float
    bias: float

    def shifted(self, shift: float) -> "Offset":
        return Offset(self.centre, self.bias + shift)


class Survey(NamedTuple):
    """What one pass over the rows finds."""

    y_min: float
    y_max: float
    c_max: float
    kappa: float
    theta_max: float
    theta_sum: float  # Σ|θ|
    astray: int  # rows whose θ is out of bounds, or between them although the row is not in S
    freedom: float  # how far the θ in S are from their limits, in all
    least_shift: float  # the conditions hold when w₀ is shifted by at least this...
    most_shift: float  # ...and at most this

    @property
    def spread(self) -> float:
        """R, the targets' range."""
        return self.y_max - self.y_min

    @property
    def middle_shift(self) -> float:
        return (self.least_shift + self.most_shift) / 2

    @property
    def violation(self) -> float:
        return max(self.least_shift, -self.most_shift, 0.0)


@inner
def margin(f: float, y: float, offset: Offset) -> float:
    """h, the paper's equation 11."""
    return f + offset.bias - (y - offset.centre)


def margins(v: Variables, positions: Ints, offset: Offset) -> Floats:
    return margin.py_func(v.f[positions], v.y[positions], offset)  # type: ignore[attr-defined]


@inner
def limits(theta: float, lo: float, hi: float, epsilon: float) -> tuple[float, float]:
    """The interval that h must lie in. Below it the objective falls as θ rises; above it, as θ falls."""
    floor = -epsilon if theta >= 0 else epsilon
    ceiling = epsilon if theta <= 0 else -epsilon
    return (floor if theta < hi else -np.inf), (ceiling if theta > lo else np.inf)


@inner
def is_free(theta: float, lo: float, hi: float) -> bool:
    return (theta != 0) & (lo < theta) & (theta < hi)


free_rows = is_free.py_func  # type: ignore[attr-defined]  # the same test, on arrays


def survey(v: Variables, count: int, costs: Costs, offset: Offset) -> Survey:
    return Survey(*_survey(v, count, costs, offset))


@compiled
def _survey(v: Variables, count: int, costs: Costs, offset: Offset) -> tuple:
    return _extents(v, count, costs) + _violations(v, count, costs, offset)


@reduction
def _extents(v: Variables, count: int, costs: Costs) -> tuple[float, float, float, float, float, float]:
    y_min, y_max = top, bottom = rank(np.inf), rank(-np.inf)
    c_max = kappa = theta_max = rank(0.0)
    theta_sum = 0.0
    for i in range(count):
        c, size = max(costs.up * v.up[i], costs.down * v.down[i]), abs(v.theta[i])
        y, diagonal = rank(v.y[i]), rank(v.diagonal[i])
        y_min = min(y_min, y if c > 0 else top)
        y_max = max(y_max, y if c > 0 else bottom)
        kappa = max(kappa, diagonal if c + size > 0 else 0)
        c_max = max(c_max, rank(c))
        theta_max = max(theta_max, rank(size))
        theta_sum += size
    return unrank(y_min), unrank(y_max), unrank(c_max), unrank(kappa) or 1.0, unrank(theta_max), theta_sum


@reduction
def _violations(v: Variables, count: int, costs: Costs, offset: Offset) -> tuple[int, float, float, float]:
    astray, freedom, least, most = 0, 0.0, rank(-np.inf), rank(np.inf)
    for i in range(count):
        theta, lo, hi = v.theta[i], -costs.down * v.down[i], costs.up * v.up[i]
        astray += (theta < lo) | (theta > hi) | (is_free(theta, lo, hi) != v.member[i])
        freedom += min(abs(theta), hi - theta if theta > 0 else theta - lo)
        floor, ceiling = limits(theta, lo, hi, costs.epsilon)
        h = margin(v.f[i], v.y[i], offset)
        least = max(least, rank(floor - h))
        most = min(most, rank(ceiling - h))
    return astray, freedom, unrank(least), unrank(most)
