"""A frame's decision functions on a grid, cheaply enough to animate."""

from functools import lru_cache

import numpy as np
from numpy.polynomial import chebyshev

from idsvmr.base.arrays import Floats
from idsvmr.kernels import tiles
from idsvmr.kernels.values import RBF, Kernel
from idsvmr.model.formulations import Pair
from idsvmr.replay.frames import Frame, mix, split_change
from idsvmr.solver.effort import Effort

Values = dict[Pair, Floats]


class Field:
    """Evaluates frames on the grid with these coordinates along each of one or two inputs.

    Only the ends of a segment are evaluated, and only for the rows whose θ has changed since the last.
    """

    def __init__(self, *axes: Floats) -> None:
        self.axes = axes
        self._last: tuple[Frame, Values] | None = None
        self._at_end = lru_cache(maxsize=3)(self._evaluate)

    def values(self, frame: Frame) -> Values:
        """g for each machine, with the last input down the first dimension, as in an image."""
        if frame.between is None:
            return self._at_end(frame)
        start, end, share = frame.between
        first, last = self._at_end(start), self._at_end(end)
        return {pair: mix(first[pair], last[pair], share) for pair in first}

    def _evaluate(self, frame: Frame) -> Values:
        values = {pair: self._machine(frame, pair) for pair in frame.machines}
        self._last = frame, values
        return values

    def _machine(self, frame: Frame, pair: Pair) -> Floats:
        machine = frame.machines[pair]
        theta = machine.theta
        base: Floats | float = machine.intercept
        if self._last and self._last[0].X is frame.X and self._last[0].kernel == frame.kernel:
            known = self._last[0].machines.get(pair)
            if known is machine:
                return self._last[1][pair]
            if known is not None and np.array_equal(known.rows, machine.rows):
                ratio, theta = split_change(theta, frame.C, known.theta, self._last[0].C)
                base += ratio * (self._last[1][pair] - known.intercept)
        counted = theta.nonzero()[0]
        return base + _expansion(frame.kernel, frame.X[machine.rows[counted]], theta[counted], self.axes)


def _expansion(kernel: Kernel, centres: Floats, theta: Floats, axes: tuple[Floats, ...]) -> Floats:
    """Σ θ k(centre, x) on the grid. Each kernel separates along the axes, so no kernel matrix is needed."""
    if kernel.kind == RBF:
        factors = [np.exp(-kernel.gamma * (axis - centres[:, [k]]) ** 2) for k, axis in enumerate(axes)]
        return theta @ factors[0] if len(axes) == 1 else (factors[1].T * theta) @ factors[0]
    # The others are polynomials, which degree + 1 values along each axis determine.
    nodes = chebyshev.chebpts1(kernel.degree + 1)
    coarse = np.meshgrid(*(mix(axis[0], axis[-1], (nodes + 1) / 2) for axis in axes))
    points = np.column_stack([each.ravel() for each in coarse])
    values = tiles.expand(kernel, tiles.every_row(centres), theta, tiles.every_row(points), Effort())
    inverse = np.linalg.inv(chebyshev.chebvander(nodes, kernel.degree))
    spread = [chebyshev.chebvander(np.linspace(-1, 1, len(axis)), kernel.degree) @ inverse for axis in axes]
    values = values.reshape(coarse[0].shape) @ spread[0].T
    return values if len(axes) == 1 else spread[1] @ values
