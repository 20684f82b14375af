"""A table's folds, each with an encoder fitted on its training rows alone."""

from dataclasses import replace
from typing import Any

import numpy as np

from idsvmr.base import Floats
from idsvmr.model import Batch, unsolved
from idsvmr.selection.engine import FoldTask, Split, error_curve, stratified_splits
from idsvmr.selection.metrics import ERROR_RATE, RMSE
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import TableRows
from idsvmr.tables.settings import TableSettings

_MEASURES = {"regression": RMSE, "classification": ERROR_RATE}
_FEW_ROWS = 500  # up to which there are ten folds, and beyond which five


def splits(rows: TableRows, folds: int | None = None) -> list[Split]:
    return stratified_splits(rows.y, min(folds or (10 if len(rows) <= _FEW_ROWS else 5), len(rows)))


class TableFolds:
    """Every row must have a target and a weight."""

    def __init__(self, rows: TableRows, settings: TableSettings, count: int | None) -> None:
        self.measure, self.folds = _MEASURES[rows.task], []
        self.settings = replace(settings, window=None, n_jobs=1)
        weights = _training_weights(rows, self.settings)
        for train, test in splits(rows, count):
            encoder = Encoder.fit(training := rows.take(train), settings)
            tested = Batch(encoder.inputs(rows.take(test)), rows.y[test], weights[test])
            self.folds.append((encoder, encoder.batch(training), tested))
        self.baseline = float(self.measure.baseline(rows.y, weights / weights.sum()))

    def curve(self, changes: dict[str, Any], Cs: list[float], **options: Any) -> Floats:
        """The error along C, with these settings changed. `options` are for `error_curve`."""
        settings = replace(self.settings, **changes)
        folds = [
            (FoldTask(rows, encoder.solver_settings(settings), [C * encoder.target_span for C in Cs]), test)
            for encoder, rows, test in self.folds
        ]
        return error_curve(folds, self.measure, **options)


def _training_weights(rows: TableRows, settings: TableSettings) -> Floats:
    """An error counts for as much in the score as it does in training, where its class may weigh it too."""
    added = Batch(np.zeros((len(rows), 1)), rows.y, rows.weights)
    return unsolved(Encoder.fit(rows, settings).solver_settings(settings), added).formulation.weights
