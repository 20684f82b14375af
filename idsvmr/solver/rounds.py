"""The outer loop, from Cao, Sun and Duan: train on a boundary set, test every row, and repeat.

It returns only when a pass over all rows finds the KKT conditions met. If rounds stop making headway, it
tries again with ties broken, then from nothing, and then gives up with an error.
"""

import math
from typing import NamedTuple

import numpy as np

from idsvmr.base import Floats, Ints, WorkContext
from idsvmr.solver.conditions import Costs, Offset, Scan
from idsvmr.solver.machine import Machine, Solution
from idsvmr.solver.path.boundary import Move, measure_distances
from idsvmr.solver.path.follower import ARRIVED, CYCLING, NOT_FINITE
from idsvmr.solver.path.round import NO_JITTER, Round
from idsvmr.solver.reporting import Observer, Report
from idsvmr.solver.tolerances import ROUNDING, PrecisionError, Slack, is_hopeless, tolerance
from idsvmr.solver.warm_start.jump import jump

_ATTEMPTS = 4  # plain; with ties broken; the same from θ = 0; and again with other ties broken
_ROUNDS = 27  # in an attempt; one or two are usual
_FINE_ROUNDS = 20  # the ridge lets rows that are nearly copies trade only so much θ in a round
_MOST_VIOLATORS = 2000  # in one round
_JITTER = 1e-6  # of the targets' range: how far apart tied rows are set

# The rest are rules of thumb. They choose between a path and a jump, and size the boundary set, so they
# affect only the time taken.
_STEPS_PER_ROW = 3  # that each row which must move causes
_STEPS_PER_MEMBER, _STEPS_PER_OTHER = 0.6, 1 / 40  # for each row of S and each row, when C grows e-fold
_LONG_PATH = 700  # steps that cost about as much as a jump, if S is small
_SLOWING = 250  # rows in S that double a step's cost beside a jump's
_LONG_COLD_PATH = 24  # from θ = 0 all rows set out tied, so a path is longer than it looks, and may stall
_MOST_DOUBLINGS = 8
_NEAR_ROWS, _NEAR_SHARE = 24, 100  # always watched: so many rows, and one row in so many


class _Workload(NamedTuple):
    """What lies between the present θ and the goal. All but the last are from `measure_distances`."""

    distances: Floats
    movers: int
    violators: int
    on_edge: int
    steps: int  # a rough count of the migrations on the way


def solve(
    machine: Machine,
    goal: Costs,
    context: WorkContext,
    report: Report | None = None,
    observer: Observer | None = None,
) -> Solution:
    """Solve the machine's programme at these costs, adding the work that it takes to `report`."""
    scan, report = _centred_scan(machine, goal), report or Report()
    if goal.total and not _has_feasible_total(machine, goal):
        raise ValueError(f"No θ within its bounds sums to {goal.total:g}.")
    if is_hopeless(scan) and not _is_flat(scan, goal):
        raise PrecisionError(
            f"The kernel reaches {scan.kappa:.3g} and C is {scan.c_max:.3g}, so rounding would swamp "
            f"targets that span {scan.spread:.3g}. Please scale the inputs (to [0, 1], say), or lower C."
        )
    for attempt in range(_ATTEMPTS):
        if solved := _attempt(machine, goal, scan, attempt, context, report, observer):
            break
        report.fallbacks += 1
        machine.has_path, machine.factor = False, None
        if attempt % 2:
            machine.clear()
        scan = machine.scan(goal)
    else:
        raise PrecisionError("No exact solution was found within rounding. Scale the inputs, or lower C.")
    if machine.size == 0:  # w₀ may lie anywhere in an interval, and must not depend on the way here
        machine.offset = machine.offset.shifted(solved.middle_shift)
    solution = machine.solution(tolerance(solved))
    if observer:
        observer.solved(solution, goal, jumped=not machine.has_path)
    machine.has_path = True
    return solution


def _centred_scan(machine: Machine, goal: Costs) -> Scan:
    """Scan the rows, with the centre of w₀ moved among the targets if it is not there."""
    scan = machine.scan(goal)
    if not scan.y_min <= machine.offset.centre <= scan.y_max:
        centre = scan.y_min / 2 + scan.y_max / 2
        machine.offset = Offset(centre, machine.offset.bias + (machine.offset.centre - centre))
        return machine.scan(goal)
    return scan


def _has_feasible_total(machine: Machine, goal: Costs) -> bool:
    lo, hi = goal.bounds(machine.v.up, machine.v.down)
    return lo.sum() <= goal.total * (1 - 4 * ROUNDING) <= hi.sum()


def _is_flat(scan: Scan, goal: Costs) -> bool:
    """Whether θ = 0 is the solution: it has the right total, and all targets fit in the tube."""
    return goal.total == 0 and scan.spread <= 2 * goal.epsilon


