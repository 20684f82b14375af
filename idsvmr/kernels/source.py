"""The one interface through which kernel values are asked for, however the rows are stored."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np

from idsvmr.base import Floats, Ints, WorkContext
from idsvmr.kernels.definitions import Kernel

Tile = tuple[slice, slice, Floats]  # rows and columns of a kernel matrix, and the values there

LEAST_SPAN = 512  # rows that are worth a thread's task
_TILE_SIDE = 512
_WORK_PER_TASK = 2**27  # operations, which take some tens of milliseconds
_LONG_SUM = 500  # terms, beyond which the order of a sum shows in its rounding


class KernelSource(ABC):
    """The rows X[slots], and the kernel's values between them and the rows of another source.

    A subclass need only give `block` and `diagonal`. It may override the rest for speed.
    """

    __slots__ = ("X", "kernel", "slots")

    def __init__(self, kernel: Kernel, X: Any, slots: Ints | None = None) -> None:
        self.kernel, self.X, self.slots = kernel, X, np.arange(X.shape[0]) if slots is None else slots

    @abstractmethod
    def block(self, other: Self) -> Floats:
        """The matrix k(self, other), computed in one piece."""

    @abstractmethod
    def diagonal(self) -> Floats:
        """k(x, x) for each row."""

    def at(self, slots: Ints) -> Self:
        """Any rows of the same X."""
        return type(self)(self.kernel, self.X, slots)

    def part(self, which: slice | Ints) -> Self:
        """Some of these rows. Their slots are contiguous, or numba would compile again for the strides."""
        return type(self)(self.kernel, self.X, np.ascontiguousarray(self.slots[which]))

    def over(self, X: Any) -> Self:
        """Every row of another X, with the same kernel."""
        return type(self)(self.kernel, X)

    def is_small_with(self, other: Self) -> bool:
        """Whether k(self, other) is best computed as one `block`."""
        return len(self.slots) * len(other.slots) == 0

    def tiles(self, other: Self, upper: bool = False) -> Iterator[Tile]:
        """The matrix k(self, other) in pieces, each valid until the next is asked for.

        With `upper`, pieces wholly below the diagonal may be left out.
        """
        for top in range(0, len(self.slots), _TILE_SIDE):
            for left in range(top if upper else 0, len(other.slots), _TILE_SIDE):
                down, across = slice(top, top + _TILE_SIDE), slice(left, left + _TILE_SIDE)
                yield down, across, self.part(down).block(other.part(across))

    def matrix(self, other: Self) -> Floats:
        if self.is_small_with(other):
            return self.block(other)
        out = np.empty((len(self.slots), len(other.slots)))
        self.fill(other, out)
        return out

    def fill(self, other: Self, out: Floats) -> None:
        """Write k(self, other) into the top left of `out`."""
        target = out[: len(self.slots), : len(other.slots)]
        for down, across, values in self.tiles(other):
            target[down, across] = values

    def fill_symmetric(self, out: Floats, allow_cancel: Callable[[], None]) -> None:
        """Write k(self, self) into `out`, computing little more than half of it."""
        for down, across, values in self.tiles(self, upper=True):
            out[down, across], out[across, down] = values, values.T
            allow_cancel()

    def expand(self, theta: Floats, points: Self, context: WorkContext) -> Floats:
        """theta @ k(self, points), for a vector or a matrix θ. Rows whose θ is 0 cost nothing."""
        support = np.nonzero(theta != 0 if theta.ndim == 1 else theta.any(axis=0))[0]
        centres, theta = self.part(support), theta[..., support]
        if theta.ndim == 1 and len(theta) > _LONG_SUM and not centres.is_small_with(points):
            order = _alternating(theta)
            centres, theta = centres.part(order), theta[order]
        return centres.product(theta, points, context)

    def product(self, factors: Any, points: Self, context: WorkContext) -> Floats:
        """factors @ k(self, points), without holding that matrix. `factors` may be sparse."""
        if self.is_small_with(points):
            return factors @ self.block(points)
        out = np.zeros((*factors.shape[:-1], len(points.slots)))

        def add_span(span: slice) -> None:
            target, current = out[..., span], None
            for down, across, values in self.tiles(points.part(span)):
                if down != current:
                    current, part = down, factors[..., down]
                target[..., across] += part @ values

        work_per_value = 8 + self.X.shape[1] // 8  # the formula, and the measure at eight inputs at a time
        length = _WORK_PER_TASK // (len(self.slots) * work_per_value)
        fair_share = max(-(-len(points.slots) // context.threads), length // 8)
        context.run_in_spans(add_span, len(points.slots), max(LEAST_SPAN, min(length, fair_share)))
        return out


def _alternating(theta: Floats) -> Ints:
    """An order that mixes the signs evenly. Rows sorted by class would build sums that then cancel."""
    positive = theta > 0
    ups, downs = np.cumsum(positive), np.cumsum(~positive)
    return np.argsort(np.where(positive, ups * downs[-1], downs * ups[-1]), kind="stable")
