"""The outer loop, from Cao, Sun and Duan: train on a boundary set, test every row, and repeat.

It returns only when a pass over all rows finds the KKT conditions met. If rounds stop making headway, it
tries again with ties broken, then from nothing, and then gives up with an error.
"""

import math
from typing import NamedTuple

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.solver.conditions import Costs, Offset, Survey
from idsvmr.solver.effort import Effort, Observer
from idsvmr.solver.machine import Machine, Solution
from idsvmr.solver.path import follower as path
from idsvmr.solver.path.boundary import Move, measure_room
from idsvmr.solver.path.round import NO_JITTER, Leg
from idsvmr.solver.tolerances import PrecisionError, Slack, certificate, is_hopeless
from idsvmr.solver.warm_start.jump import jump

_LONG_PATH = 700  # steps that cost about as much as a jump, if S is small
_SLOWING = 250  # rows in S that double a step's cost beside a jump's
_LONG_COLD_PATH = 24
_MOST_VIOLATORS = 2000  # in one round
_FINE_ROUNDS = 20  # the ridge lets rows that are nearly copies trade only so much θ in a round
_ROUNDS = 27  # before a fallback; one or two are usual


class _Outlook(NamedTuple):
    """What a round has before it. See `measure_room`."""

    room: Floats
    movers: int
    violators: int
    on_edge: int
    steps: int  # a rough count of the migrations on the way


def settle(machine: Machine, goal: Costs, effort: Effort) -> Solution:
    """Solve the machine's programme, at these costs."""
    found = _centred_survey(machine, goal)
    if is_hopeless(found) and not _is_flat(found, goal):
        raise PrecisionError(
            f"The kernel reaches {found.kappa:.3g} and C is {found.c_max:.3g}, so rounding would swamp "
            f"targets that span {found.spread:.3g}. Please scale the inputs (to [0, 1], say), or lower C."
        )
    for attempt in range(4):
        solved = _attempt(machine, goal, found, attempt, effort)
        if solved:
            break
        effort.report.fallbacks += 1
        machine.has_path, machine.factor = False, None
        if attempt % 2:
            machine.clear()
        found = machine.survey(goal)
    else:
        raise PrecisionError("No exact solution was found within rounding. Scale the inputs, or lower C.")
    if machine.size == 0:  # w₀ may lie anywhere in an interval, and must not depend on the way here
        machine.offset = machine.offset.shifted(solved.middle_shift)
    if effort.observer:
        effort.observer.settled(machine, not machine.has_path)
    machine.has_path = True
    return machine.solution(certificate(solved))


def _centred_survey(machine: Machine, goal: Costs) -> Survey:
    found = machine.survey(goal)
    if not found.y_min <= machine.offset.centre <= found.y_max:
        centre = found.y_min / 2 + found.y_max / 2
        machine.offset = Offset(centre, machine.offset.bias + (machine.offset.centre - centre))
        return machine.survey(goal)
    return found


def _is_flat(found: Survey, goal: Costs) -> bool:
    """Whether all targets fit in the tube, so that θ = 0 is the solution."""
    return found.spread <= 2 * goal.epsilon


