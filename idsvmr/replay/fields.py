"""A frame's decision functions on a grid, cheaply enough to animate."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.polynomial import chebyshev

from idsvmr.base import Floats, WorkContext
from idsvmr.base.vectors import between
from idsvmr.kernels.definitions import Kernel
from idsvmr.kernels.dense import DenseSource
from idsvmr.model import Pair
from idsvmr.replay.frames import SceneFrame, split_change

GridValues = dict[Pair, Floats]  # g on the grid, for each machine


class Field:
    """Evaluates frames on the grid with these coordinates along each of one or two inputs.

    Only the ends of a segment are evaluated, and only for the rows whose θ has changed since the last.
    """

    def __init__(self, *axes: Floats) -> None:
        self.axes = axes
        self._last: tuple[SceneFrame | None, GridValues] = None, {}
        self._at_end = lru_cache(maxsize=3)(self._evaluate)

    def values(self, frame: SceneFrame) -> GridValues:
        """g for each machine, with the last input down the first dimension, as in an image."""
        if frame.segment is None:
            return self._at_end(frame)
        start, end, share = frame.segment
        first, last = self._at_end(start), self._at_end(end)
        return {pair: between(first[pair], last[pair], share) for pair in first}

    def _evaluate(self, frame: SceneFrame) -> GridValues:
        values = {pair: self._machine(frame, pair) for pair in frame.machines}
        self._last = frame, values
        return values

    def _machine(self, frame: SceneFrame, pair: Pair) -> Floats:
        """g on the grid. If the last frame had the same rows and kernel, only the change is evaluated."""
        machine, (last, values) = frame.machines[pair], self._last
        theta, base = machine.theta, np.array(machine.intercept)
        if last and last.X is frame.X and last.kernel == frame.kernel and (known := last.machines.get(pair)):
            if known is machine:
                return values[pair]
            if np.array_equal(known.rows, machine.rows):
                ratio, theta = split_change(theta, frame.C, known.theta, last.C)
                base = base + ratio * (values[pair] - known.intercept)
        counted = theta.nonzero()[0]
        return base + _expansion(frame.kernel, frame.X[machine.rows[counted]], theta[counted], self.axes)


def _expansion(kernel: Kernel, centres: Floats, theta: Floats, axes: tuple[Floats, ...]) -> Floats:
    """Σ θ k(centre, x) on the grid, by a shortcut if the kernel's definition allows one."""
    if kernel.definition.separable:
        factors = [
            DenseSource(kernel, centres[:, [k]].copy()).block(DenseSource(kernel, axis[:, None].copy()))
            for k, axis in enumerate(axes)
        ]
        return theta @ factors[0] if len(axes) == 1 else (factors[1].T * theta) @ factors[0]
    if not kernel.definition.polynomial:
        return _at_every_point(kernel, centres, theta, axes)
    nodes = chebyshev.chebpts1(kernel.degree + 1)  # as many values along each axis determine a polynomial
    node_axes = [np.interp(nodes, (-1, 1), axis[[0, -1]]) for axis in axes]
    values = _at_every_point(kernel, centres, theta, node_axes)
    inverse = np.linalg.inv(chebyshev.chebvander(nodes, kernel.degree))
    spread = [chebyshev.chebvander(np.linspace(-1, 1, len(axis)), kernel.degree) @ inverse for axis in axes]
    return values @ spread[0].T if len(axes) == 1 else spread[1] @ values @ spread[0].T


def _at_every_point(kernel: Kernel, centres: Floats, theta: Floats, axes: Sequence[Floats]) -> Floats:
    mesh, source = np.meshgrid(*axes), DenseSource(kernel, centres)
    points = source.over(np.column_stack([each.ravel() for each in mesh]))
    return source.expand(theta, points, WorkContext()).reshape(mesh[0].shape)
