"""The decision functions of several machines, over the support vectors of them all."""

from functools import cached_property
from typing import Any

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.compiling import compiled
from idsvmr.base.vectors import long_dot
from idsvmr.kernels import tiles
from idsvmr.kernels import values as kernels
from idsvmr.kernels.values import Kernel
from idsvmr.solver.effort import Effort
from idsvmr.solver.machine import Solution

_DENSE_MACHINES = 66  # up to twelve classes, a dense matrix of θ multiplies faster than a sparse one
_PATIENCE = 8  # single rows that cost as much as laying the support vectors out for more of them


class Expansion:
    def __init__(self, kernel: Kernel, X: Floats, solutions: list[Solution]) -> None:
        supports = [(each, (each.theta != 0).nonzero()[0]) for each in solutions]
        slots = np.concatenate([each.slots[support] for each, support in supports])
        # Machine m has the coefficients theta[ends[m]:ends[m + 1]], of the centres that `columns` numbers.
        self._theta = np.concatenate([each.theta[support] for each, support in supports])
        self._ends = np.array([0, *(len(support) for _, support in supports)]).cumsum()
        self._columns = np.arange(len(slots))
        if len(solutions) > 1:
            slots, self._columns = np.unique(slots, return_inverse=True)
        self._kernel, self._centres, self._singles = kernel, tiles.Points(X, slots), 0
        self._intercepts = np.array([each.intercept for each in solutions])
        self.tolerances = np.array([each.tolerance for each in solutions])

    def at(self, X: Floats, effort: Effort) -> Floats:
        """Rows × machines."""
        if len(X) == 1 and self._singles == _PATIENCE:
            out, scratch = self._intercepts.copy(), np.empty((2, len(self._theta)))
            coefficients = self._theta, self._columns, self._ends
            _add_at_one(self._kernel, self._transposed, *coefficients, X.T.copy(), scratch, out)
            return out[None]
        self._singles = min(self._singles + (len(X) == 1), _PATIENCE)
        values = tiles.expand(self._kernel, self._centres, self._matrix, tiles.every_row(X), effort)
        return values.T + self._intercepts

    @cached_property
    def _transposed(self) -> Floats:
        return tiles.transposed(self._centres)

    @cached_property
    def _matrix(self) -> Any:
        """Machines × centres."""
        shape = len(self._intercepts), len(self._centres.slots)
        if shape[0] == 1:
            return self._theta[None]
        if shape[0] > _DENSE_MACHINES:
            from scipy.sparse import csr_array  # slow to import, and seldom needed

            return csr_array((self._theta, self._columns, self._ends), shape).tocsc()
        matrix = np.zeros(shape)
        matrix[np.arange(shape[0]).repeat(np.diff(self._ends)), self._columns] = self._theta
        return matrix


@compiled
def _add_at_one(
    kernel: Kernel,
    T: Floats,
    theta: Floats,
    columns: Ints,
    ends: Ints,
    point: Floats,
    scratch: Floats,
    out: Floats,
) -> None:
    values = terms = scratch[0, : T.shape[1]]
    kernels.column_of_transposed(kernel, T, point, np.int64(0), values)
    if len(out) > 1:
        terms = scratch[1]
        for k in range(len(columns)):
            terms[k] = values[np.uint64(columns[k])]
    for m in range(len(out)):
        out[m] += long_dot(theta[ends[m] : ends[m + 1]], terms[ends[m] : ends[m + 1]])
