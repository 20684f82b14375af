"""SMO on one working set after another, until all of a machine's rows are nearly optimal."""

import math

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.kernels import tiles
from idsvmr.solver.conditions import Survey, free_rows, margins
from idsvmr.solver.effort import Effort
from idsvmr.solver.factor import require_room_for
from idsvmr.solver.machine import Machine
from idsvmr.solver.tolerances import Slack
from idsvmr.solver.warm_start import smo

WHOLE = 2560  # up to this many rows, all are in the working set
_FRESH = 512  # violators in a working set
_KEPT = 1536  # and free rows, at most
_INNER = 0.15  # a working set is left when its gap is this share of the whole, as other rows then matter more
_NARROW = 80_000  # input values that fit the cache
_WORK_PER_CALL = 50_000_000  # rows times pairs, after which Python gets control back
_PAIRS_PER_ROW = 20  # after which SMO has failed on a working set
_PATIENCE = 3  # such failures that are always borne; they come when K is nearly singular


def approach(machine: Machine, enough: float, found: Survey, effort: Effort) -> None:
    """Improve a feasible θ until no pair of rows violates the conditions by more than `enough`."""
    v, count = machine.v, machine.count
    floors, ceilings = np.empty((2, count))
    failures, widest = 0, 0.0
    for _ in range(50 + count // 10):
        smo.pressures(v, count, machine.costs, machine.offset, floors, ceilings)
        gap = ceilings.max() - floors.min()
        if gap <= enough or (failures >= _PATIENCE and _is_repair_cheaper(floors, ceilings, failures)):
            break
        widest = max(widest, gap)
        effort.tick("approaching the solution", math.log(widest / gap) / math.log(widest / enough))
        working = _choose(floors, ceilings, machine.columns.budget)
        target = max(enough, _INNER * gap * (len(working) < count))
        failures += not _improve(machine, working, target, found, effort)


def _is_repair_cheaper(floors: Floats, ceilings: Floats, failures: int) -> bool:
    """Whether the working sets that SMO failed on have cost as much as a path would from here."""
    free = floors[floors == ceilings]
    level, size = np.median(free) if len(free) else 0.0, len(free)
    violators = max(int((floors < level).sum() + (ceilings > level).sum()) - size, 0)
    spent = failures * _PAIRS_PER_ROW * min(len(floors), size + _FRESH) ** 2
    return violators * (size + 16) * (size + 4 * violators) <= 2 * spent


def _choose(floors: Floats, ceilings: Floats, cache_bytes: float) -> Ints:
    """The free rows and those that press hardest upward and downward; or all, if that is not many more."""
    chosen = floors == ceilings  # free
    free = np.flatnonzero(chosen)
    require_room_for(len(free))
    if len(floors) <= max(WHOLE, min(WHOLE + 3 * len(free), math.sqrt(cache_bytes / 16), smo.MOST_ROWS)):
        return np.arange(len(floors))
    if len(free) > _KEPT:
        ranked = free[np.argsort(floors[free])]
        chosen[ranked[_KEPT // 2 : -_KEPT // 2]] = False
    for pressure in (floors, -ceilings):
        chosen[np.argpartition(np.where(chosen, np.inf, pressure), _FRESH // 2)[: _FRESH // 2]] = True
    return np.flatnonzero(chosen)


def _improve(machine: Machine, working: Ints, gap: float, found: Survey, effort: Effort) -> bool:
    """Run SMO on these rows. Returns whether it closed their gap."""
    v, w = machine.v, _working_set(machine, working, found, effort)
    before, most = w.theta.copy(), 200 + _PAIRS_PER_ROW * len(working)
    spent = _optimise(w, gap, most, effort)
    if len(working) == machine.count:
        _finish_if_cheap(w, spent, found, effort)
    changed = np.flatnonzero(w.theta != before)
    changes, effect = (w.theta - before)[changed], None
    v.theta[working] = w.theta
    v.member[working] = free_rows(w.theta, w.lo, w.hi)  # their columns are kept, as they will change again
    if len(working) == machine.count:  # SMO has computed whole columns
        by_line = np.zeros(w.lines[-1])
        by_line[w.lines[changed]] = changes
        effect = by_line @ w.K[: len(by_line)]
        machine.columns.offer(machine.rows, changed, w.K, w.lines[changed], v.member)
    machine.move_f(working[changed], changes, found, effort, effect)
    return spent < most


def _optimise(w: smo.WorkingSet, gap: float, most: int, effort: Effort) -> int:
    """Returns how many pairs were improved, which is `most` if the gap is still open."""
    length = 1 + _WORK_PER_CALL // len(w.h)
    for first in range(0, most, length):
        asked = min(length, most - first)
        if (spent := smo.optimise(w, gap, asked)) < asked:
            return first + spent
        effort.beat()
    return most


def _finish_if_cheap(w: smo.WorkingSet, spent: int, found: Survey, effort: Effort) -> None:
    """With a large S and a well-conditioned K, SMO gets all the way in less time than S takes to factor."""
    free = int(free_rows(w.theta, w.lo, w.hi).sum())
    affordable = free**3 // (120 * len(w.h))
    if affordable > 2 * spent:
        _optimise(w, Slack.of(found, True).h, affordable, effort)


def _working_set(machine: Machine, working: Ints, found: Survey, effort: Effort) -> smo.WorkingSet:
    v, costs, rows, size = machine.v, machine.costs, machine.rows, len(working)
    K, lines = np.empty((size, size)), np.arange(size + 1)
    if size * machine.X.shape[1] <= _NARROW:
        inputs = tiles.transposed(rows.part(working))
        lines[:-1], lines[-1] = -1, 0
    else:  # too many inputs to run through for each row: one matrix product is faster
        inputs = np.empty((0, 0))
        machine.columns.square(rows, working, K, effort)
    lo, hi = machine.bounds(working)
    limits, h = np.empty((2, size)), margins(v, working, machine.offset)
    return smo.WorkingSet(
        machine.kernel,
        costs.epsilon,
        1e-12 * found.kappa,
        inputs,
        K,
        lines,
        v.diagonal[working],
        v.theta[working],
        lo,
        hi,
        limits[0],
        limits[1],
        h,
    )
