"""The programme's variables, and the KKT conditions that say when it is solved.

`limits` is their one statement; the ratio tests of `path` and `removal` derive from it. The solver's answers
are checked independently, by `idsvmr.model.certificate`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats, Ints
from idsvmr.base.compiling import Index, compiled, inner, reduction, shared
from idsvmr.base.vectors import between, rank, unrank

#: The sets: θ is 0, between 0 and its bound, or at its bound. A row's *state* is its set times θ's sign.
OTHER, SUPPORT, ERROR = range(3)
SETS = "OSE"


class Costs(NamedTuple):
    """The numbers of a programme that all its rows share."""

    up: float  # times a row's own `up`, the upper bound of its θ
    down: float  # times a row's own `down`, minus the lower bound
    epsilon: float
    total: float = 0.0  # what Σθ must be

    def bounds(self, up: Any, down: Any) -> tuple[Any, Any]:
        """lo and hi, for a row or for arrays of them."""
        return -self.down * down, self.up * up

    def times(self, factor: float) -> "Costs":
        """The costs when C is this many times as large."""
        return Costs(factor * self.up, factor * self.down, self.epsilon, factor * self.total)

    def toward(self, goal: "Costs", t: float) -> "Costs":
        return goal if t == 1 else Costs(*(between(a, b, t) for a, b in zip(self, goal, strict=True)))


bounds = inner(Costs.bounds)  # the same, for compiled code


class Variables(NamedTuple):
    """One entry per row. An index into these arrays is a *position*."""

    slot: Ints  # the row's index in the matrix of inputs
    y: Floats
    up: Floats  # the row's weight if θ may be positive, else 0
    down: Floats  # the same for a negative θ. A forgotten row has both at 0
    diagonal: Floats  # k(x, x)
    theta: Floats
    f: Floats  # Kθ
    h_shift: Floats  # how far a new target or a new kernel has moved h since θ was solved
    member: NDArray[np.bool_]  # whether the row is in S

    @classmethod
    def zeros(cls, capacity: int) -> "Variables":
        slot, member = np.zeros(capacity, np.int64), np.zeros(capacity, np.bool_)
        y, up, down, diagonal, theta, f, h_shift = np.zeros((7, capacity))
        return cls(slot, y, up, down, diagonal, theta, f, h_shift, member)


class Offset(NamedTuple):
    """w₀ = centre + bias. They are kept apart so that targets far from 0 lose no digits."""

    centre: float
    bias: float

    def shifted(self, shift: float) -> "Offset":
        return Offset(self.centre, self.bias + shift)


# Where a row's θ is


@shared
def is_free(theta: Any, lo: Any, hi: Any) -> Any:
    """Whether θ is that of a row in S."""
    return (theta != 0) & (lo < theta) & (theta < hi)


def states_of(theta: Floats, lo: Floats, hi: Floats) -> NDArray[np.int8]:
    return (np.sign(theta) * np.where(is_free(theta, lo, hi), SUPPORT, ERROR)).astype(np.int8)


@shared
def freedom(theta: Any, lo: Any, hi: Any) -> Any:
    """How far θ is from 0 and from its bound, whichever is nearer. Negative if it is past the bound."""
    return np.minimum(abs(theta), hi * (theta > 0) - lo * (theta <= 0) - abs(theta))


@shared
def snapped(theta: Any, lo: Any, hi: Any) -> Any:
    """0 or θ's bound, whichever is nearer."""
    return hi * (2 * theta >= hi) + lo * (2 * theta <= lo)


# Where its margin must be


@shared
def margin(f: Any, y: Any, offset: Offset) -> Any:
    """h, the paper's equation 11."""
    return f + offset.bias - (y - offset.centre)


def margins(v: Variables, positions: Ints, offset: Offset) -> Floats:
    return margin(v.f[positions], v.y[positions], offset)


@shared
def limits(theta: float, lo: float, hi: float, epsilon: float) -> tuple[float, float]:
    """The KKT conditions: the floor and the ceiling between which h must lie.

    Below the floor the objective falls as θ rises, and above the ceiling as θ falls.
    """
    floor = -epsilon if theta >= 0 else epsilon
    ceiling = epsilon if theta <= 0 else -epsilon
    return (floor if theta < hi else -np.inf), (ceiling if theta > lo else np.inf)


