"""The rows that a search uses."""

from dataclasses import replace

import numpy as np

from idsvmr.io.table import TableError
from idsvmr.selection.engine import stratified_order
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import TableRows
from idsvmr.tables.settings import TableSettings
from idsvmr.tables.tuning.validation import score_weights

MOST_ROWS = 2000
_RARE = 0.25  # a sample gives each class at least this part of an equal share, if it has the rows


def usable_rows(rows: TableRows, settings: TableSettings) -> TableRows:
    """The rows that a model would learn from."""
    rows = rows.labelled().newest(settings.window)
    rows = rows.take(Encoder.fit(rows, settings).weights(rows) > 0)
    rows = rows.take(score_weights(rows, settings) > 0) if rows else rows  # a class may have no weight
    if len(rows) < 2:
        raise TableError(f"tuning needs at least 2 rows with a target and a weight, not {len(rows)}")
    return rows


def sample(rows: TableRows, most: int = MOST_ROWS) -> TableRows:
    """At most this many rows, in which each class, or each level of the target, keeps its share of weight.

    A rare class gives more rows than its share, each with less weight, so that its errors can be counted.
    """
    if len(rows) <= most:
        return rows
    chances = np.full(len(rows), even := most / len(rows))
    if rows.classifies:
        _, classes, sizes = np.unique(rows.y, return_inverse=True, return_counts=True)
        chances = np.clip(_RARE * most / len(sizes) / sizes, even, 1)[classes]
        chances *= most / chances.sum()
    order = stratified_order(rows.y)
    picked = np.sort(order[chances[order].cumsum().searchsorted(np.arange(most) + 0.5)])
    return replace(rows, weights=rows.weights * (even / chances)).take(picked)
