"""Unlearning every row of a solved machine, each from the same start.

The paths run on one boundary set. Those whose ends fail the test of all rows are run again, on a set that has
the rows they brought nearest an edge. What is left after that is solved as ordinary updates.
"""

import numpy as np
from numpy.typing import NDArray

from idsvmr.base.arrays import Floats, Ints
from idsvmr.solver.effort import Effort
from idsvmr.solver.machine import Machine, Terms
from idsvmr.solver.removal.trial import Trial
from idsvmr.solver.rounds import settle
from idsvmr.solver.warm_start.smo import pressures

_STAGE = "leaving rows out"
_ROUNDS = 4
_FEW = 2  # rows that are not worth another round


def left_out_values(machine: Machine, wanted: NDArray[np.bool_], effort: Effort) -> Floats:
    """g(x) at each row: for those `wanted`, by the machine without that row. The machine is used up."""
    v, count = machine.v, machine.count
    values, floors, ceilings = v.f[:count] + sum(machine.offset), np.empty(count), np.empty(count)
    pressures(v, count, machine.costs, machine.offset, floors, ceilings)
    supporting = v.theta[:count] != 0
    mattering = supporting.copy()
    if not machine.size:  # two rows end the interval of w₀, and leaving one out moves its middle
        mattering[[floors.argmin(), ceilings.argmax()]] = True
    values[wanted & mattering] = np.nan
    total = np.count_nonzero(wanted & mattering)

    def report(*_: object) -> None:
        effort.tick(_STAGE, 1 - np.count_nonzero(np.isnan(values)) / total)

    inner = Effort(report if effort.progress else None, effort.threads)
    if len(pending := np.flatnonzero(wanted & supporting)):
        trial = Trial(machine, floors, ceilings, inner)
        for _ in range(_ROUNDS):
            may_improve = trial.run(pending, values)
            pending = pending[np.isnan(values[pending])]
            if len(pending) <= _FEW or not may_improve:
                break
    _by_updates(machine, np.flatnonzero(np.isnan(values)), values, inner)
    return values


def _by_updates(machine: Machine, positions: Ints, values: Floats, effort: Effort) -> None:
    """Each update takes one row's weight away, and gives the row before its own back."""
    v = machine.v
    for p in positions.tolist():
        effort.beat()
        row = Terms(v.slot[[p]], v.y[[p]], v.up[[p]], v.down[[p]])
        machine.revise(row._replace(up=np.zeros(1), down=np.zeros(1)))
        solution = settle(machine, machine.costs, effort)
        values[p] = solution.f[p] + solution.intercept
        machine.revise(row)
