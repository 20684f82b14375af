"""Sequential minimal optimisation on a working set: the cheap, approximate part of a jump.

Pairs are chosen by the second-order rule of Fan, Chen and Lin (2005). With ε, the objective has a kink at
θ = 0, so a step stops there as it does at a bound.
"""

from typing import NamedTuple

import numpy as np

from idsvmr.base import Floats, Ints
from idsvmr.base.compiling import compiled, fused, inner, reduction
from idsvmr.base.vectors import rank, unrank
from idsvmr.kernels.definitions import Kernel
from idsvmr.kernels.loops import column_of_transposed
from idsvmr.solver.conditions import limits

_INDEX = 2**13 - 1  # a row's index goes in these lowest bits of a rank, so that a minimum finds the row too
MOST_ROWS = _INDEX


class WorkingSet(NamedTuple):
    kernel: Kernel
    epsilon: float
    least_curvature: float  # assumed along a pair, since that of two duplicates is 0
    inputs: Floats  # transposed
    K: Floats  # K[lines[i]] is row i's kernel values, computed when first needed
    lines: Ints  # −1 until then. A last entry counts the lines in use
    diagonal: Floats
    theta: Floats
    lo: Floats
    hi: Floats
    floor: Floats  # raising θ pays while h is below this
    ceiling: Floats  # lowering θ pays while h is above this
    h: Floats


@compiled
def optimise(w: WorkingSet, gap: float, iterations: int) -> int:
    """Improve pairs of θ until no pair violates the conditions by more than `gap`. Returns how many."""
    for i in range(len(w.h)):
        _set_limits(w, i)
    up = _update_and_pick_rising(w, w.diagonal, w.diagonal, 0.0)
    for done in range(iterations):
        lowest = w.h[up] - w.floor[up]
        rising = w.K[_line(w, up)]
        down, widest = _pick_falling(w, rising, w.diagonal[up], lowest)
        if widest <= gap:
            return done
        curvature = max(w.diagonal[up] + w.diagonal[down] - 2 * rising[down], w.least_curvature)
        top = 0.0 if w.theta[up] < 0 else w.hi[up]
        bottom = 0.0 if w.theta[down] > 0 else w.lo[down]
        rise, fall = top - w.theta[up], w.theta[down] - bottom
        step = min((w.h[down] - w.ceiling[down] - lowest) / curvature, rise, fall)
        w.theta[up] = top if step == rise else min(w.theta[up] + step, top)
        w.theta[down] = bottom if step == fall else max(w.theta[down] - step, bottom)
        _set_limits(w, up)
        _set_limits(w, down)
        up = _update_and_pick_rising(w, rising, w.K[_line(w, down)], step)
    return iterations


@inner
def _line(w: WorkingSet, i: int) -> int:
    """The line of K that has row i's kernel values, which are computed now if need be."""
    if w.lines[i] < 0:
        w.lines[i] = w.lines[-1]
        w.lines[-1] += 1
        column_of_transposed(w.kernel, w.inputs, w.inputs, i, w.K[w.lines[i]])
    return w.lines[i]


@inner
def _set_limits(w: WorkingSet, i: int) -> None:
    w.floor[i], w.ceiling[i] = limits(w.theta[i], w.lo[i], w.hi[i], w.epsilon)


@fused
def _update_and_pick_rising(w: WorkingSet, rising: Floats, falling: Floats, step: float) -> int:
    """Update h for a step along two rows' kernel values. Returns the row farthest below its floor."""
    lowest, h, floor = rank(np.inf) | _INDEX, w.h, w.floor
    for i in range(len(h)):
        h[i] += step * (rising[i] - falling[i])
        lowest = min(lowest, rank(h[i] - floor[i]) & ~_INDEX | i)
    return lowest & _INDEX


@reduction
def _pick_falling(w: WorkingSet, values: Floats, own: float, lowest: float) -> tuple[int, float]:
    """The partner that promises the largest fall in the objective, and the widest gap to any partner.

    The rising row has the kernel `values`, the diagonal entry `own`, and h − floor = `lowest`.
    """
    best = widest = np.int64(0)
    for i in range(len(w.h)):
        slope = max(w.h[i] - w.ceiling[i] - lowest, 0.0)
        gain = slope * slope / max(own + w.diagonal[i] - 2 * values[i], w.least_curvature)
        # Neither is negative, so their bits are their ranks.
        widest = max(widest, np.float64(slope).view(np.int64))
        best = max(best, np.float64(gain).view(np.int64) & ~_INDEX | i)
    return int(best & _INDEX), unrank(int(widest))
