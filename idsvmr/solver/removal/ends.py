"""Decides whether the end of a path is an exact model, from the true kernel and every row."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.compiling import compiled, inner, reduction
from idsvmr.base.vectors import rank, unrank
from idsvmr.solver.conditions import Costs, Offset, Variables, limits, margin
from idsvmr.solver.removal import pivoting


class Ends(NamedTuple):
    """Models that each lack one row. Matrices have a line for each."""

    positions: Ints  # of the rows left out
    watched: Ints
    thetas: Floats  # of the watched rows
    columns: Floats  # the kernel values of the row left out
    moves: Floats  # the change in f that the other θ make
    sound: NDArray[np.bool_]  # whether θ is feasible


@compiled
def make_feasible(
    start: pivoting.Start, outside: Floats, doubt: float, thetas: Floats, sound: NDArray[np.bool_]
) -> None:
    """Take the rounding out of each line of `thetas`, so that it is within bounds and keeps Σθ = 0.

    `outside` has the θ that each forgot beyond the tableau's rows. A line past mending is not `sound`.
    """
    for j in range(len(thetas)):
        theta, freedom, roomiest, most = thetas[j], 0.0, 0, 0.0
        for i in range(len(theta)):
            lo, hi = start.knots[i, 1, 0], start.knots[i, 3, 1]
            room = min(abs(theta[i]), hi - theta[i] if theta[i] > 0 else theta[i] - lo)
            freedom += max(room, 0.0)
            if room > most:
                roomiest, most = i, room
        failed, empty = np.isnan(theta[0]), freedom <= doubt
        excess = _snap(start, theta, doubt if empty else start.slack.balance) - outside[j]
        sound[j] = not failed and abs(excess) <= (2 * start.slack.balance if empty else min(most / 2, doubt))
        for i in range(0 if sound[j] else len(theta)):
            theta[i] = start.theta[i]
        if sound[j] and not empty:
            theta[roomiest] -= excess


@inner
def _snap(start: pivoting.Start, theta: Floats, slack: float) -> float:
    """Put each θ that is within `slack` of a limit, or past it, on that limit. Returns the change in Σθ."""
    change = 0.0
    for i in range(len(theta)):
        lo, hi, value = start.knots[i, 1, 0], start.knots[i, 3, 1], theta[i]
        theta[i] = (
            0.0
            if abs(value) <= slack
            else hi
            if value >= hi - slack
            else lo
            if value <= lo + slack
            else value
        )
        change += theta[i] - start.theta[i]
    return change


@compiled
def judge(
    v: Variables,
    trial: Variables,
    costs: Costs,
    offset: Offset,
    ends: Ends,
    tolerance: float,
    values: Floats,
    room: Floats,
) -> None:
    """Each model's value at its own row, with w₀ in the middle of what the others allow, or NaN.

    A model that fails lowers each row's `room` to that row's distance from an edge: negative for a violator.
    """
    for j in range(len(ends.positions)):
        p, column, move, values[j] = ends.positions[j], ends.columns[j], ends.moves[j], np.nan
        if not ends.sound[j]:
            continue
        for i in range(len(ends.watched)):
            trial.theta[ends.watched[i]] = ends.thetas[j, i]
        gone = v.theta[p]
        for i in range(len(trial.f)):
            trial.f[i] = v.f[i] + move[i] - gone * column[i]
        least, most = _allowed_shifts(trial, costs, offset, p)
        if least - most <= tolerance:
            values[j] = trial.f[p] + offset.bias + (least + most) / 2 + offset.centre
        else:
            _lower_room(trial, costs, offset, ends.watched, p, room)


@inner
def _shifts_for(v: Variables, costs: Costs, offset: Offset, i: int) -> tuple[float, float]:
    """The least and the most that w₀ can be shifted by, for row i."""
    floor, ceiling = limits(v.theta[i], -costs.down * v.down[i], costs.up * v.up[i], costs.epsilon)
    h = margin(v.f[i], v.y[i], offset)
    return floor - h, ceiling - h


@reduction
def _allowed_shifts(v: Variables, costs: Costs, offset: Offset, skipped: int) -> tuple[float, float]:
    least, most = bottom, top = rank(-np.inf), rank(np.inf)
    for i in range(len(v.f)):
        low, high = _shifts_for(v, costs, offset, i)
        least = max(least, rank(low) if i != skipped else bottom)
        most = min(most, rank(high) if i != skipped else top)
    return unrank(least), unrank(most)


@inner
def _lower_room(
    v: Variables, costs: Costs, offset: Offset, watched: Ints, skipped: int, room: Floats
) -> None:
    least, most = -np.inf, np.inf
    for i in watched:
        if i != skipped:
            low, high = _shifts_for(v, costs, offset, i)
            least, most = max(least, low), min(most, high)
    for i in range(len(v.f)):
        low, high = _shifts_for(v, costs, offset, i)
        if i != skipped:
            room[i] = min(room[i], most - low, high - least)
