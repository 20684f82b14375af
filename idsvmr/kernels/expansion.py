"""The decision functions of several machines, over the support vectors of them all."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from idsvmr.base import Floats, Ints, WorkContext
from idsvmr.base.compiling import compiled
from idsvmr.base.vectors import long_dot
from idsvmr.kernels import loops
from idsvmr.kernels.definitions import Kernel
from idsvmr.kernels.dense import DenseSource
from idsvmr.kernels.source import KernelSource

_DENSE_MACHINES = 66  # up to twelve classes, a dense matrix of θ multiplies faster than a sparse one
_SINGLES = 8  # predictions of single rows that cost as much as transposing the support vectors to speed them


class Expansion:
    """g(x) = Σ θⱼ k(xⱼ, x) + w₀ for each machine, which is given as its rows' slots, their θ, and w₀."""

    def __init__(self, source: KernelSource, machines: Sequence[tuple[Ints, Floats, float]]) -> None:
        supports = [(slots, theta, (theta != 0).nonzero()[0]) for slots, theta, _ in machines]
        slots = np.concatenate([each[support] for each, _, support in supports])
        # Machine m has the coefficients theta[ends[m]:ends[m + 1]], of the centres that `columns` numbers.
        self._theta = np.concatenate([theta[support] for _, theta, support in supports])
        self._ends = np.array([0, *(len(support) for *_, support in supports)]).cumsum()
        self._columns = np.arange(len(slots))
        if len(machines) > 1:
            slots, self._columns = np.unique(slots, return_inverse=True)
        self._centres, self._intercepts = source.at(slots), np.array([w0 for *_, w0 in machines])
        self._singles = 0
        self._transposed: Floats | None = None

    def at(self, X: Floats, context: WorkContext) -> Floats:
        """Rows × machines."""
        centres, is_single = self._centres, X.shape[0] == 1
        if is_single and self._transposed is not None:
            out, scratch = self._intercepts.copy(), np.empty((2, len(self._theta)))
            coefficients = self._theta, self._columns, self._ends
            _add_at_one(centres.kernel, self._transposed, *coefficients, X.T.copy(), scratch, out)
            return out[None]
        self._singles += is_single
        if is_single and self._singles >= _SINGLES and isinstance(centres, DenseSource):
            self._transposed = centres.transposed()
        return centres.product(self._matrix, centres.over(X), context).T + self._intercepts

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
    """Add each machine's Σ θⱼ k(xⱼ, point) to `out`. T has the centres, and `point` one row, transposed."""
    values = terms = scratch[0, : T.shape[1]]
    loops.column_of_transposed(kernel, T, point, np.int64(0), values)
    if len(out) > 1:
        terms = scratch[1]
        for k in range(len(columns)):
            terms[k] = values[np.uint64(columns[k])]
    for m in range(len(out)):
        out[m] += long_dot(theta[ends[m] : ends[m + 1]], terms[ends[m] : ends[m + 1]])
