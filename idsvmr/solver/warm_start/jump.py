"""A jump: get near the solution cheaply, when the path to it is too long or there is none.

It finds a feasible θ, and SMO improves that. What SMO leaves inexact, the rounds repair. The constants here
are rules of thumb, which affect only the time taken.
"""

import numpy as np

from idsvmr.base import Floats, WorkContext
from idsvmr.solver.conditions import Costs, Scan, list_allowed_shifts, margins
from idsvmr.solver.machine import Machine
from idsvmr.solver.tolerances import ROUNDING, snap_all
from idsvmr.solver.warm_start.working_sets import WHOLE, approach

_GAP = 1e-4  # of the targets' range: nearer than this, repair is the cheaper way on
_ROUGH_GAP = 3e-3  # enough for a guess
_FAR = 10  # if C moves by this factor, θ = 0 is a better start than θ scaled with it
_THINNING = 6  # a guess comes from one row in so many
_ROWS_PER_MEMBER = 12  # a sample with fewer rows for each one in its S is too unsure to guess by
_VECTORS_PER_MEMBER = 4  # with fewer support vectors for each row in S, few are at a bound to be guessed
_BAND_PER_MEMBER, _LEAST_BAND = 5, 256  # a band has √(rows × the larger of these) rows
_BAND_FAILURE = 8  # a band whose S is this many times smaller than the sample's has failed


def jump(machine: Machine, goal: Costs, scan: Scan, context: WorkContext) -> None:
    _make_feasible(machine, goal, scan, context)
    if not machine.v.theta.any():
        _start_from_a_sample(machine, _GAP, scan, context)
    _solve_roughly(machine, _GAP, scan, context)


def _solve_roughly(machine: Machine, gap: float, scan: Scan, context: WorkContext) -> None:
    approach(machine, gap * scan.spread, scan, context)
    machine.regroup()
    _estimate_bias(machine)


def _make_feasible(machine: Machine, goal: Costs, scan: Scan, context: WorkContext) -> None:
    """Bring θ inside the new bounds and to the new total, keeping as much of it as is likely to help."""
    v, count = machine.v, machine.count
    theta, growth = v.theta[:count], min(goal.up / machine.costs.up, goal.down / machine.costs.down)
    v.h_shift[:] = v.member[:] = 0
    if np.count_nonzero(theta) > 2 * machine.size:  # most are at their bounds, and will follow them
        if not 1 / _FAR < growth < _FAR:
            machine.clear()
        machine.grow_f(growth, growth, context)
        theta *= growth
    machine.costs = goal
    if not (theta.any() or goal.total):
        return
    feasible = theta.copy()
    snap_all(feasible, v.up, v.down, goal, min(np.abs(theta).max(), scan.c_max))
    _balance(machine, feasible, np.abs(feasible))
    changed = np.flatnonzero(np.abs(feasible - theta) > 2 * ROUNDING * np.abs(theta))
    changes = feasible[changed] - theta[changed]
    theta[:] = feasible
    if len(changed) < np.count_nonzero(feasible):
        machine.move_f(changed, changes, scan, context)
    else:
        machine.refresh(context)


def _balance(machine: Machine, theta: Floats, reluctance: Floats) -> None:
    """Bring Σθ to the machine's total, changing the least reluctant rows first.

    θ moves toward 0 in the rows where that helps. Only if the total needs more does it go on to a bound.
    """
    total, (lo, hi) = machine.costs.total, machine.bounds(slice(len(theta)))
    for ends in (np.zeros(len(theta)), hi if total > 0 else lo)[: 2 if total else 1]:
        excess = theta.sum() - total
        rows = np.flatnonzero((theta - ends) * excess > 0)
        rows = rows[np.argsort(reluctance[rows])]
        spare = np.abs(theta - ends)[rows]
        given = np.clip(abs(excess) - (np.cumsum(spare) - spare), 0.0, spare)
        theta[rows] = np.where(given == spare, ends[rows], theta[rows] - np.sign(excess) * given)


def _start_from_a_sample(machine: Machine, gap: float, scan: Scan, context: WorkContext) -> int:
    """Place the rows that a sample's model finds far from an edge in E or O, and solve for the others.

    From θ = 0, SMO computes a support vector's kernel column two or three times. This takes little over one.
    Returns the size of S in the largest sample solved, which more rows are unlikely to shrink.
    """
    if machine.count <= WHOLE:
        return 0
    context.advance("solving a sample", 0.0)
    sample, subtask = _thinned(machine), context.for_subtask()
    if _ROWS_PER_MEMBER * (size := _start_from_a_sample(sample, _ROUGH_GAP, scan, subtask)) > sample.count:
        return size
    _solve_roughly(sample, _ROUGH_GAP, scan, subtask)
    size, vectors = sample.size, np.count_nonzero(sample.v.theta)
    if _ROWS_PER_MEMBER * size <= sample.count and _VECTORS_PER_MEMBER * size < vectors:
        distance = _guess(machine, sample, subtask)
        del sample  # frees its cache
        _solve_band(machine, distance, size, gap, scan, subtask)
    return size


def _guess(machine: Machine, sample: Machine, context: WorkContext) -> Floats:
    """Put each θ at 0 or a bound, as the sample's model would. Returns each row's distance from an edge."""
    least, most = np.empty((2, machine.count))
    guessed = machine.v._replace(f=sample.f_at(machine.rows, context))
    list_allowed_shifts(guessed, machine.costs, sample.offset, least, most)
    lo, hi = machine.bounds(slice(machine.count))
    theta, distance = hi * (least > 0) + lo * (most < 0), np.minimum(np.abs(least), np.abs(most))
    _balance(machine, theta, distance)
    machine.v.theta[: machine.count], machine.offset = theta, sample.offset
    return distance


def _solve_band(
    machine: Machine, distance: Floats, size: int, gap: float, scan: Scan, context: WorkContext
) -> None:
    """Solve for the rows nearest an edge, which the guess may have misplaced.

    `size` is the sample's |S|. A sample's error, and so the band, grows as the root of that.
    """
    count = int((max(_LEAST_BAND, _BAND_PER_MEMBER * size) * machine.count) ** 0.5)
    near = np.sort(np.argsort(distance)[:count])
    band = machine.subset(near)
    band.v.f[:] = machine.f_at(band.rows, context)
    approach(band, gap * scan.spread, scan, context)
    if _BAND_FAILURE * band.v.member.sum() < size:  # driven to its bounds by misplaced rows outside it
        machine.clear()
    else:
        machine.v.theta[near] = band.v.theta
        machine.refresh(context)


def _thinned(machine: Machine) -> Machine:
    """A random few of the rows, weighted to stand for all."""
    chosen = np.random.default_rng(0).choice(machine.count, machine.count // _THINNING, replace=False)
    sample = machine.subset(np.sort(chosen))
    sample.v.up[:] *= _THINNING
    sample.v.down[:] *= _THINNING
    return sample


def _estimate_bias(machine: Machine) -> None:
    """SMO has no w₀. Take the one that suits the free rows, or failing those, all rows."""
    v, members = machine.v, np.flatnonzero(machine.v.member)
    edges = -np.sign(v.theta[members]) * machine.costs.epsilon
    shifts = edges - margins(v, members, machine.offset)
    shift = float(shifts.mean()) if len(members) else machine.scan(machine.costs).middle_shift
    machine.offset = machine.offset.shifted(shift)