def _attempt(machine: Machine, goal: Costs, found: Survey, attempt: int, effort: Effort) -> Survey | None:
    """Run rounds until the machine is exact, and return the survey that shows it; or give up."""
    may_jump, status = True, path.ARRIVED
    for done in range(_ROUNDS + machine.count // _MOST_VIOLATORS):
        observer = effort.observer if machine.has_path else None
        if _is_flat(found, goal) and not (observer and done == 0 and found.theta_max > 0):
            return _flatten(machine, goal, found)
        fine = done < _FINE_ROUNDS and status != path.CYCLING  # rounding may be what it cycled on
        slack = Slack.of(found, fine)
        if machine.drift > 2 * slack.h:
            machine.refresh(effort)
            found = machine.survey(goal)
        if _is_solved(machine, goal, found, slack):
            machine.v.lag[: machine.count] = 0.0
            return found
        move = Move(machine.costs, goal, machine.offset, slack, mends=done > 0 and not observer)
        outlook = _outlook(machine, move)
        if may_jump and not observer and _is_jump_better(machine, outlook, found, attempt):
            machine.has_path = may_jump = False
            jump(machine, goal, found, effort)
        else:
            watched = _nearest(outlook.room, _boundary_size(outlook, observer, done))
            jitter = NO_JITTER
            if (attempt and done == 0) or (attempt > 1 and done % 3 == 0):
                move, jitter = _with_ties_broken(move, found, len(watched), attempt + done)
            status = _train(Leg(machine, move, found, watched, jitter, effort), observer)
            if status == path.NOT_FINITE or (
                status == path.CYCLING and 2 * slack.h >= Slack.of(found, False).h
            ):
                return None
        found = machine.survey(goal)
    return None


def _train(leg: Leg, observer: Observer | None) -> int:
    """One round's training, on the leg's boundary set. Returns the follower's status."""
    status = leg.follow(observer is not None)
    if status == path.NOT_FINITE:
        leg.machine.clear()
        return status
    leg.finish()
    if observer:
        observer.arrived(leg.machine, leg)
    return status


def _is_solved(machine: Machine, goal: Costs, found: Survey, slack: Slack) -> bool:
    return (
        found.violation <= slack.accepted
        and found.astray == 0
        and machine.costs == goal
        and abs(machine.excess) <= 2 * slack.balance
        and (machine.size == 0 or found.freedom > slack.balance / 2)  # rounding alone must not pin w₀
    )


def _flatten(machine: Machine, goal: Costs, found: Survey) -> Survey:
    if found.theta_max > 0:
        machine.has_path = False
    machine.clear()
    machine.costs, machine.offset = goal, Offset(machine.offset.centre, 0.0)
    return machine.survey(goal)


def _outlook(machine: Machine, move: Move) -> _Outlook:
    start, goal, room = move.start, move.goal, np.empty(machine.count)
    movers, violators, on_edge = measure_room(machine.v, machine.count, move, room)
    growth = max(abs(math.log(goal.up / start.up)), abs(math.log(goal.down / start.down)))
    steps = 3 * (movers + violators) + growth * (0.6 * machine.size + machine.count / 40)
    if start.epsilon != goal.epsilon:
        steps += 2 * np.count_nonzero(room < abs(goal.epsilon - start.epsilon))
    return _Outlook(room, movers, violators, on_edge, int(steps))


def _is_jump_better(machine: Machine, outlook: _Outlook, found: Survey, attempt: int) -> bool:
    """From θ = 0 all rows set out tied, so a path is longer than it looks, and the likeliest to stall."""
    is_cold = found.theta_max == 0 and attempt == 0
    return outlook.steps > (_LONG_COLD_PATH if is_cold else _LONG_PATH / (1 + machine.size / _SLOWING))


def _boundary_size(outlook: _Outlook, observer: Observer | None, done: int) -> int:
    """The rows to watch beside S: the movers, the violators, and ever more others as rounds go by."""
    room, movers, violators, on_edge, steps = outlook
    if not observer:
        near = (24 + len(room) // 100 + 2 * min(steps, _LONG_PATH)) << min(done, 8)
        return movers + min(violators + on_edge, _MOST_VIOLATORS) + near
    first = observer.first_boundary or len(room)
    return max(first, movers) if done == 0 else movers + violators + (first << min(done - 1, 20))


def _nearest(room: Floats, count: int) -> Ints:
    """The positions of the `count` rows with least room, leaving out those that cannot migrate."""
    limit = np.partition(room, count)[count] if count < len(room) else np.inf
    nearest = (room < limit).nonzero()[0]
    if len(nearest) < count and limit < np.inf:
        nearest = np.append(nearest, (room == limit).nonzero()[0][: count - len(nearest)])
    return nearest


def _with_ties_broken(move: Move, found: Survey, count: int, seed: int) -> tuple[Move, Floats]:
    """Start every row a different small distance from its limit, in a tube widened to make room for that."""
    size = max(1e-6 * found.spread, 100 * move.slack.h)
    start = move.start._replace(epsilon=move.start.epsilon + size)
    return move._replace(start=start), np.random.default_rng(seed).uniform(0.1 * size, size, count)
