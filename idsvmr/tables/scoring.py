"""How good a table model is, and whether it equals a fresh fit."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from idsvmr.base import Floats, Progress, label_text
from idsvmr.model import Learner, State
from idsvmr.selection.metrics import RMSE
from idsvmr.tables.schema import Schema
from idsvmr.tables.state import TableState

_AGREEMENT = 1e-6  # of the targets' range, which for classes runs from -1 to +1
_MOST_PROBES = 5000  # held rows at which two models are compared


class Comparison(NamedTuple):
    difference: float  #: the largest, in predictions or decision values
    allowed_difference: float
    kkt_violation: float
    allowed_violation: float

    @property
    def exact(self) -> bool:
        return self.difference <= self.allowed_difference and self.kkt_violation <= self.allowed_violation


def _regression_scores(state: State, actual: Floats, predicted: Floats, weights: Floats) -> dict[str, Any]:
    def rmse(guess: Any) -> float:
        return float(RMSE.of_mean(np.average(RMSE.losses(actual, guess), weights=weights)))

    error, spread = rmse(predicted), rmse(np.average(actual, weights=weights))
    return {
        "rmse": error,
        "mae": np.average(np.abs(predicted - actual), weights=weights),
        "r2": 1 - (error / spread) ** 2 if spread and np.ptp(actual) else None,
        "baseline_rmse": rmse(np.average(state.y, weights=state.weights)),
    }


def _class_scores(state: State, actual: Any, predicted: Any, weights: Floats) -> dict[str, Any]:
    commonest = pd.Series(state.weights).groupby(state.y).sum().idxmax()
    counts = pd.Series(weights).groupby([actual, predicted]).sum().unstack(fill_value=0)
    labels = counts.index.union(counts.columns)
    counts = counts.reindex(index=labels, columns=labels, fill_value=0)
    return {
        "accuracy": np.average(actual == predicted, weights=weights),
        "baseline_accuracy": np.average(actual == commonest, weights=weights),
        "confusion": counts.rename(index=label_text, columns=label_text).to_dict("index"),
    }


#: Each task's weighted scores. The baseline always predicts the held rows' mean, or their commonest class.
SCORES = {"regression": _regression_scores, "classification": _class_scores}


def compare_with_refit(fitted: TableState, progress: Progress) -> Comparison:
    """Solve the rows again from nothing, and compare the two models at held rows and between them."""
    start = TableState.empty(fitted.settings, Schema.of(fitted.rows))
    learner = Learner.of(start.state)
    with learner.progress(progress):
        fresh = start.updated(learner, add=fitted.rows).state
    state, difference, spread = fitted.state, 0.0, 0.0
    if state.solutions:
        X = state.X[state.weights > 0]
        X = X[np.random.default_rng(0).permutation(len(X))[:_MOST_PROBES]]
        probes = np.concatenate([X, (X[1:] + X[:-1]) / 2])
        difference = float(
            np.abs(state.decisions(probes, progress) - fresh.decisions(probes, progress)).max()
        )
        spread = 2.0 if state.formulation.predicts_by_sign else float(np.ptp(state.y[state.weights > 0]))
    allowed = max(_AGREEMENT * spread, fresh.tolerance)
    return Comparison(difference, allowed, state.kkt_violation(progress), fresh.tolerance)
