"""One machine's solutions at many values of C.

A small machine follows a single path from the first value to the last, in compiled code, and θ is read off
as each value goes by. Every reading must then pass the KKT test, with Kθ computed afresh. One that fails, and
any value of a large machine, is solved as an ordinary update.
"""

from typing import Any, NamedTuple

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.compiling import compiled, inner, reduction
from idsvmr.kernels import tiles
from idsvmr.kernels.values import Kernel
from idsvmr.solver.conditions import Costs, Variables, limits
from idsvmr.solver.effort import Effort
from idsvmr.solver.factor import Factor
from idsvmr.solver.machine import Machine, Solution
from idsvmr.solver.path import follower as path
from idsvmr.solver.path.boundary import Move
from idsvmr.solver.path.follower import Boundary
from idsvmr.solver.path.round import NO_JITTER, Leg
from idsvmr.solver.rounds import settle
from idsvmr.solver.tolerances import RIDGE, Slack, certificate, is_hopeless

# Watching every row soon costs more than an update's overhead, and sooner if updates can jump far.
_FEW_ROWS, _MOST_ROWS, _CLOSE = 500, 1500, 1.5
_STEPS_PER_CALL = 2000  # after which Python gets control back
_SPENT = 1e-9  # of the largest θ: if no θ is farther than this from its limits, S is empty but for rounding


class Readings(NamedTuple):
    """A `Solution` for each of some values of C, stacked."""

    slots: Ints
    thetas: Floats
    fs: Floats
    intercepts: Floats
    tolerances: Floats

    @classmethod
    def repeating(cls, solution: Solution, count: int) -> "Readings":
        return cls(
            solution.slots, *(np.broadcast_to(part, (count, *np.shape(part))) for part in solution[1:])
        )

    def record(self, k: int, solution: Solution) -> None:
        self.thetas[k], self.fs[k], self.intercepts[k], self.tolerances[k] = solution[1:]

    def solution(self, k: int) -> Solution:
        theta, f, intercept, tolerance = (part[k] for part in self[1:])
        return Solution(self.slots, theta.copy(), f.copy(), float(intercept), float(tolerance))


def sweep(machine: Machine, goals: Floats, effort: Effort) -> Readings:
    """The rows of `goals` are `Costs`: rising multiples of the solved machine's. The machine is used up."""
    count = len(goals)
    readings = Readings(machine.rows.slots, *np.zeros((2, count, machine.count)), *np.zeros((2, count)))
    exact = _read_along_one_path(machine, goals, readings, effort) if _is_worth_a_path(machine, goals) else ()
    for k in sorted(set(range(count)).difference(exact)):
        readings.record(k, settle(machine, Costs(*goals[k].tolist()), effort))
    return readings


def _is_worth_a_path(machine: Machine, goals: Floats) -> bool:
    ratio = (goals[-1, 0] / machine.costs.up) ** (1 / len(goals))
    return ratio > 1 and machine.count <= (_MOST_ROWS if ratio < _CLOSE else _FEW_ROWS)


def _read_along_one_path(machine: Machine, goals: Floats, readings: Readings, effort: Effort) -> list[int]:
    """Fill in `readings`, and list those that prove exact. The machine stays where it was."""
    start, end = machine.costs, Costs(*goals[-1].tolist())
    first, last = machine.survey(start), machine.survey(end)
    if is_hopeless(last):
        return []
    move = Move(start, end, machine.offset, Slack.of(first, True))
    leg = Leg(machine, move, last, np.flatnonzero(~machine.v.member[: machine.count]), NO_JITTER, effort)
    times = (goals[:, 0] - start.up) / (end.up - start.up)
    _read_thetas(leg, times, readings.thetas)
    machine.factor = None  # the leg has changed it
    readings.tolerances[:] = np.interp(times, (0, 1), (certificate(first), certificate(last)))
    return _complete_and_test(machine, goals, readings, effort)


