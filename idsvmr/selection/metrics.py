"""Scores, for all the models of a walk at once.

One call to a scikit-learn scorer takes longer than walking past ten values of C, so the commonest are here.
A `Metric` takes the targets, the predictions as models × rows, and the rows' weights, and gives each model's
score. `roc_auc` takes decision values in place of predictions.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats

Targets = NDArray[Any]  # numbers or labels
Metric = Callable[[Targets, Targets, Floats], Floats]


# A class is rare if the commonest has so many times its weight, and ignored if so few of its rows are found.
_RARE, _IGNORED, _ROWS_TO_TELL = 8, 1 / 3, 10


def naive_guess(y: Targets, weights: Floats, has_labels: bool) -> Any:
    """The mean, or the commonest class."""
    if not has_labels:
        return np.average(y, weights=weights)
    labels, codes = np.unique(y, return_inverse=True)
    return labels[np.bincount(codes, weights).argmax()]


def ignored_classes(y: Targets, predicted: Targets, weights: Floats | None = None) -> list[Any]:
    """The rare classes that a model seldom finds, which costs its accuracy next to nothing."""
    labels, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    totals, found = np.bincount(codes, weights), np.bincount(codes, predicted == y)
    return labels[
        (_RARE * totals <= totals.max()) & (found < _IGNORED * sizes) & (sizes >= _ROWS_TO_TELL)
    ].tolist()


def _squared_errors(y: Targets, predicted: Any) -> Floats:
    return (predicted - y) ** 2


def _mean(of_row: Callable[..., Any], y: Targets, predicted: Targets, weights: Floats) -> Floats:
    return np.average(of_row(y, predicted), axis=-1, weights=weights)


def _r2(y: Targets, predicted: Targets, weights: Floats) -> Floats:
    if len(y) < 2:
        return np.full(len(predicted), np.nan)
    errors = _mean(_squared_errors, y, predicted, weights)
    variance = _mean(_squared_errors, y, np.average(y, weights=weights), weights)
    return 1 - errors / variance if variance else (errors == 0).astype(np.float64)


def _by_class(y: Targets, predicted: Targets, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Models × labels: the weight of the rows that have the label, that are given it, and both."""
    labels = np.union1d(y, predicted)[:, None]
    has, given = y == labels, predicted[:, None] == labels
    return has @ weights, given @ weights, (has & given) @ weights


def _balanced_accuracy(y: Targets, predicted: Targets, weights: Floats) -> Floats:
    actual, _, hits = _by_class(y, predicted, weights)
    return (hits[:, actual > 0] / actual[actual > 0]).mean(axis=1)


def _f1(y: Targets, predicted: Targets, weights: Floats, *, macro: bool) -> Floats:
    actual, given, hits = _by_class(y, predicted, weights)
    scores = 2 * hits / np.where(hits > 0, actual + given, 1)
    if not macro:
        return scores @ actual / actual.sum()
    return scores.sum(axis=1) / [len(np.union1d(y, each)) for each in predicted]


def roc_auc(y: Targets, decisions: Floats, weights: Floats) -> Floats:
    """The chance that a row of the later class outranks one of the earlier, with a tie counting half."""
    labels = np.unique(y)
    if len(labels) != 2:
        return np.full(len(decisions), np.nan)
    later, areas = y == labels[1], []
    for values in decisions:
        order = values[~later].argsort()
        ranked, below = values[~later][order], np.append(0, weights[~later][order].cumsum())
        outranked = sum(below[ranked.searchsorted(values[later], side)] for side in ("left", "right")) / 2
        areas.append(outranked @ weights[later] / (below[-1] * weights[later].sum()))
    return np.array(areas)


_REGRESSION: dict[str | None, Metric] = {
    None: _r2,
    "r2": _r2,
    "neg_mean_squared_error": lambda *given: -_mean(_squared_errors, *given),
    "neg_root_mean_squared_error": lambda *given: -np.sqrt(_mean(_squared_errors, *given)),
    "neg_mean_absolute_error": lambda *given: -_mean(lambda y, predicted: abs(predicted - y), *given),
}
_CLASSIFICATION: dict[str | None, Metric] = {
    None: partial(_mean, np.equal),
    "accuracy": partial(_mean, np.equal),
    "balanced_accuracy": _balanced_accuracy,
    "f1_macro": partial(_f1, macro=True),
    "f1_weighted": partial(_f1, macro=False),
}
METRICS: dict[str | None, Metric] = _REGRESSION | _CLASSIFICATION | {"roc_auc": roc_auc}


def metrics_for(scorings: Mapping[str, Any], classifies: bool, y: Any) -> dict[str, Metric] | None:
    """The metric for each of these values of scikit-learn's `scoring`, or None if any lacks one."""
    known = _CLASSIFICATION if classifies else _REGRESSION
    if classifies and len(np.unique(y)) == 2:
        known = known | {"roc_auc": roc_auc}
    if all(isinstance(scoring, str | None) and scoring in known for scoring in scorings.values()):
        return {name: known[scoring] for name, scoring in scorings.items()}
    return None