def _attempt(
    machine: Machine,
    goal: Costs,
    scan: Scan,
    attempt: int,
    context: WorkContext,
    report: Report,
    observer: Observer | None,
) -> Scan | None:
    """Run rounds until the machine is exact, and return the scan that shows it; or give up."""
    may_jump, status = True, ARRIVED
    observer = observer if machine.has_path else None  # an observed solve never chooses to jump
    for done in range(_ROUNDS + machine.count // _MOST_VIOLATORS):
        if _is_flat(scan, goal) and not (observer and done == 0 and scan.theta_max > 0):
            return _flatten(machine, goal, scan)
        fine = done < _FINE_ROUNDS and status != CYCLING  # rounding may be what it cycled on
        slack = Slack.of(scan, fine)
        if machine.drift > 2 * slack.h:  # more would eat into the tolerance
            machine.refresh(context)
            scan = machine.scan(goal)
        if _is_solved(machine, goal, scan, slack):
            machine.h_shifts[:] = 0.0
            return scan
        move = Move(machine.costs, goal, machine.offset, slack, repairs=done > 0 and not observer)
        workload = _workload(machine, move, scan)
        if may_jump and not observer and _is_jump_better(machine, workload, scan, attempt):
            machine.has_path = may_jump = False
            report.jumps += 1
            jump(machine, goal, scan, context)
        else:
            watched = _nearest(workload.distances, _boundary_size(workload, observer, done))
            jitter = NO_JITTER
            if (attempt and done == 0) or (attempt > 1 and done % 3 == 0):  # later ones keep at it
                move, jitter = _with_ties_broken(move, scan, len(watched), attempt + done)
            status = Round(machine, move, scan, watched, jitter, context).run(report, observer)
            is_coarse = 2 * slack.h >= Slack.of(scan, fine=False).h  # so a coarser slack would not help
            if status == NOT_FINITE or (status == CYCLING and is_coarse):
                return None
        scan = machine.scan(goal)
    return None


def _is_solved(machine: Machine, goal: Costs, scan: Scan, slack: Slack) -> bool:
    return (
        scan.violation <= slack.accepted
        and scan.misplaced == 0
        and machine.costs == goal
        and abs(machine.excess) <= 2 * slack.balance
        and (machine.size == 0 or scan.freedom > slack.balance / 2)  # rounding alone must not pin w₀
    )


def _flatten(machine: Machine, goal: Costs, scan: Scan) -> Scan:
    if scan.theta_max > 0:
        machine.has_path = False
    machine.clear()
    machine.costs, machine.offset = goal, Offset(machine.offset.centre, 0.0)
    return machine.scan(goal)


def _workload(machine: Machine, move: Move, scan: Scan) -> _Workload:
    start, goal, distances = move.start, move.goal, np.empty(machine.count)
    movers, violators, on_edge = measure_distances(machine.v, move, distances)
    growth = max(abs(math.log(goal.up / start.up)), abs(math.log(goal.down / start.down)))
    fillers = abs(goal.total - start.total * goal.up / start.up) / scan.c_max  # rows that make up a new total
    steps = _STEPS_PER_ROW * (movers + violators + fillers)
    steps += growth * (_STEPS_PER_MEMBER * machine.size + _STEPS_PER_OTHER * machine.count)
    if start.epsilon != goal.epsilon:  # each row that an edge sweeps over enters S and leaves it
        steps += 2 * np.count_nonzero(distances < abs(goal.epsilon - start.epsilon))
    return _Workload(distances, movers, violators, on_edge, int(steps))


def _is_jump_better(machine: Machine, workload: _Workload, scan: Scan, attempt: int) -> bool:
    is_cold = scan.theta_max == 0 and attempt == 0
    return workload.steps > (_LONG_COLD_PATH if is_cold else _LONG_PATH / (1 + machine.size / _SLOWING))


def _boundary_size(workload: _Workload, observer: Observer | None, done: int) -> int:
    """The rows to watch beside S: the movers, the violators, and others, whose number doubles each round."""
    distances, movers, violators, on_edge, steps = workload
    if not observer:
        near = (_NEAR_ROWS + len(distances) // _NEAR_SHARE + 2 * min(steps, _LONG_PATH)) << min(
            done, _MOST_DOUBLINGS
        )
        return movers + min(violators + on_edge, _MOST_VIOLATORS) + near
    first = observer.first_boundary or len(distances)
    return max(first, movers) if done == 0 else movers + violators + (first << (done - 1))


def _nearest(distances: Floats, count: int) -> Ints:
    """The positions of the `count` rows nearest an edge, leaving out those that cannot migrate."""
    limit = np.partition(distances, count)[count] if count < len(distances) else np.inf
    nearest = (distances < limit).nonzero()[0]
    if len(nearest) < count and limit < np.inf:
        nearest = np.append(nearest, (distances == limit).nonzero()[0][: count - len(nearest)])
    return nearest


def _with_ties_broken(move: Move, scan: Scan, count: int, seed: int) -> tuple[Move, Floats]:
    """Start every row a different small distance from its limit, in a tube widened to make room for that."""
    size = max(_JITTER * scan.spread, 100 * move.slack.h)  # a tenth of it must still dwarf the slack
    start = move.start._replace(epsilon=move.start.epsilon + size)
    return move._replace(start=start), np.random.default_rng(seed).uniform(0.1 * size, size, count)
