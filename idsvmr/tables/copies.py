"""Rows that are copies of one another. A score that tests one copy while it learns another flatters."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from idsvmr.base import Ints
from idsvmr.tables.rows import TableRows

_BY_CHANCE = 0.1  # rows like it that a row may expect, were the columns independent, and still be a copy
_MOST_COPIES, _MOST_SHARE = 5, 0.05  # a row that is commoner than both is one of a few kinds of row


def originals(rows: TableRows, inputs: Collection[str]) -> Ints:
    """For each row, the place of the first with the same target and ``inputs``, if it is a copy of that.

    Where the columns have few values, as class, sex and survival do, equal rows are separate observations.
    """
    used = [i for i, (name, _, role) in enumerate(rows.columns) if name in inputs or role == "time"]
    codes = np.array(
        [pd.factorize(rows.cells[i] + 0.0, use_na_sentinel=False)[0] for i in {*used, len(rows.columns) - 1}]
    )
    _, firsts, groups, sizes = np.unique(codes.T, True, True, True, axis=0)
    log_chances = sum(np.log(np.bincount(each)[each[firsts]] / len(rows)) for each in codes)
    is_copied = len(rows) * np.exp(log_chances) < _BY_CHANCE
    is_copied &= sizes <= max(_MOST_COPIES, _MOST_SHARE * len(rows))
    return np.where(is_copied[groups], firsts[groups], np.arange(len(rows)))
