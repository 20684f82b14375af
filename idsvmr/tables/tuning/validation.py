"""A table's folds. All that is learned from rows, scaling and column weights too, is learned within each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from idsvmr.base import Floats
from idsvmr.model import Batch, unsolved
from idsvmr.selection.engine import (
    FoldTask,
    Split,
    forward_splits,
    stratified_splits,
)
from idsvmr.selection.metrics import METRICS, Metric, naive_guess
from idsvmr.tables.copies import originals
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import TableRows
from idsvmr.tables.scores import Score
from idsvmr.tables.settings import TableSettings
from idsvmr.tables.timing import time_column
from idsvmr.tables.tuning.relevance import weights_by_round

Poll = Callable[[], None] | None  # is called often, and may raise to cancel


def splits(
    rows: TableRows, settings: TableSettings, count: int | None = None
) -> tuple[list[Split], str | None]:
    """The folds, and the column of times along which they go forward, if they do. Copies share a fold."""
    count = count or (10 if len(rows) <= 300 else 5 if len(rows) <= 600 else 4)
    if (timed := time_column(rows, settings.time)) and len(found := forward_splits(timed[1], count)) > 1:
        return found, timed[0]
    return stratified_splits(rows.y, count, originals(rows, Encoder.fit(rows, settings).needed)), None


@dataclass(frozen=True)
class Fold:
    encoder: Encoder
    training: Batch
    test: Batch
    weights: list[Floats]  #: of the inputs, after 0, 1, 2... rounds
    guess: Any  #: the training rows' mean, or their commonest class

    @classmethod
    @threadpool_limits.wrap(1)
    def of(
        cls, training: TableRows, test: TableRows, settings: TableSettings, rounds: int, poll: Poll = None
    ) -> "Fold":
        encoder = Encoder.fit(training, settings)
        batch = encoder.batch(training)
        scored = Batch(encoder.inputs(encoder.cleaned(test)), test.y, test.weights)
        solver = encoder.solver_settings(replace(settings, window=None, n_jobs=1))
        weights = list(islice(weights_by_round(encoder, batch, solver, poll), rounds + 1))
        guess = naive_guess(training.y, score_weights(training, settings), training.classifies)
        return cls(encoder, batch, scored, weights, guess)

    def task(self, settings: TableSettings, rounds: int, Cs: list[float]) -> tuple[FoldTask, Batch]:
        training, test = (
            rows._replace(X=rows.X * self.weights[rounds]) for rows in (self.training, self.test)
        )
        solver = self.encoder.solver_settings(replace(settings, window=None, n_jobs=1))
        return FoldTask(training, solver, [C * self.encoder.target_span for C in Cs]), test


def tested(folds: list[Fold]) -> tuple[Any, Floats]:
    """The targets and the weights of all folds' test rows in turn."""
    return np.hstack([fold.test.y for fold in folds]), np.hstack([fold.test.row_weights for fold in folds])


def metric_of(score: Score) -> Metric:
    metric, limits = METRICS[score.scoring], score.limits
    if limits is None:
        return metric
    return lambda y, predicted, weights: metric(y.clip(*limits), predicted.clip(*limits), weights)


def baseline(folds: list[Fold], score: Score) -> float:
    """The error of each fold's naive guess."""
    if score.name == "auc":
        return 0.5
    guesses = [np.full(len(fold.test.y), fold.guess) for fold in folds]
    y, weights = tested(folds)
    return float(not score.is_error) - float(metric_of(score)(y, np.hstack(guesses)[None], weights)[0])


def score_weights(rows: TableRows, settings: TableSettings) -> Any:
    """An error counts for as much in the score as in training, if the user has weighed its class."""
    if not isinstance(settings.class_weight, dict):
        return rows.weights
    added = Batch(np.zeros((len(rows), 1)), rows.y, rows.weights)
    return unsolved(Encoder.fit(rows, settings).solver_settings(settings), added).formulation.weights
