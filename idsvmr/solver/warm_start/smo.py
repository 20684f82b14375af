"""Sequential minimal optimisation on a working set: the cheap, approximate part of a jump.

Pairs are chosen by the second-order rule of Fan, Chen and Lin (2005). With ε, the objective has a kink at
θ = 0, so a step stops there as it does at a bound.
"""

from typing import NamedTuple

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.compiling import compiled, fused, inner, reduction
from idsvmr.base.vectors import rank, unrank
from idsvmr.kernels.values import Kernel, column_of_transposed
from idsvmr.solver.conditions import Costs, Offset, Variables, limits, margin

_INDEX = 2**13 - 1  # a row's index goes in these lowest bits of a rank, so that a minimum finds the row too
MOST_ROWS = _INDEX


class WorkingSet(NamedTuple):
    kernel: Kernel
    epsilon: float
    flat: float  # the least curvature assumed along a pair, which is 0 for duplicates
    inputs: Floats  # transposed
    K: Floats  # K[lines[i]] is row i's kernel values, computed when first needed
    lines: Ints  # −1 until then. A last entry counts the lines in use
    diagonal: Floats
    theta: Floats
    lo: Floats
    hi: Floats
    above_floor: Floats  # h − floor: raising θ pays while this is negative
    above_ceiling: Floats  # h − ceiling: lowering θ pays while this is positive
    h: Floats


@compiled
def pressures(
    v: Variables, count: int, costs: Costs, offset: Offset, floors: Floats, ceilings: Floats
) -> None:
    """For every row, h − floor and h − ceiling."""
    for i in range(count):
        floor, ceiling = limits(v.theta[i], -costs.down * v.down[i], costs.up * v.up[i], costs.epsilon)
        h = margin(v.f[i], v.y[i], offset)
        floors[i], ceilings[i] = h - floor, h - ceiling


@compiled
def optimise(w: WorkingSet, gap: float, iterations: int) -> int:
    """Improve pairs of θ until no pair violates the conditions by more than `gap`. Returns how many.

    Here `above_floor` and `above_ceiling` leave out h, which changes in every row at every step.
    """
    for i in range(len(w.h)):
        _set_limits(w, i)
    up = _update_and_pick_rising(w, w.diagonal, w.diagonal, 0.0)
    for done in range(iterations):
        pressure = w.h[up] + w.above_floor[up]
        rising = w.K[_line(w, up)]
        down, widest = _pick_falling(w, rising, w.diagonal[up], pressure)
        if widest <= gap:
            return done
        curvature = max(w.diagonal[up] + w.diagonal[down] - 2 * rising[down], w.flat)
        top = 0.0 if w.theta[up] < 0 else w.hi[up]
        bottom = 0.0 if w.theta[down] > 0 else w.lo[down]
        rise, fall = top - w.theta[up], w.theta[down] - bottom
        step = min((w.h[down] + w.above_ceiling[down] - pressure) / curvature, rise, fall)
        w.theta[up] = top if step == rise else min(w.theta[up] + step, top)
        w.theta[down] = bottom if step == fall else max(w.theta[down] - step, bottom)
        _set_limits(w, up)
        _set_limits(w, down)
        up = _update_and_pick_rising(w, rising, w.K[_line(w, down)], step)
    return iterations


@inner
def _line(w: WorkingSet, i: int) -> int:
    if w.lines[i] < 0:
        w.lines[i] = w.lines[-1]
        w.lines[-1] += 1
        column_of_transposed(w.kernel, w.inputs, w.inputs, i, w.K[w.lines[i]])
    return w.lines[i]


@inner
def _set_limits(w: WorkingSet, i: int) -> None:
    floor, ceiling = limits(w.theta[i], w.lo[i], w.hi[i], w.epsilon)
    w.above_floor[i], w.above_ceiling[i] = -floor, -ceiling


@fused
def _update_and_pick_rising(w: WorkingSet, rising: Floats, falling: Floats, step: float) -> int:
    lowest, h, above_floor = rank(np.inf) | _INDEX, w.h, w.above_floor
    for i in range(len(h)):
        h[i] += step * (rising[i] - falling[i])
        lowest = min(lowest, rank(h[i] + above_floor[i]) & ~_INDEX | i)
    return lowest & _INDEX


@reduction
def _pick_falling(w: WorkingSet, values: Floats, own: float, pressure: float) -> tuple[int, float]:
    """The partner that promises the largest fall in the objective, and the widest gap to any partner."""
    best = widest = np.int64(0)
    for i in range(len(w.h)):
        slope = max(w.h[i] + w.above_ceiling[i] - pressure, 0.0)
        gain = slope * slope / max(own + w.diagonal[i] - 2 * values[i], w.flat)
        # Neither is negative, so their bits are their ranks.
        widest = max(widest, np.float64(slope).view(np.int64))
        best = max(best, np.float64(gain).view(np.int64) & ~_INDEX | i)
    return int(best & _INDEX), unrank(int(widest))
