"""How a solved machine responds to each of some rows, while S stays as it is.

A row has two variables, θ and u = −h. One is fixed by the row's set, and the other, the *basic* one, follows
from the solution: θ in S, and u outside it. Line i of the tableau says how fast every row's basic variable
would change if row i's fixed variable were moved. These are the paper's β and −γ (equations 19 and 20).
"""

import numpy as np

from idsvmr.base import Floats, Ints, WorkContext
from idsvmr.solver.factor import Factor
from idsvmr.solver.machine import Machine

_WORK_PER_PANEL = 2**31  # multiplications, after which Ctrl-C is heard


class Tableau:
    """Its rows are the members of `factor`, and then those `near` an edge."""

    def __init__(self, machine: Machine, factor: Factor, size: int, near: Ints, context: WorkContext) -> None:
        self.size, self.watched = size, np.concatenate((factor.members[:size], near))
        self.index = np.full(machine.count, -1)  # of each position in `watched`
        self.index[self.watched] = np.arange(len(self.watched))
        self._lower = np.asfortranarray(factor.R[:size, :size].T)
        self._ones, self._kappa = factor.ones[:size], factor.kappa
        rows, width = machine.rows.part(self.watched), len(self.watched)
        self._across = rows.part(slice(size)).matrix(rows.part(slice(size, None)))
        self.lines = np.empty((width, width))
        length = 1 + _WORK_PER_PANEL // (size * width)
        for top in range(0, width, length):
            end = min(top + length, width)
            first = min(max(top, size), end)
            self._respond(np.eye(first - top, width, top), 0.0, self.lines[top:first])
            if first < end:
                values = rows.part(slice(first, end)).matrix(rows)
                self._respond(values, 1.0, self.lines[first:end])
            context.allow_cancel()

    def lines_of(self, values: Floats) -> Floats:
        """The lines of rows outside S, given their kernel `values` with the tableau's rows."""
        lines = np.empty(values.shape)
        if len(values):
            self._respond(values, 1.0, lines)
        return lines

    def _respond(self, drive: Floats, imbalance: float, out: Floats) -> None:
        """Write the rates that keep S on its edges, as `factor.solve` finds them for one line.

        Each line of `drive` is a direct change of the margins, and `imbalance` the change of Σθ with it.
        """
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
