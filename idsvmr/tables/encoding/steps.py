"""A column's typical value and spread: robust to long tails, and rounded so that they seldom change.

The *spread* is a quantile of the values' distances from their median, leaving out distances of 0, rounded
to a power of 2. The *typical value* is the median, rounded to a multiple of half the spread.

Both depend on the values held and on nothing else. But sorting a column for every new row would be slow, so
each comes with an *allowance*: how many rows can come and go before either might change.
"""

from typing import NamedTuple

import numpy as np

from idsvmr.base import Floats

_SHARES_TRIED = 2.0 ** np.arange(-18, -2)  # of the rows, as allowances; the largest is an eighth
_NO_ROW = 0.5  # an allowance that no row fits in, since each counts as 1 or more


class Steps(NamedTuple):
    """Of one column, or as arrays of several."""

    typical: Floats
    spread: Floats  #: 0 if the values do not vary
    allowance: Floats
    median: Floats  #: when the allowance was set
    median_cost: Floats  #: how much of the allowance a row uses if it has that value; others use 1

    def after(self, moved: Floats, counts: Floats) -> "Steps":
        """With the allowances that are left once these cells, columns by rows, have come or gone."""
        costs = np.where(moved == self.median[:, None], self.median_cost[:, None], ~np.isnan(moved))
        return Steps(*(each.copy() for each in self))._replace(allowance=self.allowance - costs @ counts)


def steps_of(values: Floats, counts: Floats, quantile: float) -> tuple[float, ...]:
    """The fields of `Steps` for one column, which varies. Each value stands for its count of rows, 1 or more.

    >>> steps_of(np.array([10, 12, 13, 15, 900, np.nan]), np.ones(6), 0.65)[:2]
    (13.0, 2.0)
    """
    known = ~np.isnan(values)
    ranked = _Ranked.of(values[known], counts[known])
    total = ranked.ends[-1]
    median = float(ranked.at(middle := (total - 1) / 2))
    distances, tied = (
        _Ranked.of(np.abs(values[known] - median), counts[known]),
        ranked.between(median, median),
    )

    def spread_rank(zeros: Floats) -> Floats:
        return zeros + quantile * (total - zeros - 1)

    nearest = distances.values[distances.values.searchsorted(0, "right")]  # in case the rank is rounded down
    spread = float(power_of_two(max(distances.at(spread_rank(tied)), nearest)))
    step = spread / 2 or spread
    typical = round(median / step) * step

    # After k rows come or go, the median's rank among the present rows has moved by k / 2 at most, and the
    # spread's by k. If the median's value has moved, so have the distances, and the number that are 0.
    moves = total * _SHARES_TRIED
    lows, highs = ranked.at(middle - moves / 2), ranked.at(middle + moves / 2)
    shifts = np.maximum(median - lows, highs - median)
    least = distances.at(spread_rank(tied * (shifts == 0)) - moves) - shifts
    most = distances.at(spread_rank(ranked.between(lows, highs)) + moves) + shifts
    holds = (least > spread / 2**0.5) & (most < spread * 2**0.5)
    holds &= np.maximum(typical - lows, highs - typical) < step / 2
    allowance = moves[holds].max(initial=_NO_ROW)
    # In a column that is mostly one value, the rows with that value take no part in the spread.
    return typical, spread, allowance, median, allowance / moves[-1] if shifts[-1] == 0 else 1.0


def power_of_two(value: float | Floats, rungs: int = 1) -> Floats:
    """The nearest, on a ladder with this many rungs for each doubling."""
    return np.exp2(np.round(np.log2(value) * rungs) / rungs)


class _Ranked(NamedTuple):
    """Values in order, between −∞ and ∞, and how many rows there are up to and including each."""

    values: Floats
    ends: Floats

    @classmethod
    def of(cls, values: Floats, counts: Floats) -> "_Ranked":
        order = values.argsort()
        ordered = np.concatenate(([-np.inf], values[order], [np.inf]))
        return cls(ordered, np.concatenate(([0.0], counts[order].cumsum())))

    def at(self, ranks: float | Floats) -> Floats:
        """The values of the rows with these ranks, which count from 0."""
        return self.values[self.ends.searchsorted(ranks, "right")]

    def between(self, low: float | Floats, high: float | Floats) -> Floats:
        """How many rows have a value from ``low`` to ``high``."""
        below, up_to = self.values.searchsorted(low), self.values.searchsorted(high, "right")
        return self.ends[up_to - 1] - self.ends[below - 1]
