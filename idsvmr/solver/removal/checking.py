"""Decides whether the end of a removal's path is an exact model, from the true kernel and every row."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats, Ints
from idsvmr.base.compiling import compiled, inner
from idsvmr.solver.conditions import (
    Costs,
    Offset,
    Variables,
    allowed_shifts,
    bounds,
    freedom,
    middle,
    shared_shifts,
)
from idsvmr.solver.removal.pivoting import Basis
from idsvmr.solver.tolerances import PATH_ERROR, snap_all


class Removals(NamedTuple):
    """Solutions that each lack one row. Matrices have a line for each solution."""

    positions: Ints  # of the rows removed
    watched: Ints  # the positions of the tableau's rows
    thetas: Floats  # of those rows
    columns: Floats  # the kernel values of the row removed
    f_changes: Floats  # that the other θ make
    feasible: NDArray[np.bool_]


@compiled
def make_feasible(
    start: Basis,
    up: Floats,
    down: Floats,
    costs: Costs,
    largest: float,
    outside: Floats,
    thetas: Floats,
    feasible: NDArray[np.bool_],
) -> None:
    """Take the rounding out of each line of `thetas`, so that it is within bounds and keeps the total.

    `outside` is the θ that each line removed, if that row is not in the tableau. A line that is off by more
    than rounding is reset, and marked as not `feasible`.
    """
    for j in range(len(thetas)):
        theta, failed = thetas[j], np.isnan(thetas[j, 0])
        is_empty = snap_all(theta, up, down, costs, largest)
        excess, freest, most = -outside[j], 0, 0.0
        for i in range(len(theta)):
            excess += theta[i] - start.theta[i]
            lo, hi = bounds(costs, up[i], down[i])
            own = freedom(theta[i], lo, hi)
            if own > most:
                freest, most = i, own
        allowed = 2 * start.slack.balance if is_empty else min(most / 2, PATH_ERROR * largest)
        feasible[j] = not failed and abs(excess) <= allowed
        if not feasible[j]:
            for i in range(len(theta)):
                theta[i] = start.theta[i]
        elif not is_empty:
            theta[freest] -= excess


@compiled
def values_if_exact(
    v: Variables,
    trial: Variables,
    costs: Costs,
    offset: Offset,
    removals: Removals,
    tolerance: float,
    values: Floats,
    distances: Floats,
) -> None:
    """Each solution's value at the row that it lacks, with w₀ in the middle of what the others allow; or NaN.

    `trial` is a copy of `v` to work in. A solution that fails lowers each row's entry in `distances` to how
    near an edge it brought that row, which is negative for a violator.
    """
    for j in range(len(removals.positions)):
        values[j] = np.nan
        if not removals.feasible[j]:
            continue
        for i in range(len(removals.watched)):
            trial.theta[removals.watched[i]] = removals.thetas[j, i]
        p, column, f_change = removals.positions[j], removals.columns[j], removals.f_changes[j]
        removed = v.theta[p]
        for i in range(len(trial.f)):
            trial.f[i] = v.f[i] + f_change[i] - removed * column[i]
        least, most = shared_shifts(trial, len(trial.f), costs, offset, p)
        if least - most <= tolerance:
            values[j] = trial.f[p] + offset.bias + middle(least, most) + offset.centre
        else:
            _lower_distances(trial, costs, offset, removals.watched, p, distances)


@inner
def _lower_distances(
    v: Variables, costs: Costs, offset: Offset, watched: Ints, skipped: int, distances: Floats
) -> None:
    """Distances are taken at the w₀ that the watched rows allow."""
    least, most = -np.inf, np.inf
    for i in watched:
        if i != skipped:
            low, high = allowed_shifts(v, i, costs, offset)
            least, most = max(least, low), min(most, high)
    for i in range(len(v.f)):
        low, high = allowed_shifts(v, i, costs, offset)
        if i != skipped:
            distances[i] = min(distances[i], most - low, high - least)
