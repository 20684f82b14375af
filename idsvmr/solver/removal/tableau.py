"""How a solved machine responds to each of some rows, while S stays as it is.

A row has two variables, θ and u = −h. In S, θ follows from the other rows and u could be set; outside S it
is the reverse. A line of the tableau has the rates of all that follow, per unit of one that is set: the
paper's β and −γ (equations 19 and 20).
"""

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.kernels import tiles
from idsvmr.solver.effort import Effort
from idsvmr.solver.factor import Factor
from idsvmr.solver.machine import Machine

_WORK_PER_PANEL = 2**31  # multiplications, after which Ctrl-C is heard


class Tableau:
    """Its rows are the members of `factor`, and then those `near` an edge."""

    def __init__(self, machine: Machine, factor: Factor, size: int, near: Ints, effort: Effort) -> None:
        self.size, self.watched = size, np.concatenate((factor.members[:size], near))
        self.index = np.full(machine.count, -1)  # of each position in `watched`
        self.index[self.watched] = np.arange(len(self.watched))
        self._lower = np.asfortranarray(factor.R[:size, :size].T)
        self._ones, self._kappa = factor.ones[:size], factor.kappa
        kernel, rows, width = machine.kernel, machine.rows.part(self.watched), len(self.watched)
        self._across = tiles.matrix(kernel, rows.part(slice(size)), rows.part(slice(size, None)))
        self.lines = np.empty((width, width))
        length = 1 + _WORK_PER_PANEL // (size * width)
        for top in range(0, width, length):
            end = min(top + length, width)
            first = min(max(top, size), end)
            self._respond(np.eye(first - top, width, top), 0.0, self.lines[top:first])
            if first < end:
                values = tiles.matrix(kernel, rows.part(slice(first, end)), rows)
                self._respond(values, 1.0, self.lines[first:end])
            effort.beat()

    def lines_of(self, values: Floats) -> Floats:
        """The lines of rows outside S, given their kernel `values` with the tableau's rows."""
        lines = np.empty(values.shape)
        if len(values):
            self._respond(values, 1.0, lines)
        return lines

    def _respond(self, drive: Floats, imbalance: float, out: Floats) -> None:
        """The rates that undo each line of `drive` on S, as `factor.solve` finds them for one."""
        from scipy.linalg.blas import dtrsm  # slow to import

        size, ones = self.size, self._ones
        half = dtrsm(1.0, self._lower, drive[:, :size].T, lower=True).T
        multipliers = (half @ ones - imbalance) / (ones @ ones)
        half -= multipliers[:, None] * ones
        beta = dtrsm(-1.0, self._lower, half.T, lower=True, trans_a=True, overwrite_b=True).T
        out[:, :size] = beta
        out[:, size:] = (
            (multipliers + self._kappa * imbalance)[:, None] - drive[:, size:] - beta @ self._across
        )
