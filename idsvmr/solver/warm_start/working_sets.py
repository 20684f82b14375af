"""SMO on one working set after another, until all of a machine's rows are nearly optimal.

`least` and `most` are each row's allowed shifts of w₀. The *gap* is how far they are from having a shift in
common, and is 0 at the solution. The constants here are rules of thumb, which affect only the time taken.
"""

import math

import numpy as np

from idsvmr.base import Floats, Ints, WorkContext
from idsvmr.kernels.dense import DenseSource, for_compiled_code
from idsvmr.solver.conditions import Scan, is_free, margins
from idsvmr.solver.factor import require_room_for
from idsvmr.solver.machine import Machine
from idsvmr.solver.tolerances import Slack
from idsvmr.solver.warm_start import smo

WHOLE = 2560  # up to this many rows, and three more for each free one, all are in the working set
_VIOLATORS, _FREE_ROWS = 512, 1536  # in a working set of a larger machine, at most
_GAP_SHARE = 0.15  # a working set is left when its gap is this share of the whole, as other rows then matter
_CACHED_INPUTS = 80_000  # input values that fit the processor's cache
_WORK_PER_CALL = 50_000_000  # rows times pairs, after which Python gets control back
_LEAST_PAIRS, _PAIRS_PER_ROW = 200, 20  # after which SMO has failed on a working set
_FAILURES = 3  # that are always tolerated; they come when K is nearly singular
_FACTORING_SPEED = 120  # factoring S takes as long as |S|³ / this many updates of a row's margin by SMO
_LEAST_CURVATURE = 1e-12  # of κ


def approach(machine: Machine, enough: float, scan: Scan, context: WorkContext) -> None:
    """Improve a feasible θ until the gap is at most `enough`."""
    count, failures, widest = machine.count, 0, 0.0
    for _ in range(50 + count // 10):  # only a safeguard: the rounds repair whatever is left
        least, most = machine.allowed_shifts()
        gap = least.max() - most.min()
        if gap <= enough or (failures >= _FAILURES and _is_repair_cheaper(least, most, failures)):
            break
        widest = max(widest, gap)
        context.advance("approaching the solution", math.log(widest / gap) / math.log(widest / enough))
        working = _choose(least, most, machine.columns.budget)
        target = max(enough, _GAP_SHARE * gap * (len(working) < count))
        failures += not _improve(machine, working, target, scan, context)


def _is_repair_cheaper(least: Floats, most: Floats, failures: int) -> bool:
    """Whether a path from here would cost at most twice what SMO has spent on the sets that it failed on."""
    free = least[least == most]
    shift, size = np.median(free) if len(free) else 0.0, len(free)
    violators = max(int((least > shift).sum() + (most < shift).sum()) - size, 0)
    # A path takes a step for each violator, and a step multiplies S (plus 16 for its overhead) by a
    # boundary set of S and about four rows for each violator.
    path_cost = violators * (size + 16) * (size + 4 * violators)
    return path_cost <= 2 * failures * _PAIRS_PER_ROW * min(len(least), size + _VIOLATORS) ** 2


def _choose(least: Floats, most: Floats, cache_bytes: float) -> Ints:
    """The free rows, and the worst violators in each direction; or all rows, if that is not many more."""
    chosen = least == most
    free = np.flatnonzero(chosen)
    require_room_for(len(free))
    fitting = math.sqrt(cache_bytes / 2 / 8)  # rows whose kernel matrix takes half of the cache
    if len(least) <= max(WHOLE, min(WHOLE + 3 * len(free), fitting, smo.MOST_ROWS)):
        return np.arange(len(least))
    if len(free) > _FREE_ROWS:
        ranked = free[np.argsort(-least[free])]
        chosen[ranked[_FREE_ROWS // 2 : -_FREE_ROWS // 2]] = False
    for leeway in (-least, most):
        chosen[np.argpartition(np.where(chosen, np.inf, leeway), _VIOLATORS // 2)[: _VIOLATORS // 2]] = True
    return np.flatnonzero(chosen)


def _improve(machine: Machine, working: Ints, gap: float, scan: Scan, context: WorkContext) -> bool:
    """Run SMO on these rows. Returns whether it closed their gap."""
    v, w = machine.v, _working_set(machine, working, scan, context)
    before, most_pairs = w.theta.copy(), _LEAST_PAIRS + _PAIRS_PER_ROW * len(working)
    spent = _optimise(w, gap, most_pairs, context)
    if len(working) == machine.count:
        _finish_if_cheap(w, spent, scan, context)
    changed = np.flatnonzero(w.theta != before)
    changes, effect = (w.theta - before)[changed], None
    v.theta[working] = w.theta
    v.member[working] = is_free(w.theta, w.lo, w.hi)  # their columns are kept, as they will change again
    if len(working) == machine.count:  # SMO has computed whole columns
        by_line = np.zeros(w.lines[-1])
        by_line[w.lines[changed]] = changes
        effect = by_line @ w.K[: len(by_line)]
        machine.columns.store_from(machine.rows, changed, w.K, w.lines[changed], v.member)
    machine.move_f(working[changed], changes, scan, context, effect)
    return spent < most_pairs


def _optimise(w: smo.WorkingSet, gap: float, most_pairs: int, context: WorkContext) -> int:
    """Returns how many pairs were improved, which is `most_pairs` if the gap is still open."""
    length = 1 + _WORK_PER_CALL // len(w.h)
    for first in range(0, most_pairs, length):
        asked = min(length, most_pairs - first)
        if (spent := smo.optimise(w, gap, asked)) < asked:
            return first + spent
        context.allow_cancel()
    return most_pairs


def _finish_if_cheap(w: smo.WorkingSet, spent: int, scan: Scan, context: WorkContext) -> None:
    """With a large S and a well-conditioned K, SMO gets all the way in less time than S takes to factor."""
    free = int(is_free(w.theta, w.lo, w.hi).sum())
    affordable = free**3 // (_FACTORING_SPEED * len(w.h))
    if affordable > 2 * spent:
        _optimise(w, Slack.of(scan, fine=True).h, affordable, context)


def _working_set(machine: Machine, working: Ints, scan: Scan, context: WorkContext) -> smo.WorkingSet:
    v, rows, size = machine.v, machine.rows.part(working), len(working)
    K, lines = np.empty((size, size)), np.arange(size + 1)
    if isinstance(rows, DenseSource) and size * rows.X.shape[1] <= _CACHED_INPUTS:
        inputs = rows.transposed()  # SMO computes each line of K when it first needs it
        lines[:-1], lines[-1] = -1, 0
    else:
        inputs = np.empty((0, 0))
        machine.columns.square(machine.rows, working, K, context)
    (lo, hi), (floor, ceiling) = machine.bounds(working), np.empty((2, size))
    kernel, curvature = for_compiled_code(rows)[0], _LEAST_CURVATURE * scan.kappa
    shared = kernel, machine.costs.epsilon, curvature, inputs, K, lines
    h = margins(v, working, machine.offset)
    return smo.WorkingSet(*shared, v.diagonal[working], v.theta[working], lo, hi, floor, ceiling, h)
