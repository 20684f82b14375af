"""Whether a table model equals a fresh fit."""

from typing import NamedTuple

import numpy as np

from idsvmr.base import Progress
from idsvmr.model import Learner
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
