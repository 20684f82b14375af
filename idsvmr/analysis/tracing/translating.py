"""From the solver's view of a machine, whose rows have positions, to a trace's, whose rows have ids."""

import math
from dataclasses import replace

import numpy as np

from idsvmr.analysis.tracing.segment import (
    MOVING,
    WAITING,
    RoundPath,
    Segment,
    SparseValues,
    TracedRows,
    at_bounds,
    stationary,
)
from idsvmr.base import Floats, Ints
from idsvmr.base.vectors import between
from idsvmr.model import Change, Pair, State
from idsvmr.solver import ERROR, Costs, Machine, RoundStart, Solution, states_of


def stationary_at(state: State, pair: Pair) -> Segment:
    """A segment that stays at this machine's solution."""
    problem, (places, theta, _, w0) = state.problems[pair], state.part(pair)
    traced = TracedRows(
        state.rows.ids[places], state.source.part(places), *problem.terms(state.rows, places)[1:]
    )
    return stationary(traced, problem.costs, state.settings.C, theta, w0)


class Translator:
    """For a machine that has been edited and not yet solved. `index[position]` is an index into `traced`."""

    def __init__(self, change: Change, pair: Pair, machine: Machine) -> None:
        existed, (here, ids) = pair in change.before.problems, _taking_part(change, pair, machine)
        self.traced = TracedRows(ids, machine.rows.part(here), *(each[here] for each in machine.terms[1:]))
        self._positions, self.index = here, np.empty(machine.count, np.int64)
        self.index[here] = np.arange(len(here))
        self.first_w0, self._first_costs, shifts = machine.intercept, machine.costs, machine.h_shifts[here]
        self._first_shifts = SparseValues.of(np.arange(len(here)), shifts, shifts != 0)
        # The C reached so far, and the C wanted.
        wanted = float(change.after.settings.C)
        self._Cs = float((change.before if existed else change.after).settings.C), wanted
        joined = change.after.rows.ids[change.joined]
        self._new = np.isin(ids, joined, kind="sort") & ~self.traced.forgotten | (not existed)

    def path_of(self, begun: RoundStart) -> RoundPath:
        traced, where, (lo, hi) = self.traced, self.index[begun.positions], self.traced.bounds(begun.start)
        own_lo, own_hi = begun.lo != lo[where], begun.hi != hi[where]
        states = states_of(begun.theta[self._positions], lo, hi)
        moving = ((begun.states == ERROR) & own_hi) | ((begun.states == -ERROR) & own_lo)
        states[where] = np.where(moving, np.sign(begun.states) * MOVING, begun.states)
        all_watched = np.count_nonzero(~traced.forgotten[where]) == np.count_nonzero(~traced.forgotten)
        path = RoundPath(
            traced,
            (begun.start, begun.goal),
            (self._Cs[1] if begun.start == begun.goal else self._Cs[0], self._Cs[1]),
            states,
            SparseValues.of(where, begun.lo, own_lo),
            SparseValues.of(where, begun.hi, own_hi),
            SparseValues.of(where, begun.y_shifts, np.abs(begun.y_shifts) > begun.slack.h),
            None if all_watched else where,
            begun.slack,
        )
        return path if np.abs(begun.y_shifts).max(initial=0.0) > begun.tolerance else _with_unit(path)

    def reached(self, path: RoundPath, t: float) -> None:
        self._Cs = between(*path.Cs, t), self._Cs[1]

    def idle_path(self, end: RoundPath) -> RoundPath:
        """The path to `end` of a call that changed no θ."""
        states = np.where(self._new, WAITING, end.states).astype(np.int8)
        costs = self._first_costs, end.costs[1]
        return RoundPath(self.traced, costs, self._Cs, states, y_shift=self._first_shifts)

    def stationary(self, solution: Solution, costs: Costs) -> Segment:
        return stationary(
            self.traced, costs, self._Cs[1], solution.theta[self._positions], solution.intercept
        )

    def support(self, members: tuple[Ints, Floats]) -> SparseValues:
        """θ in S, in the order of the solver's rates."""
        return SparseValues(self.index[members[0]], members[1])


def _taking_part(change: Change, pair: Pair, machine: Machine) -> tuple[Ints, Ints]:
    """The positions and ids, in order of id, of the machine's live rows and of those that this call drops."""
    (slots, _, up, down), old, new = machine.terms, change.old, change.after.rows
    live = up + down > 0
    id_of, position_of = np.empty((2, len(new.store.X)), np.int64)
    id_of[old.slots], id_of[new.slots] = old.ids, new.ids
    np.put(position_of, slots[~live], np.flatnonzero(~live))  # of a slot's positions, the last stays
    problem = change.before.problems.get(pair)
    left = problem.among(old, change.left) if problem else change.left[:0]
    positions = np.concatenate((position_of[old.slots[left]], np.flatnonzero(live)))
    ids = id_of[slots[positions]]
    order = np.argsort(ids, kind="stable")
    return positions[order], ids[order]


def _with_unit(path: RoundPath) -> RoundPath:
    """If only one thing moves, measure the path by it, as the paper does."""
    (start, goal), (C, final_C) = path.costs, path.Cs
    driven = np.append(path.lo.where, path.hi.where)
    same_bounds = (start.up, start.down) == (goal.up, goal.down)
    if start == goal and len(driven) == 1:
        first, last = (at_bounds(path.states, *path.bounds(t))[driven[0]] for t in (0.0, 1.0))
        return replace(path, unit="θc", scale=float(last - first))
    if len(driven) or start == goal:
        return path
    if same_bounds and start.total == goal.total:
        return replace(path, unit="ε", scale=goal.epsilon - start.epsilon)
    growths = goal.up / start.up, goal.down / start.down
    if (
        start.epsilon == goal.epsilon
        and final_C != C
        and all(math.isclose(each, final_C / C) for each in growths)
    ):
        return replace(path, unit="C", scale=final_C - C)
    return path
