"""One machine's solutions at many values of C.

A small machine follows a single path from the first value to the last, in compiled code, and θ is read off
as each value goes by. Every θ so read must then pass the KKT test, with Kθ computed afresh. One that fails,
and any value of a large machine, is solved as an ordinary update.
"""

from typing import Any, NamedTuple

import numpy as np

from idsvmr.base import Floats, Ints, WorkContext
from idsvmr.base.compiling import compiled, inner
from idsvmr.kernels.definitions import Kernel
from idsvmr.kernels.dense import DenseSource
from idsvmr.solver.conditions import Costs, Offset, Variables, middle, shared_shifts, with_solution
from idsvmr.solver.factor import Factor
from idsvmr.solver.machine import Machine, Solution
from idsvmr.solver.path import follower
from idsvmr.solver.path.boundary import Move
from idsvmr.solver.path.follower import ARRIVED, NEEDS_ROOM, NOBODY, RUNNING, Boundary
from idsvmr.solver.path.round import NO_JITTER, Round
from idsvmr.solver.rounds import solve
from idsvmr.solver.tolerances import Slack, is_hopeless, snap_all, tolerance

# One path watches every row, which pays only on a few: on more if neighbouring values of C are close.
_FEW_ROWS, _FEW_ROWS_IF_CLOSE, _CLOSE_RATIO = 500, 1500, 1.5
_STEPS_PER_CALL = 2000  # after which Python gets control back
_IMBALANCE = 1e-14  # of Σ|θ|: the rounding allowed in Σθ


class Solutions(NamedTuple):
    """A `Solution` for each of some values of C, stacked."""

    slots: Ints
    thetas: Floats
    fs: Floats
    intercepts: Floats
    tolerances: Floats

    @classmethod
    def repeating(cls, solution: Solution, count: int) -> "Solutions":
        return cls(
            solution.slots, *(np.broadcast_to(part, (count, *np.shape(part))) for part in solution[1:])
        )

    def at(self, k: int) -> Solution:
        theta, f, intercept, bound = (part[k] for part in self[1:])
        return Solution(self.slots, theta.copy(), f.copy(), float(intercept), float(bound))


def sweep(machine: Machine, unit: Costs, Cs: Floats, context: WorkContext) -> Solutions:
    """Solve at `unit.times(C)` for each of `Cs`, which rise from the solved machine's own. It is used up."""
    count = len(Cs)
    found = Solutions(machine.rows.slots, *np.zeros((2, count, machine.count)), *np.zeros((2, count)))
    exact = _along_one_path(machine, unit, Cs, found, context) if _is_worth_a_path(machine, unit, Cs) else ()
    for k in sorted(set(range(count)).difference(exact)):
        solution = solve(machine, unit.times(float(Cs[k])), context)
        found.thetas[k], found.fs[k], found.intercepts[k], found.tolerances[k] = solution[1:]
    return found


def _is_worth_a_path(machine: Machine, unit: Costs, Cs: Floats) -> bool:
    ratio = (Cs[-1] * unit.up / machine.costs.up) ** (1 / len(Cs))
    is_small = machine.count <= (_FEW_ROWS_IF_CLOSE if ratio < _CLOSE_RATIO else _FEW_ROWS)
    return ratio > 1 and is_small and isinstance(machine.rows, DenseSource)


def _along_one_path(
    machine: Machine, unit: Costs, Cs: Floats, found: Solutions, context: WorkContext
) -> list[int]:
    """Fill in `found`, and list those that prove exact. The machine stays where it was."""
    start, end = machine.costs, unit.times(float(Cs[-1]))
    first, last = machine.scan(start), machine.scan(end)
    if is_hopeless(last):
        return []
    move = Move(start, end, machine.offset, Slack.of(first, fine=True))
    others = ~machine.v.member[: machine.count]
    times = (Cs * unit.up - start.up) / (end.up - start.up)
    _read_thetas(Round(machine, move, last, np.flatnonzero(others), NO_JITTER, context), times, found.thetas)
    machine.factor = None  # the path has changed it
    found.tolerances[:] = np.interp(times, (0, 1), (tolerance(first), tolerance(last)))
    return _complete_and_test(machine, unit, Cs, found, context)


