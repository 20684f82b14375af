"""Fuzzy ARTMAP with relevances (Andonie and Sasu, 2006), as a regressor.

A vector v is coded as I = (v, 1 − v), and a category is a box w of the same length. With |·| for a sum:

    choice  T = |min(I, w)| / (α + |w|)        match  M = |min(I, w)| / len(v)

A category's row holds w, then |w|, the count of its rows and, for a target category, their mean.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from idsvmr.base import Floats, Values, setting
from idsvmr.baselines.artmap import NONE, SHARE, Artmap, Network, compiled, reduction
from idsvmr.estimators.base import with_parameters_described

FAMR_GRID = {"rho_a": [0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95], "rho_b": [0.7, 0.9], "rho_ab": [0.0, 1.0]}

_RATE = Values("a number above 0 and at most 1", float, lambda value: 0 < value <= 1)
_ALPHA = 1e-4  # α in the choice function
_TRACKING_STEP = 1e-4  # how far match tracking raises the vigilance past a rejected category
_SIZE, _COUNT, _MEAN = -3, -2, -1  # places in a category's row


@with_parameters_described
@dataclass(eq=False, repr=False)
class FAMR(Artmap):
    """Fuzzy ARTMAP with relevances: a piecewise constant regressor that learns one row at a time.

    The result depends on the rows' order. A column or target that the first call finds outside [0, 1] is
    scaled by the range found then, and later inputs are clipped to it. A sample weight is a row's relevance.

    Parameters
    ----------
    {parameters}

    >>> FAMR().fit([[0.1], [0.9]], [0.0, 1.0]).partial_fit([[0.5]], [0.25]).predict([[0.45], [1.0]])
    array([0.25, 1.  ])
    """

    rho_a: float = setting(0.8, "Vigilance for inputs. A higher one makes smaller categories.", SHARE)
    rho_b: float = setting(0.9, "Vigilance for targets.", SHARE)
    rho_ab: float = setting(0.0, "How much an input category must already favour the row's target.", SHARE)
    beta: float = setting(1.0, "The learning rate.", _RATE)

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        return self._learn(X, y, sample_weight, afresh=True)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        return self._learn(X, y, sample_weight, afresh=False)

    def _learn_chunk(self, network: Network, inputs: int, targets: int, *rows: Any) -> tuple[int, int]:
        X, Y, weights = rows
        settings = float(self.rho_a), float(self.rho_b), float(self.rho_ab), float(self.beta)
        return _learn(network, inputs, targets, (_coded(X), _coded(Y), Y, weights), settings)

    def _predict(self, X: Floats) -> Floats:
        expected = self.network_.expected(self.network_.targets[:, _MEAN])
        return expected[_choose(self.network_.inputs, _coded(X))]


def _coded(values: Floats) -> Floats:
    clipped = values.clip(0.0, 1.0)
    return np.hstack([clipped, 1.0 - clipped])


@reduction
def _overlaps(categories: Floats, code: Floats, out: Floats) -> None:
    for j in range(len(categories)):
        box, total = categories[j], 0.0
        for i in range(len(code)):
            total += min(code[i], box[i])
        out[j] = total


@compiled
def _winner(categories: Floats, overlaps: Floats, least_overlap: float) -> int:
    winner, best = NONE, -1.0
    for j in range(len(categories)):
        choice = overlaps[j] / (_ALPHA + categories[j, _SIZE])
        # A row must match its own duplicate at a vigilance of 1, however the sum was rounded.
        if overlaps[j] >= least_overlap * (1 - 1e-12) and choice > best:
            winner, best = j, choice
    return winner


@compiled
def _absorb(category: Floats, code: Floats, beta: float) -> None:
    size = 0.0
    for i in range(len(code)):
        shrunk = beta * min(code[i], category[i]) + (1 - beta) * category[i]
        category[i] = shrunk if category[_COUNT] else code[i]
        size += category[i]
    category[_SIZE] = size
    category[_COUNT] += 1


@compiled
def _learn(net: Network, inputs: int, targets: int, rows: tuple, settings: tuple) -> tuple[int, int]:
    (x_codes, y_codes, Y, weights), (rho_a, rho_b, rho_ab, beta) = rows, settings
    dimensions = x_codes.shape[1] // 2
    overlaps = np.empty(max(net.links.shape))
    for row in range(len(Y)):
        _overlaps(net.targets[:targets], y_codes[row], overlaps)
        k = _winner(net.targets[:targets], overlaps, rho_b)
        k = targets if k == NONE else k
        _overlaps(net.inputs[:inputs], x_codes[row], overlaps)
        rho, outcomes = rho_a, max(targets, k + 1)
        j = _winner(net.inputs[:inputs], overlaps, rho * dimensions)
        while j != NONE and outcomes * net.links[j, k] < rho_ab * net.links[j, :outcomes].sum():
            rho = overlaps[j] / dimensions + _TRACKING_STEP
            j = _winner(net.inputs[:inputs], overlaps, rho * dimensions)
        if rho > 1:  # the row contradicts a category that matches it fully, and is dropped
            continue
        j = inputs if j == NONE else j
        inputs, targets = max(inputs, j + 1), outcomes
        _absorb(net.inputs[j], x_codes[row], beta)
        _absorb(net.targets[k], y_codes[row], beta)
        net.targets[k, _MEAN] += (Y[row, 0] - net.targets[k, _MEAN]) / net.targets[k, _COUNT]
        net.links[j, k] += weights[row]
    return inputs, targets


@compiled
def _choose(categories: Floats, codes: Floats) -> np.ndarray:
    winners, overlaps = np.empty(len(codes), np.int64), np.empty(len(categories))
    for row in range(len(codes)):
        _overlaps(categories, codes[row], overlaps)
        winners[row] = _winner(categories, overlaps, 0.0)
    return winners
