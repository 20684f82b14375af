"""Kernel values for rows in a dense array: a few by compiled loops, and many by matrix products."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from idsvmr.base import Floats, Ints, WorkContext
from idsvmr.base.compiling import compiled, inner
from idsvmr.base.vectors import dot
from idsvmr.kernels import loops
from idsvmr.kernels.definitions import INNER_PRODUCT, SQUARED_DISTANCE, Kernel
from idsvmr.kernels.source import KernelSource, Tile

# With fewer rows on one side, or fewer values in all, preparing a matrix product costs more than it saves.
_FEW_ROWS, _FEW_VALUES = 6, 2000
# A tile's side. The smaller fits the processor's cache; rows with many inputs repay larger products.
_SIDE, _WIDE_SIDE, _WIDE_INPUTS = 192, 512, 48
_BATCH = 2**21  # input values prepared at once
# ‖a‖² + ‖b‖² − 2a·b loses digits as γ‖a‖² grows. Beyond this, the values that matter are measured again.
_CANCELS = 8.0
_NO_ROWS = Kernel(0, 0), np.empty((0, 0))


class DenseSource(KernelSource):
    __slots__ = ()

    def block(self, other: Self) -> Floats:
        out = np.empty((len(self.slots), len(other.slots)))
        loops.fill_directly(self.kernel, self.X, self.slots, other.X, other.slots, out.ravel())
        return out

    def diagonal(self) -> Floats:
        out = np.empty(len(self.slots))
        loops.diagonal(self.kernel, self.X, self.slots, out)
        return out

    def transposed(self) -> Floats:
        """Inputs × rows, for `loops.column_of_transposed`."""
        out = np.empty((self.X.shape[1], len(self.slots)))
        _transpose(self.X, self.slots, out)
        return out

    def is_small_with(self, other: Self) -> bool:
        down, across = len(self.slots), len(other.slots)
        return down < _FEW_ROWS or across < _FEW_ROWS or down * across < _FEW_VALUES

    def tiles(self, other: Self, upper: bool = False) -> Iterator[Tile]:
        if self.is_small_with(other):
            return iter([(slice(None), slice(None), self.block(other))])
        # Distances from products lose digits. That is mended only for the separable exp(−γ·distance).
        is_gaussian = self.kernel.measure == SQUARED_DISTANCE and self.kernel.definition.separable
        if is_gaussian or self.kernel.measure == INNER_PRODUCT:
            return _tiles_by_products(self, other, upper)
        return super().tiles(other, upper)

    def expand(self, theta: Floats, points: Self, context: WorkContext) -> Floats:
        if theta.ndim > 1 or len(points.slots) >= _FEW_ROWS:
            return super().expand(theta, points, context)
        scratch, out = np.empty((3, len(theta))), np.empty(len(points.slots))
        loops.expand_at_few(self.kernel, self.X, self.slots, theta, points.X, points.slots, scratch, out)
        return out

    def product(self, factors: Any, points: Self, context: WorkContext) -> Floats:
        if self.is_small_with(points) or not self.kernel.definition.linear:
            return super().product(factors, points, context)
        return (factors @ self.X[self.slots]) @ points.X[points.slots].T


def for_compiled_code(source: KernelSource) -> tuple[Kernel, Floats]:
    """The kernel and X, for `loops`. Another kind of source gives an empty X: its values come from Python."""
    return (source.kernel, source.X) if isinstance(source, DenseSource) else _NO_ROWS


@compiled
def _transpose(X: Floats, slots: Ints, out: Floats) -> None:
    for first in range(0, len(slots), 16):  # a few rows at a time, so that both sides stay in the cache
        some = slots[first : first + 16]
        for k in range(len(out)):
            line = out[k, first:]
            for i in range(len(some)):
                line[i] = X[np.uint64(some[i]), k]


def _tiles_by_products(a: DenseSource, b: DenseSource, upper: bool) -> Iterator[Tile]:
    kernel, width = a.kernel, a.X.shape[1]
    side = _SIDE if width < _WIDE_INPUTS or upper else _WIDE_SIDE
    breadth = side * max(1, side // len(a.slots))
    batch = breadth * max(1, _BATCH // (breadth * width))
    origin = _typical_row(a) if kernel.measure == SQUARED_DISTANCE else None
    buffer = np.empty(min(side, len(a.slots)) * min(breadth, len(b.slots)))
    for first in range(0, len(b.slots), batch):
        b_rows = _prepared(b.X, b.slots[first : first + batch], origin, False)
        for top in range(0, len(a.slots), side):
            down = slice(top, min(top + side, len(a.slots)))
            a_rows = _prepared(a.X, a.slots[down], origin, True)
            for left in range(max(top - first, 0) if upper else 0, len(b_rows), breadth):
                rows = b_rows[left : left + breadth]
                across = slice(first + left, first + left + len(rows))
                flat = buffer[: len(a_rows) * len(rows)]
                values = np.matmul(a_rows, rows.T, out=flat.reshape(len(a_rows), len(rows)))
                _from_measures(kernel, flat, a_rows, a.X, a.slots[down], b.X, b.slots[across])
                yield down, across, values


def _typical_row(rows: DenseSource) -> Floats:
    """The median of about 16 rows: near the middle of the data, even if some values are extreme."""
    sample = np.sort(rows.X[rows.slots[:: 1 + len(rows.slots) // 16]], axis=0)
    return (sample[len(sample) // 2] + sample[(len(sample) - 1) // 2]) / 2


def _prepared(X: Floats, slots: Ints, origin: Floats | None, on_left: bool) -> Floats:
    """Rows whose products are the kernel's measures: given an origin to centre on, squared distances."""
    if origin is None:
        return X[slots]
    rows = np.empty((len(slots), len(origin) + 2))
    _lift(X, slots, origin, on_left, rows)
    return rows


@compiled
def _lift(X: Floats, slots: Ints, origin: Floats, on_left: bool, rows: Floats) -> None:
    """Give each row two more entries, so that (−2a, ‖a‖², 1) · (b, 1, ‖b‖²) = ‖a − b‖²."""
    width, scale = len(origin), -2.0 if on_left else 1.0
    for i in range(len(slots)):
        source, row = X[slots[i]], rows[i, :width]
        for k in range(width):
            row[k] = scale * (source[k] - origin[k])
        norm = dot(row, row) / (scale * scale)
        rows[i, width], rows[i, width + 1] = (norm, 1.0) if on_left else (1.0, norm)


@compiled
def _from_measures(
    kernel: Kernel, values: Floats, lifted: Floats, A: Floats, a: Ints, B: Floats, b: Ints
) -> None:
    """Turn a flattened tile of measures into kernel values, in place."""
    for i in range(len(a) if kernel.measure == SQUARED_DISTANCE else 0):
        if kernel.gamma * lifted[i, -2] > _CANCELS:
            _measure_near_rows_again(kernel, A[a[i]], lifted[i, -2], B, b, values[i * len(b) :])
    loops.apply(kernel, values)


@inner
def _measure_near_rows_again(
    kernel: Kernel, point: Floats, norm: float, B: Floats, b: Ints, distances: Floats
) -> None:
    """Measure directly the rows whose distance from `point` lost digits that show in the kernel's value.

    The error is well under 1e-13 times `norm`, and it shows in proportion to γ·exp(−γ·distance).
    """
    near = (1.0 + math.log(kernel.gamma * norm / _CANCELS)) / kernel.gamma + 1e-13 * norm
    for j in range(len(b)):
        if distances[j] < near:
            distances[j] = loops.measure_pair(kernel, B[b[j]], point)
