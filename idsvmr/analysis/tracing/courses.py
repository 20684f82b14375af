"""Reads a machine and its legs, whose rows are known by position, into courses, whose rows have ids."""

import math
from dataclasses import replace

import numpy as np

from idsvmr.analysis.tracing.segment import (
    DRIVEN,
    WAITING,
    Cast,
    Course,
    Segment,
    Sparse,
    at_bounds,
    between,
    standing,
)
from idsvmr.base.arrays import Ints
from idsvmr.kernels.tiles import Points
from idsvmr.model.change import Change
from idsvmr.model.formulations import Pair
from idsvmr.model.state import State
from idsvmr.solver.conditions import margins
from idsvmr.solver.machine import Machine
from idsvmr.solver.path.follower import ERROR
from idsvmr.solver.path.round import Leg
from idsvmr.solver.tolerances import certificate


def standing_at(state: State, pair: Pair) -> Segment:
    rows, problem, part = state.rows, state.problems[pair], state.part(pair)
    slots, y, up, down = problem.terms(rows, part.places)
    cast = Cast(state.kernel, rows.ids[part.places], Points(rows.store.X, slots), y, up, down)
    return standing(cast, problem.costs, state.settings.C, part.theta, part.intercept)


class Stage:
    """A machine that has been edited and not yet solved. `index` gives each position's place in `cast`."""

    def __init__(self, change: Change, pair: Pair, machine: Machine) -> None:
        v, known = machine.v, pair in change.before.problems
        self._positions, ids = _taking_part(change, pair, machine)
        here = self._positions
        self.cast = Cast(
            machine.kernel, ids, Points(machine.X, v.slot[here]), v.y[here], v.up[here], v.down[here]
        )
        self.index = np.empty(machine.count, np.int64)
        self.index[here] = np.arange(len(here))
        self.first_w0, self._first_costs = float(sum(machine.offset)), machine.costs
        self._first_lag = Sparse.of(np.arange(len(here)), v.lag[here], v.lag[here] != 0)
        self._Cs = (
            float((change.before if known else change.after).settings.C),
            float(change.after.settings.C),
        )
        joined = change.after.rows.ids[change.joined]
        self._new = np.isin(ids, joined, kind="sort") & ~self.cast.forgotten | (not known)

    def course_of(self, leg: Leg) -> Course:
        """The course of a leg that is at t = 0."""
        machine, cast, move, rows = leg.machine, self.cast, leg.move, leg.boundary.rows[:-1]
        where, (lo, hi) = self.index[rows["position"]], cast.bounds(move.start)
        own_lo, own_hi = rows["lo"] != lo[where], rows["hi"] != hi[where]
        states = cast.states_of(machine.v.theta[self._positions], move.start)
        driven = ((rows["state"] == ERROR) & own_hi) | ((rows["state"] == -ERROR) & own_lo)
        states[where] = np.where(driven, np.sign(rows["state"]) * DRIVEN, rows["state"])
        lag = margins(machine.v, rows["position"], move.offset) - rows["h"]
        all_watched = np.count_nonzero(~cast.forgotten[where]) == np.count_nonzero(~cast.forgotten)
        course = Course(
            cast,
            (move.start, move.goal),
            (self._Cs[1] if move.start == move.goal else self._Cs[0], self._Cs[1]),
            states,
            Sparse.of(where, rows["lo"], own_lo),
            Sparse.of(where, rows["hi"], own_hi),
            Sparse.of(where, lag, np.abs(lag) > move.slack.h),
            None if all_watched else where,
            move.slack,
        )
        return course if np.abs(lag).max(initial=0.0) > certificate(leg.found) else _with_unit(course)

    def reached(self, course: Course, t: float) -> None:
        self._Cs = between(*course.Cs, t), self._Cs[1]

    def idle_course(self, end: Course) -> Course:
        """The course to `end` of a call that changed no θ."""
        states = np.where(self._new, WAITING, end.states).astype(np.int8)
        return Course(self.cast, (self._first_costs, end.costs[1]), self._Cs, states, lag=self._first_lag)

    def standing(self, machine: Machine) -> Segment:
        theta, w0 = machine.v.theta[self._positions], float(sum(machine.offset))
        return standing(self.cast, machine.costs, self._Cs[1], theta, w0)

    def support_of(self, leg: Leg) -> Sparse:
        """θ of the members, in the order of the leg's rates."""
        rows, members = leg.boundary.rows, leg.boundary.members[: leg.cursors[0]["size"]]
        return Sparse(self.index[rows["position"][members]], rows["theta"][members])

    @staticmethod
    def state_of(leg: Leg, position: int) -> int:
        rows = leg.boundary.rows[:-1]
        return int(rows["state"][(rows["position"] == position).argmax()])


def _taking_part(change: Change, pair: Pair, machine: Machine) -> tuple[Ints, Ints]:
    """The positions and ids, in order of id, of the machine's live rows and of those that this call drops."""
    v, count, old, new = machine.v, machine.count, change.old, change.after.rows
    live = v.up[:count] + v.down[:count] > 0
    id_of, position_of = np.empty((2, len(machine.X)), np.int64)
    id_of[old.slots], id_of[new.slots] = old.ids, new.ids
    np.put(position_of, v.slot[:count][~live], np.flatnonzero(~live))  # of a slot's positions, the last stays
    problem = change.before.problems.get(pair)
    left = problem.among(old, change.left) if problem else change.left[:0]
    positions = np.concatenate((position_of[old.slots[left]], np.flatnonzero(live)))
    ids = id_of[v.slot[positions]]
    order = np.argsort(ids, kind="stable")
    return positions[order], ids[order]


def _with_unit(course: Course) -> Course:
    """If only one thing moves, measure the course by it, as the paper does."""
    (start, goal), (C, final_C) = course.costs, course.Cs
    driven = np.append(course.lo.where, course.hi.where)
    same_bounds = (start.up, start.down) == (goal.up, goal.down)
    if start == goal and len(driven) == 1:
        first, last = (at_bounds(course.states, *course.bounds(t))[driven[0]] for t in (0.0, 1.0))
        return replace(course, unit="θc", scale=float(last - first))
    if len(driven) or start == goal:
        return course
    if same_bounds:
        return replace(course, unit="ε", scale=goal.epsilon - start.epsilon)
    growths = goal.up / start.up, goal.down / start.down
    if (
        start.epsilon == goal.epsilon
        and final_C != C
        and all(math.isclose(each, final_C / C) for each in growths)
    ):
        return replace(course, unit="C", scale=final_C - C)
    return course
