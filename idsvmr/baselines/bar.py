"""Bayesian ARTMAP for regression (Sasu and Andonie, 2013), with diagonal covariances.

A category is a Gaussian with a count n, means μ and variances v. In logarithms, which do not underflow:

    volume  L = Σ log v        score  g = log n − L / 2 − Σ (x − μ)² / 2v

A category's row holds μ, then 1 / v, then n, L and the part of g that does not depend on x.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from idsvmr.base import Floats, Values, setting
from idsvmr.baselines.artmap import NONE, SHARE, Artmap, Network, compiled, reduction
from idsvmr.estimators.base import with_parameters_described

BAR_GRID = {"s_a": [1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2], "initial_share": [0.01, 0.5], "p_min": [0.0, 0.1]}

_CAP = Values("a number from 1e-100 to 1e100", float, lambda value: 1e-100 <= value <= 1e100)
_BELOW_1 = Values("a number from 1e-100 to below 1", float, lambda value: 1e-100 <= value < 1)
_COUNT, _VOLUME, _PRIOR = -3, -2, -1  # places in a category's row


@with_parameters_described
@dataclass(eq=False, repr=False)
class BAR(Artmap):
    """Bayesian ARTMAP for regression: a mixture of Gaussians that learns one row at a time.

    The result depends on the rows' order. A column or target that the first call finds outside [0, 1] is
    scaled by the range found then. A category may learn a row only if it stays within its cap by doing so.

    Parameters
    ----------
    {parameters}

    >>> BAR().fit([[0.1], [0.9]], [0.0, 1.0]).partial_fit([[0.5]], [0.25]).predict([[0.45], [1.0]]).round(3)
    array([0.25, 1.  ])
    """

    s_a: float = setting(1e-3, "The cap on the geometric mean of an input category's variances.", _CAP)
    s_b: float = setting(1e-3, "The same for a target category.", _CAP)
    initial_share: float = setting(0.5, "A new category's variances as a share of the cap (λ).", _BELOW_1)
    p_min: float = setting(0.0, "The least chance that an input category must give the row's target.", SHARE)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        return self._learn(X, y, None, afresh=True)

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        return self._learn(X, y, None, afresh=False)

    def _learn_chunk(self, network: Network, inputs: int, targets: int, *rows: Any) -> tuple[int, int]:
        X, Y, _ = rows
        settings = float(self.s_a), float(self.s_b), float(self.initial_share), float(self.p_min)
        return _learn(network, inputs, targets, X, Y, settings)

    def _predict(self, X: Floats) -> Floats:
        return _mix(self.network_.inputs, self.network_.expected(self.network_.targets[:, 0]), X)


@reduction
def _scores(categories: Floats, x: Floats, out: Floats) -> None:
    for j in range(len(categories)):
        means, precisions, distance = categories[j], categories[j, len(x) :], 0.0
        for i in range(len(x)):
            distance += (x[i] - means[i]) ** 2 * precisions[i]
        out[j] = categories[j, _PRIOR] - distance / 2


@reduction
def _volume_after(category: Floats, x: Floats) -> float:
    """L once the category has learned x. One logarithm of a product does, unless the product overflows."""
    n, precisions = category[_COUNT], category[len(x) :]
    pull, shrunk, product = n / (n + 1) ** 2, category[_VOLUME] + len(x) * math.log(n / (n + 1)), 1.0
    for i in range(len(x)):
        product *= 1 + pull * (x[i] - category[i]) ** 2 * precisions[i]
    if product < 1e300:
        return shrunk + math.log(product)
    for i in range(len(x)):
        shrunk += math.log1p(pull * (x[i] - category[i]) ** 2 * precisions[i])
    return shrunk


@compiled
def _winner(categories: Floats, x: Floats, scores: Floats, cap: float) -> int:
    winner, best = NONE, -np.inf
    for j in range(len(categories)):
        if scores[j] > best and _volume_after(categories[j], x) <= cap:
            winner, best = j, scores[j]
    return winner


@compiled
def _absorb(category: Floats, x: Floats, first_variance: float) -> None:
    n, precisions, volume = category[_COUNT], category[len(x) :], 0.0
    for i in range(len(x)):
        category[i] += (x[i] - category[i]) / (n + 1)
        variance = (n / precisions[i] + (x[i] - category[i]) ** 2) / (n + 1) if n else first_variance
        precisions[i] = 1 / variance
        volume += math.log(variance)
    category[_COUNT], category[_VOLUME], category[_PRIOR] = n + 1, volume, math.log(n + 1) - volume / 2


@compiled
def _learn(net: Network, inputs: int, targets: int, X: Floats, Y: Floats, settings: tuple) -> tuple[int, int]:
    s_a, s_b, initial_share, p_min = settings
    scores = np.empty(max(net.links.shape))
    for row in range(len(X)):
        x, y, known = X[row], Y[row], net.inputs[:inputs]
        _scores(net.targets[:targets], y, scores)
        k = _winner(net.targets[:targets], y, scores, math.log(s_b))
        _scores(known, x, scores)
        j = _winner(known, x, scores, len(x) * math.log(s_a))
        while k != NONE and j != NONE and net.links[j, k] < p_min * known[j, _COUNT]:
            j = _winner(known, x, scores, _volume_after(known[j], x) - 1)
        j, k = (inputs if j == NONE else j), (targets if k == NONE else k)
        inputs, targets = max(inputs, j + 1), max(targets, k + 1)
        _absorb(net.inputs[j], x, initial_share * s_a)
        _absorb(net.targets[k], y, initial_share * s_b)
        net.links[j, k] += 1
    return inputs, targets


@compiled
def _mix(categories: Floats, expected: Floats, X: Floats) -> Floats:
    predictions, scores = np.empty(len(X)), np.empty(len(categories))
    for row in range(len(X)):
        _scores(categories, X[row], scores)
        best, total, weighted = scores.max(), 0.0, 0.0
        for j in range(len(scores)):
            posterior = math.exp(scores[j] - best)
            total += posterior
            weighted += posterior * expected[j]
        predictions[row] = weighted / total
    return predictions