def _read_thetas(path: Round, times: Floats, thetas: Floats) -> None:
    """θ at each of these times on the path, or at as many as come before it stalls."""
    rows, done, status, ends = path.machine.rows, 0, RUNNING, np.empty((2, path.machine.count))
    while status in (RUNNING, NEEDS_ROOM) and done < len(times):
        if status == NEEDS_ROOM:
            path.make_room()
        arguments = path.boundary, path.cursors, path.factor, rows.kernel, rows.X
        status, done = _follow(*arguments, times, done, thetas, ends)
        path.context.allow_cancel()


@compiled
def _follow(
    b: Boundary,
    cursors: Any,
    factor: Factor,
    kernel: Kernel,
    X: Floats,
    times: Floats,
    done: int,
    thetas: Floats,
    ends: Floats,
) -> tuple[int, int]:
    """Step along the path. θ is linear within a step, so at each time it lies between the step's two ends."""
    at, before, after = cursors[0], ends[0], ends[1]
    _copy_theta(b, at.t, after)
    for _ in range(_STEPS_PER_CALL):
        before, after, since = after, before, at.t
        status = follower.follow(b, cursors, factor, kernel, X, np.int64(1))  # type: ignore[arg-type]
        if status != RUNNING and status != ARRIVED:
            return status, done
        _copy_theta(b, at.t, after)
        while done < len(times) and times[done] <= at.t:
            share = (times[done] - since) / (at.t - since) if at.t > since else 1.0
            for p in range(len(after)):
                thetas[done, p] = before[p] + share * (after[p] - before[p])
            done += 1
        if status == ARRIVED:
            break
    return status, done


@inner
def _copy_theta(b: Boundary, t: float, out: Floats) -> None:
    for i in range(len(b.slots)):
        out[np.uint64(b.rows[i].position)] = follower.theta_of(b.rows[i], t)


def _complete_and_test(
    machine: Machine, unit: Costs, Cs: Floats, found: Solutions, context: WorkContext
) -> list[int]:
    """Derive Kθ and w₀ from each θ, and list the solutions that meet the KKT conditions."""
    _, thetas, fs, intercepts, tolerances = found
    rows, offset = machine.rows, Offset(machine.offset.centre, 0.0)
    _snap_each(machine.v, unit, Cs, thetas, np.abs(thetas).max(axis=1))
    fs[:] = rows.expand(thetas, rows, context)
    gaps = np.empty(len(thetas))
    _test_each(machine.v, unit, Cs, offset, thetas, fs, intercepts, gaps)
    balanced = np.abs(thetas.sum(axis=1) - Cs * unit.total) <= _IMBALANCE * np.abs(thetas).sum(axis=1)
    return np.flatnonzero(balanced & (gaps <= tolerances / 2)).tolist()


_times = inner(Costs.times)


@compiled
def _snap_each(v: Variables, unit: Costs, Cs: Floats, thetas: Floats, largest: Floats) -> None:
    for k in range(len(Cs)):
        snap_all(thetas[k], v.up, v.down, _times(unit, Cs[k]), largest[k])


@compiled
def _test_each(
    v: Variables,
    unit: Costs,
    Cs: Floats,
    offset: Offset,
    thetas: Floats,
    fs: Floats,
    w0s: Floats,
    gaps: Floats,
) -> None:
    """Each solution's best w₀, and how far its rows are from agreeing on one."""
    for k in range(len(Cs)):
        trial, costs = with_solution(v, thetas[k], fs[k]), _times(unit, Cs[k])
        least, most = shared_shifts(trial, thetas.shape[1], costs, offset, np.int64(NOBODY))
        w0s[k], gaps[k] = offset.centre + middle(least, most), least - most
