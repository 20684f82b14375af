"""Whether a target's numbers are classes, as the digits 0 to 9 do, or are a quantity, as ratings are."""

import re

import numpy as np

from idsvmr.base import Floats
from idsvmr.tables.encoding.encoder import Encoder
from idsvmr.tables.rows import TableRows
from idsvmr.tables.settings import TableSettings

_ROWS_TO_SHOW_TWO, _FIRST_ROWS_TO_SHOW_TWO = 6, 10  # in fewer, a quantity may well take only two values
_CLASS_NAME = re.compile(r"(.*[\W_])?(class|label|digit|type|category|species|cluster)", re.IGNORECASE)
_SAMPLE = 1000
# How often a row's nearest neighbour has its value, from 0 for chance to 1 for always.
_SOME_AGREEMENT, _CLEAR_AGREEMENT = 0.15, 0.6
# How near in number the nearest different value is, from 0 for adjacent to 1 for chance.
_ORDERED = 0.6


def is_two_classes(values: Floats, whole: bool) -> bool:
    """The first rows of a stream may have two values by chance, so there only the usual codes count."""
    distinct = np.unique(values).tolist()
    if whole:
        return len(distinct) == 2 and len(values) >= _ROWS_TO_SHOW_TWO
    return len(values) >= _FIRST_ROWS_TO_SHOW_TWO and distinct in ([0, 1], [-1, 1], [1, 2])


def look_like_classes(rows: TableRows) -> bool:
    """By the target's name, or by each row's nearest neighbours.

    Next to a rating of 6 lie ratings of 5 and 7, but next to the digit 6 may lie any other. Three values are
    often in order by chance, so they are classes too if they form clear groups.
    """
    if _CLASS_NAME.fullmatch(rows.columns[-1].name):
        return True
    rows = rows.take(np.random.default_rng(0).permutation(len(rows))[:_SAMPLE])
    X, (codes, y) = Encoder.fit(rows, TableSettings()).inputs(rows), np.unique(rows.y, return_inverse=True)
    if len(codes) < 3:
        return False
    distances = np.square(X).sum(axis=1) - 2 * X @ X.T  # squared, less a constant for each row
    np.fill_diagonal(distances, np.inf)
    gaps = np.abs(y[:, None] - y)
    chance = np.mean(gaps == 0)
    agreement = (np.mean(y[distances.argmin(axis=1)] == y) - chance) / (1 - chance)
    nearest_gap = np.abs(y[np.where(gaps > 0, distances, np.inf).argmin(axis=1)] - y).mean()
    is_ordered = nearest_gap - 1 < _ORDERED * (gaps[gaps > 0].mean() - 1)
    return bool(
        agreement > _CLEAR_AGREEMENT
        if len(codes) == 3 and is_ordered
        else agreement > _SOME_AGREEMENT and not is_ordered
    )
