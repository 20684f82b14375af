"""The commonest of scikit-learn's scores, for many models at once.

One call to a scikit-learn scorer takes longer than ten stops of a walk. Each function here takes the
targets, the predictions as models × rows, and the rows' weights or None. `roc_auc` takes decision values.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from idsvmr.base.arrays import Floats

Metric = Callable[[NDArray[Any], NDArray[Any], Floats | None], Floats]


def squared_error(y: NDArray[Any], predicted: NDArray[Any], weights: Floats | None) -> Floats:
    return np.average((predicted - y) ** 2, axis=-1, weights=weights)


def accuracy(y: NDArray[Any], predicted: NDArray[Any], weights: Floats | None) -> Floats:
    return np.average(predicted == y, axis=-1, weights=weights)


def _r2(y: NDArray[Any], predicted: NDArray[Any], weights: Floats | None) -> Floats:
    if len(y) < 2:
        return np.full(len(predicted), np.nan)
    errors = squared_error(y, predicted, weights)
    variance = squared_error(y, np.average(y, weights=weights), weights)
    return 1 - errors / variance if variance else (errors == 0).astype(np.float64)


def _by_class(
    y: NDArray[Any], predicted: NDArray[Any], weights: Floats | None
) -> tuple[Floats, Floats, Floats]:
    """Models × labels: the weight of the rows that have the label, that are given it, and both."""
    labels, weights = np.union1d(y, predicted)[:, None], np.ones(len(y)) if weights is None else weights
    has, given = y == labels, predicted[:, None] == labels
    return has @ weights, given @ weights, (has & given) @ weights


def _balanced_accuracy(y: NDArray[Any], predicted: NDArray[Any], weights: Floats | None) -> Floats:
    actual, _, hits = _by_class(y, predicted, weights)
    return (hits[:, actual > 0] / actual[actual > 0]).mean(axis=1)


def _f1(y: NDArray[Any], predicted: NDArray[Any], weights: Floats | None, *, macro: bool) -> Floats:
    actual, given, hits = _by_class(y, predicted, weights)
    scores = 2 * hits / np.where(hits > 0, actual + given, 1)
    if not macro:
        return scores @ actual / actual.sum()
    return scores.sum(axis=1) / [len(np.union1d(y, each)) for each in predicted]


def roc_auc(y: NDArray[Any], decisions: Floats, weights: Floats | None) -> Floats:
    """The chance that a row of the later class outranks one of the earlier, with a tie counting half."""
    labels, weights = np.unique(y), np.ones(len(y)) if weights is None else weights
    if len(labels) != 2:
        return np.full(len(decisions), np.nan)
    later, areas = y == labels[1], []
    for values in decisions:
        order = values[~later].argsort()
        ranked, below = values[~later][order], np.append(0, weights[~later][order].cumsum())
        outranked = sum(below[ranked.searchsorted(values[later], side)] for side in ("left", "right")) / 2
        areas.append(outranked @ weights[later] / (below[-1] * weights[later].sum()))
    return np.array(areas)


REGRESSION: dict[str | None, Metric] = {
    None: _r2,
    "r2": _r2,
    "neg_mean_squared_error": lambda *given: -squared_error(*given),
    "neg_root_mean_squared_error": lambda *given: -np.sqrt(squared_error(*given)),
    "neg_mean_absolute_error": lambda y, predicted, weights: -np.average(abs(predicted - y), -1, weights),
}
CLASSIFICATION: dict[str | None, Metric] = {
    None: accuracy,
    "accuracy": accuracy,
    "balanced_accuracy": _balanced_accuracy,
    "f1_macro": partial(_f1, macro=True),
    "f1_weighted": partial(_f1, macro=False),
}


def quick_forms(scorings: Mapping[str, Any], classifies: bool, y: Any) -> dict[str, Metric] | None:
    """A function for each of these values of `scoring`, or None if any of them lacks one."""
    known = CLASSIFICATION if classifies else REGRESSION
    if classifies and len(np.unique(y)) == 2:
        known = known | {"roc_auc": roc_auc}
    if all(isinstance(scoring, str | None) and scoring in known for scoring in scorings.values()):
        return {name: known[scoring] for name, scoring in scorings.items()}
    return None
