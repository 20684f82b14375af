"""Unlearning every row of a solved machine, each from the same start.

The paths run on one boundary set. Those whose ends fail the test of all rows are run again, on a set that has
the rows they brought nearest an edge. What is left after that is solved as ordinary updates.
"""

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats, Ints, WorkContext
from idsvmr.solver.machine import Machine, Terms
from idsvmr.solver.removal.batches import BatchRemover
from idsvmr.solver.rounds import solve

_STAGE = "leaving rows out"
_ROUNDS = 4
_FEW = 2  # rows that are not worth another round


def left_out_values(machine: Machine, wanted: NDArray[np.bool_], context: WorkContext) -> Floats:
    """g(x) at each row: for those `wanted`, by the machine without that row. The machine is used up."""
    v, count = machine.v, machine.count
    values, (least, most) = v.f[:count] + machine.intercept, machine.allowed_shifts()
    supporting = v.theta[:count] != 0
    mattering = supporting.copy()
    if not machine.size:  # two rows end the interval of w₀, and leaving one out moves its middle
        mattering[[least.argmax(), most.argmin()]] = True
    values[wanted & mattering] = np.nan
    total = np.count_nonzero(wanted & mattering)

    def report(*_: object) -> None:
        context.advance(_STAGE, 1 - np.count_nonzero(np.isnan(values)) / total)

    subtask = WorkContext(report if context.progress else None, context.threads)
    if len(pending := np.flatnonzero(wanted & supporting)):
        remover = BatchRemover(machine, least, most, subtask)
        for _ in range(_ROUNDS):
            may_improve = remover.run(pending, values)
            pending = pending[np.isnan(values[pending])]
            if len(pending) <= _FEW or not may_improve:
                break
    _by_updates(machine, np.flatnonzero(np.isnan(values)), values, subtask)
    return values


def _by_updates(machine: Machine, positions: Ints, values: Floats, context: WorkContext) -> None:
    """Solve without each of these rows in turn. One solve also brings the row before it back."""
    v = machine.v
    for p in positions.tolist():
        context.allow_cancel()
        row = Terms(v.slot[[p]], v.y[[p]], v.up[[p]], v.down[[p]])
        machine.revise(row._replace(up=np.zeros(1), down=np.zeros(1)))
        solution = solve(machine, machine.costs, context)
        values[p] = solution.f[p] + solution.intercept
        machine.revise(row)
