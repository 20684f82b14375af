"""Notice rows that describe a table rather than belong to it: totals, averages and footnotes."""

import re
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from idsvmr.base import Option
from idsvmr.io.table import Table, TableError

_SUBTOTAL = re.compile(r"(grand |sub[- ]?)totals?\b.*", re.IGNORECASE)
_TOTAL = re.compile(r"(totals?|totale|totaal|sum|summe|gesamt)( *[:(].*)?", re.IGNORECASE)
_TOTAL_OR_LABEL = re.compile(r"(totals?|sum)\b.*|.* total", re.IGNORECASE)
_AVERAGE = re.compile(r"(average|avg|mean):?", re.IGNORECASE)
_ROUNDING = 1e-3  # relative; a spreadsheet exports rounded values, but sums the exact ones


def check_no_summary(table: Table, *, complete: bool) -> None:
    """Refuse such a row. ``complete`` says that the table starts with the file's first row."""
    frame = table.frame
    if frame.empty:
        return
    labels = [column.array for _, column in frame.items() if isinstance(column.dtype, pd.CategoricalDtype)]
    for column in labels[:1]:
        for label in filter(_SUBTOTAL.fullmatch, column.categories.tolist()):
            _refuse(table, int(np.argmax(column == label)), "totals")
        for label in filter(_TOTAL.fullmatch, column.categories.tolist()):
            if (rows := column == label).sum() == 1:  # a label that recurs is an ordinary one
                _refuse(table, int(rows.argmax()), "totals")
    if complete and len(frame) > 1 and (what := _last_row_kind(table, labels)):
        _refuse(table, -1, what)


def _last_row_kind(table: Table, labels: list[Any]) -> str | None:
    filled = table.frame.iloc[-1].notna().to_numpy()
    unique_labels = [column[-1] for column in labels if (column == column[-1]).sum() == 1]
    after_blank_line = table.lines[-1] > table.lines[-2] + 1
    if unique_labels and len(filled) > 1 and not filled[1:].any() and after_blank_line:
        return "a footnote"
    numbers = table.frame.select_dtypes("float64").to_numpy()
    numbers = numbers[:, ~np.isnan(numbers[-1])]
    above, last = np.nan_to_num(numbers[:-1]), numbers[-1]
    with np.errstate(all="ignore"):
        sums = above.sum(axis=0)
        means = sums / np.isfinite(numbers[:-1]).sum(axis=0)
        if any(map(_AVERAGE.fullmatch, unique_labels)) and np.isclose(last, means, rtol=0.01).any():
            return "averages"
        adds_up = np.isclose(last, sums, rtol=_ROUNDING, atol=0)
    if adds_up.any() and any(map(_TOTAL_OR_LABEL.fullmatch, unique_labels)):
        return "totals"
    # Without a label, rule out chance: a sum must exceed each of three or more terms, and most cells be sums.
    convincing = adds_up & (np.count_nonzero(above, axis=0) >= 3) & (abs(last) > abs(above).max(axis=0))
    return "totals" if convincing.any() and adds_up.mean() > 0.5 else None


def _refuse(table: Table, row: int, what: str) -> NoReturn:
    skip, keep = Option("skip_row", int(table.lines[row])), Option("keep_totals", True)
    raise TableError(f"{table.where(row)} looks like {what}; pass ", skip, ", or ", keep, " if it is data")
