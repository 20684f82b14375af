"""How much each column matters: fit, weigh each column by how steeply the model follows it, and refit."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from idsvmr.analysis.gradients import squared_gradients
from idsvmr.base import Floats
from idsvmr.model import Batch, fitted
from idsvmr.settings import Settings
from idsvmr.solver import PrecisionError
from idsvmr.tables.encoding.encoder import Encoder

_POWER = 0.375  # of a column's share of the squared gradient. At ½, the weights overshoot
_LEAST = 0.01  # of the largest weight
_GAMMA = 0.7  # over the sum of the inputs' variances. A smoother model misses columns that act together


def weights_by_round(
    encoder: Encoder, rows: Batch, settings: Settings, poll: Callable[[], None] | None = None
) -> Iterator[Floats]:
    """Each input's weight after 0, 1, 2... rounds. A column's inputs share theirs.

    The weights keep the sum of the inputs' variances as it was, so that a given gamma suits them all.
    """
    variances = np.average((rows.X - np.average(rows.X, 0, rows.row_weights)) ** 2, 0, rows.row_weights)
    columns, weights = np.unique(encoder.owners or [0], return_inverse=True)[1], np.ones(encoder.width)
    totals = np.bincount(columns, variances)
    while True:
        yield weights
        if np.count_nonzero(totals) < 2:
            continue
        try:
            weighted, narrow = (
                rows._replace(X=rows.X * weights),
                replace(settings, gamma=_GAMMA / totals.sum()),
            )
            state = fitted(narrow, weighted, poll and (lambda *_: poll()))
        except PrecisionError:
            continue
        # A column of labels takes the mean of its inputs' gradients, in which a common label counts for more.
        sums = np.bincount(columns, squared_gradients(state) * weights**2 * variances)
        steepness = sums / np.where(totals > 0, totals, 1)
        if steepness.max() > 0:
            shares = np.maximum((steepness / steepness.max()) ** _POWER, _LEAST)
            weights = (shares * np.sqrt(totals.sum() / (totals @ shares**2)))[columns]
