"""Kernel matrices and kernel expansions of any size, computed in tiles that fit the processor's cache."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.compiling import compiled, inner
from idsvmr.base.vectors import dot
from idsvmr.kernels import values as kernels
from idsvmr.kernels.values import LINEAR, RBF, Kernel
from idsvmr.solver.effort import Effort

FEW = 6  # with fewer rows than this on one side, preparing a matrix product costs more than it saves
LEAST_SPAN = 512  # rows worth a task
_SPAN = 2**27  # sets the size of a task to some tens of milliseconds
_BATCH = 2**21  # input values prepared at once
# ‖a‖² + ‖b‖² − 2a·b loses digits as γ‖a‖² grows. Beyond this, the values that matter are measured again.
_CANCELS = 8.0


class Points(NamedTuple):
    """The rows X[slots]."""

    X: Floats
    slots: Ints

    def part(self, which: slice | Ints) -> "Points":
        return Points(self.X, np.ascontiguousarray(self.slots[which]))  # strides would compile anew


def every_row(X: Floats) -> Points:
    return Points(X, np.arange(len(X)))


def transposed(points: Points) -> Floats:
    out = np.empty((points.X.shape[1], len(points.slots)))
    _transpose(points.X, points.slots, out)
    return out


@compiled
def _transpose(X: Floats, slots: Ints, out: Floats) -> None:
    for first in range(0, len(slots), 16):  # a few rows at a time, so that both sides stay in the cache
        some = slots[first : first + 16]
        for k in range(len(out)):
            line = out[k, first:]
            for i in range(len(some)):
                line[i] = X[np.uint64(some[i]), k]


def matrix(kernel: Kernel, a: Points, b: Points) -> Floats:
    """The matrix k(a, b)."""
    if _is_thin(a, b):
        return _directly(kernel, a, b)
    out = np.empty((len(a.slots), len(b.slots)))
    fill(kernel, a, b, out)
    return out


def fill(kernel: Kernel, a: Points, b: Points, out: Floats) -> None:
    """Write k(a, b) into the top left of `out`."""
    target = out[: len(a.slots), : len(b.slots)]
    for down, across, values in tiles(kernel, a, b):
        target[down, across] = values


def fill_symmetric(kernel: Kernel, a: Points, out: Floats, beat: Callable[[], None]) -> None:
    """Write k(a, a) into `out`, computing little more than half of it."""
    for down, across, values in tiles(kernel, a, a, upper=True):
        out[down, across], out[across, down] = values, values.T
        beat()


def expand(kernel: Kernel, centres: Points, theta: Any, points: Points, effort: Effort) -> Floats:
    """theta @ k(centres, points), where theta is a vector or a matrix, dense or sparse."""
    if _is_thin(centres, points):
        return theta @ _directly(kernel, centres, points)
    if theta.ndim == 1 and len(theta) > 500:
        order = _alternating(theta)
        centres, theta = centres.part(order), theta[order]
    if kernel.kind == LINEAR:
        return (theta @ centres.X[centres.slots]) @ points.X[points.slots].T
    out = np.zeros((*theta.shape[:-1], len(points.slots)))

    def add_span(span: slice) -> None:
        target, current = out[..., span], None
        for down, across, values in tiles(kernel, centres, points.part(span)):
            if down != current:
                current, part = down, theta[..., down]
            target[..., across] += part @ values

    length = _SPAN // (len(centres.slots) * (8 + centres.X.shape[1] // 8))
    fair_share = max(-(-len(points.slots) // effort.threads), length // 8)
    effort.share_out(add_span, len(points.slots), max(LEAST_SPAN, min(length, fair_share)))
    return out


def _alternating(theta: Floats) -> Ints:
    """An order that mixes the signs evenly. Rows sorted by class would build sums that then cancel."""
    positive = theta > 0
    ups, downs = np.cumsum(positive), np.cumsum(~positive)
    return np.argsort(np.where(positive, ups * downs[-1], downs * ups[-1]), kind="stable")


def tiles(kernel: Kernel, a: Points, b: Points, upper: bool = False) -> Iterator[tuple[slice, slice, Floats]]:
    """Yield the matrix k(a, b) in pieces, with their places. A piece is valid until the next is asked for.

    With `upper`, pieces wholly below the diagonal are left out.
    """
    if _is_thin(a, b):
        yield slice(None), slice(None), _directly(kernel, a, b)
        return
    width = a.X.shape[1]
    side = 192 if width < 48 or upper else 512  # wide rows repay larger products
    breadth = side * max(1, side // len(a.slots))
    batch = breadth * max(1, _BATCH // (breadth * width))
    origin = _typical_row(a) if kernel.kind == RBF else np.empty(0)
    buffer = np.empty(min(side, len(a.slots)) * min(breadth, len(b.slots)))
    for first in range(0, len(b.slots), batch):
        b_rows = _prepared(b.part(slice(first, first + batch)), origin, False)
        for top in range(0, len(a.slots), side):
            down = slice(top, min(top + side, len(a.slots)))
            a_rows = _prepared(a.part(down), origin, True)
            for left in range(max(top - first, 0) if upper else 0, len(b_rows), breadth):
                rows = b_rows[left : left + breadth]
                across = slice(first + left, first + left + len(rows))
                flat = buffer[: len(a_rows) * len(rows)]
                values = np.matmul(a_rows, rows.T, out=flat.reshape(len(a_rows), len(rows)))
                _from_measures(kernel, flat, a_rows, a.X, a.slots[down], b.X, b.slots[across])
                yield down, across, values


def _is_thin(a: Points, b: Points) -> bool:
    return len(a.slots) < FEW or len(b.slots) < FEW or len(a.slots) * len(b.slots) < 2000


def _directly(kernel: Kernel, a: Points, b: Points) -> Floats:
    out = np.empty((len(a.slots), len(b.slots)))
    kernels.fill_directly(kernel, a.X, a.slots, b.X, b.slots, out.ravel())
    return out


def _typical_row(points: Points) -> Floats:
    """The median of a few rows: near the middle of the data, even if some values are wild."""
    sample = np.sort(points.X[points.slots[:: 1 + len(points.slots) // 16]], axis=0)
    return (sample[len(sample) // 2] + sample[(len(sample) - 1) // 2]) / 2


def _prepared(points: Points, origin: Floats, on_left: bool) -> Floats:
    """Rows whose products are the kernel's measures: with an origin, squared distances."""
    if not len(origin):
        return points.X[points.slots]
    rows = np.empty((len(points.slots), len(origin) + 2))
    _lift(points.X, points.slots, origin, on_left, rows)
    return rows


@compiled
def _lift(X: Floats, slots: Ints, origin: Floats, on_left: bool, rows: Floats) -> None:
    """(−2a, ‖a‖², 1) · (b, 1, ‖b‖²) = ‖a − b‖²"""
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
    for i in range(len(a) if kernel.kind == RBF else 0):
        if kernel.gamma * lifted[i, -2] > _CANCELS:
            _measure_near_rows_again(kernel, A[a[i]], lifted[i, -2], B, b, values[i * len(b) :])
    kernels.apply(kernel, values)


@inner
def _measure_near_rows_again(
    kernel: Kernel, point: Floats, norm: float, B: Floats, b: Ints, distances: Floats
) -> None:
    """Farther rows have kernel values so small that the digits lost do not show."""
    near = (1.0 + math.log(kernel.gamma * norm / _CANCELS)) / kernel.gamma + 1e-13 * norm
    for j in range(len(b)):
        if distances[j] < near:
            distances[j] = kernels.measure_pair(kernel, B[b[j]], point)
