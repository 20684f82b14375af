"""A jump: get near the solution cheaply, when the path to it is too long or there is none.

It finds a feasible θ, and SMO improves that. What SMO leaves inexact, the rounds repair.
"""

import numpy as np

from idsvmr.base.arrays import Floats
from idsvmr.solver.conditions import Costs, Survey, margins
from idsvmr.solver.effort import Effort
from idsvmr.solver.machine import Machine
from idsvmr.solver.warm_start import smo
from idsvmr.solver.warm_start.working_sets import WHOLE, approach

_GAP = 1e-4  # of the targets' range: nearer than this, repair is the cheaper way on
_ROUGH_GAP = 3e-3  # enough for a guess
_THINNING = 6  # a guess comes from one row in so many
_SPARSE = 12  # rows of a sample for each one in its S, or its model is too unsure to guess by


def jump(machine: Machine, goal: Costs, found: Survey, effort: Effort) -> None:
    effort.report.jumps += 1
    _make_feasible(machine, goal, found, effort)
    if not machine.v.theta.any():
        _start_from_a_sample(machine, _GAP, found, effort)
    _solve_roughly(machine, _GAP, found, effort)


def _solve_roughly(machine: Machine, gap: float, found: Survey, effort: Effort) -> None:
    approach(machine, gap * found.spread, found, effort)
    machine.regroup()
    _estimate_bias(machine)


def _make_feasible(machine: Machine, goal: Costs, found: Survey, effort: Effort) -> None:
    """Bring θ inside the new bounds with Σθ = 0, keeping as much of it as is likely to help."""
    v, count = machine.v, machine.count
    growth = min(goal.up / machine.costs.up, goal.down / machine.costs.down)
    theta, machine.costs = v.theta[:count], goal
    v.lag[:] = v.member[:] = 0
    if not theta.any():
        return
    if np.count_nonzero(theta) > 2 * machine.size:  # most are at their bounds, and will follow them
        if not 0.1 < growth < 10:
            machine.clear()
        machine.grow_f(growth, growth, effort)
        theta *= growth
    lo, hi = machine.bounds(slice(count))
    feasible = np.where(theta > hi * (1 - 1e-14), hi, np.where(theta < lo * (1 - 1e-14), lo, theta))
    _balance(feasible, np.abs(feasible))
    changed = np.flatnonzero(np.abs(feasible - theta) > 4e-16 * np.abs(theta))
    changes = feasible[changed] - theta[changed]
    if len(changed) < np.count_nonzero(feasible):
        theta[:] = feasible
        machine.move_f(changed, changes, found, effort)
    else:
        theta[:] = feasible
        machine.refresh(effort)


def _balance(theta: Floats, reluctance: Floats) -> None:
    """Make Σθ = 0 by moving θ toward 0, in the least reluctant rows."""
    excess = theta.sum()
    givers = np.flatnonzero(theta * excess > 0)
    givers = givers[np.argsort(reluctance[givers])]
    held = np.abs(theta[givers])
    theta[givers] -= np.sign(excess) * np.clip(abs(excess) - (np.cumsum(held) - held), 0.0, held)


def _start_from_a_sample(machine: Machine, gap: float, found: Survey, effort: Effort) -> int:
    """Place the rows that a sample's model finds far from an edge in E or O, and solve for the others.

    From θ = 0, SMO computes a support vector's kernel column two or three times. This takes little over one.
    Returns the size of S in the largest sample solved, which more rows are unlikely to shrink.
    """
    if machine.count <= WHOLE:
        return 0
    effort.tick("solving a sample", 0.0)
    sample, quiet = _thinned(machine), effort.quiet()
    if _SPARSE * (size := _start_from_a_sample(sample, _ROUGH_GAP, found, quiet)) > sample.count:
        return size
    _solve_roughly(sample, _ROUGH_GAP, found, quiet)
    size = sample.size
    if _SPARSE * size <= sample.count and 4 * size < np.count_nonzero(sample.v.theta):
        distance = _guess(machine, sample, quiet)
        del sample  # frees its cache
        _solve_band(machine, distance, size, gap, found, quiet)
    return size


def _guess(machine: Machine, sample: Machine, effort: Effort) -> Floats:
    """Put each θ at 0 or a bound, as the sample's model would. Returns each row's distance from an edge."""
    floors, ceilings = np.empty((2, machine.count))
    guessed = machine.v._replace(f=sample.f_at(machine.rows, effort))
    smo.pressures(guessed, machine.count, machine.costs, sample.offset, floors, ceilings)
    lo, hi = machine.bounds(slice(machine.count))
    theta, distance = hi * (floors < 0) + lo * (ceilings > 0), np.minimum(np.abs(floors), np.abs(ceilings))
    _balance(theta, distance)
    machine.v.theta[: machine.count], machine.offset = theta, sample.offset
    return distance


def _solve_band(
    machine: Machine, distance: Floats, size: int, gap: float, found: Survey, effort: Effort
) -> None:
    """Solve for the rows that the guess may have misplaced. A sample's error grows as the root of its |S|."""
    near = np.sort(np.argsort(distance)[: int((max(256, 5 * size) * machine.count) ** 0.5)])
    band = machine.subset(near)
    band.v.f[:] = machine.f_at(band.rows, effort)
    approach(band, gap * found.spread, found, effort)
    if 8 * band.v.member.sum() < size:  # driven to its bounds by misplaced rows outside it
        machine.clear()
    else:
        machine.v.theta[near] = band.v.theta
        machine.refresh(effort)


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
    shift = float(shifts.mean()) if len(members) else machine.survey(machine.costs).middle_shift
    machine.offset = machine.offset.shifted(shift)