def _read_thetas(leg: Leg, times: Floats, thetas: Floats) -> None:
    """θ at each of these times on the leg, or at as many as come before it stalls."""
    machine, done, status, ends = leg.machine, 0, path.RUNNING, np.empty((2, leg.machine.count))
    while status in (path.RUNNING, path.NEEDS_ROOM) and done < len(times):
        if status == path.NEEDS_ROOM:
            leg.make_room()
        arguments = leg.boundary, leg.cursors, leg.factor, machine.kernel, machine.X
        status, done = _follow(*arguments, times, done, thetas, ends)
        leg.effort.beat()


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
    """Step along the path. θ is linear within a step, so a reading lies between the step's two ends."""
    at, before, after = cursors[0], ends[0], ends[1]
    _copy_theta(b, at.t, after)
    for _ in range(_STEPS_PER_CALL):
        before, after, since = after, before, at.t
        status = path.follow(b, cursors, factor, kernel, X, np.int64(1))  # type: ignore[arg-type]
        if status != path.RUNNING and status != path.ARRIVED:
            return status, done
        _copy_theta(b, at.t, after)
        while done < len(times) and times[done] <= at.t:
            share = (times[done] - since) / (at.t - since) if at.t > since else 1.0
            for p in range(len(after)):
                thetas[done, p] = before[p] + share * (after[p] - before[p])
            done += 1
        if status == path.ARRIVED:
            break
    return status, done


@inner
def _copy_theta(b: Boundary, t: float, out: Floats) -> None:
    for i in range(len(b.slots)):
        row = b.rows[i]
        outside = path.bound(row, row.state, t) if row.state != path.OTHER else 0.0
        out[np.uint64(row.position)] = row.theta if abs(row.state) == path.SUPPORT else outside


def _complete_and_test(machine: Machine, goals: Floats, readings: Readings, effort: Effort) -> list[int]:
    """Derive Kθ and w₀ from each θ, and list the readings that meet the KKT conditions."""
    rows, centre, (_, thetas, fs, intercepts, tolerances) = machine.rows, machine.offset.centre, readings
    _snap_all(machine.v, goals, thetas)
    support = np.flatnonzero(thetas.any(axis=0))
    fs[:] = tiles.expand(machine.kernel, rows.part(support), thetas[:, support], rows, effort)
    least, most = np.empty((2, len(thetas)))
    _intercept_limits(machine.v, centre, goals, thetas, fs, least, most)
    intercepts[:] = centre + (least + most) / 2
    balanced = np.abs(thetas.sum(axis=1)) <= 1e-14 * np.abs(thetas).sum(axis=1)
    return np.flatnonzero(balanced & (least - most <= tolerances / 2)).tolist()


@compiled
def _snap_all(v: Variables, costs: Floats, thetas: Floats) -> None:
    """Put each θ that is within rounding of 0 or a bound exactly there, so that it does not pin w₀."""
    for k in range(len(thetas)):
        theta, up, down = thetas[k], costs[k, 0], costs[k, 1]
        largest, freest = _largest_and_freest(v, up, down, theta)
        slack = (_SPENT if freest <= _SPENT * largest else RIDGE) * largest
        for p in range(len(theta)):
            end = up * v.up[p] if theta[p] > 0 else -down * v.down[p]
            size, room = abs(theta[p]), abs(end) - abs(theta[p])
            theta[p] = theta[p] if min(size, room) > slack else end if room < size else 0.0


@reduction
def _largest_and_freest(v: Variables, up: float, down: float, theta: Floats) -> tuple[float, float]:
    largest = freest = 0.0
    for p in range(len(theta)):
        size, end = abs(theta[p]), up * v.up[p] if theta[p] > 0 else down * v.down[p]
        largest, freest = max(largest, size), max(freest, min(size, end - size))
    return largest, freest


@compiled
def _intercept_limits(
    v: Variables, centre: float, costs: Floats, thetas: Floats, fs: Floats, least: Floats, most: Floats
) -> None:
    """The KKT conditions hold for each w₀ − centre from `least` to `most`."""
    for k in range(len(thetas)):
        low, high = -np.inf, np.inf
        for p in range(thetas.shape[1]):
            floor, ceiling = limits(
                thetas[k, p], -costs[k, 1] * v.down[p], costs[k, 0] * v.up[p], costs[k, 2]
            )
            h = fs[k, p] - (v.y[p] - centre)
            low, high = max(low, floor - h), min(high, ceiling - h)
        least[k], most[k] = low, high