@inner
def allowed_shifts(v: Variables, i: int, costs: Costs, offset: Offset) -> tuple[float, float]:
    """The least and the most that w₀ could be shifted by, with row i meeting the conditions."""
    lo, hi = bounds(costs, v.up[i], v.down[i])
    floor, ceiling = limits(v.theta[i], lo, hi, costs.epsilon)
    h = margin(v.f[i], v.y[i], offset)
    return floor - h, ceiling - h


@compiled
def list_allowed_shifts(v: Variables, costs: Costs, offset: Offset, least: Floats, most: Floats) -> None:
    for i in range(len(least)):
        least[i], most[i] = allowed_shifts(v, i, costs, offset)


@inner
def with_solution(v: Variables, theta: Floats, f: Floats) -> Variables:
    return Variables(v.slot, v.y, v.up, v.down, v.diagonal, theta, f, v.h_shift, v.member)


@reduction
def shared_shifts(
    v: Variables, count: int, costs: Costs, offset: Offset, skipped: Index
) -> tuple[float, float]:
    """The shifts of w₀ that every row but one allows. There are some exactly if θ is the solution."""
    least, most = bottom, top = rank(-np.inf), rank(np.inf)
    for i in range(count):
        low, high = allowed_shifts(v, i, costs, offset)
        least = max(least, rank(low) if i != skipped else bottom)
        most = min(most, rank(high) if i != skipped else top)
    return unrank(least), unrank(most)


@shared
def middle(least: float, most: float) -> float:
    """The shift of w₀ to take from an interval. If every θ is at the same bound, it has only one end."""
    return most if least == -np.inf else least if most == np.inf else (least + most) / 2


# The test of every row


class Scan(NamedTuple):
    """What one pass over a machine's rows finds."""

    y_min: float
    y_max: float
    spread: float  # R, the scale of the margins: the targets' range, or the most that `Costs.total` adds to f
    c_max: float
    kappa: float
    theta_max: float
    theta_norm: float  # Σ|θ|
    misplaced: int  # rows whose θ is out of bounds, or does not agree with whether they are listed in S
    freedom: float  # the sum of every θ's
    least_shift: float  # the conditions hold when w₀ is shifted by at least this...
    most_shift: float  # ...and at most this

    @property
    def middle_shift(self) -> float:
        return middle(self.least_shift, self.most_shift)

    @property
    def violation(self) -> float:
        return max(self.least_shift, -self.most_shift, 0.0)


@compiled
def scan_rows(v: Variables, count: int, costs: Costs, offset: Offset) -> tuple:
    """The fields of a `Scan`."""
    return _extents(v, count, costs) + _violations(v, count, costs, offset)


@reduction
def _extents(v: Variables, count: int, costs: Costs) -> tuple[float, ...]:
    y_min, y_max = top, bottom = rank(np.inf), rank(-np.inf)
    c_max = diagonal_max = theta_max = rank(0.0)
    theta_norm = 0.0
    for i in range(count):
        lo, hi = bounds(costs, v.up[i], v.down[i])
        c, size = max(hi, -lo), abs(v.theta[i])
        y, diagonal = rank(v.y[i]), rank(v.diagonal[i])
        y_min = min(y_min, y if c > 0 else top)
        y_max = max(y_max, y if c > 0 else bottom)
        diagonal_max = max(diagonal_max, diagonal if c + size > 0 else 0)
        c_max = max(c_max, rank(c))
        theta_max = max(theta_max, rank(size))
        theta_norm += size
    low, high, kappa = unrank(y_min), unrank(y_max), unrank(diagonal_max) or 1.0
    spread = max(high - low, kappa * abs(costs.total))
    return low, high, spread, unrank(c_max), kappa, unrank(theta_max), theta_norm


@reduction
def _violations(v: Variables, count: int, costs: Costs, offset: Offset) -> tuple[int, float, float, float]:
    misplaced, total_freedom, least, most = 0, 0.0, rank(-np.inf), rank(np.inf)
    for i in range(count):
        theta, (lo, hi) = v.theta[i], bounds(costs, v.up[i], v.down[i])
        misplaced += (theta < lo) | (theta > hi) | (is_free(theta, lo, hi) != v.member[i])
        total_freedom += freedom(theta, lo, hi)
        low, high = allowed_shifts(v, i, costs, offset)
        least, most = max(least, rank(low)), min(most, rank(high))
    return misplaced, total_freedom, unrank(least), unrank(most)
