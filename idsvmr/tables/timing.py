"""When each row happened, if the table says."""

import numpy as np

from idsvmr.base import Floats, Option, shown
from idsvmr.io import dates
from idsvmr.io.table import TableError
from idsvmr.tables.rows import TableRows
from idsvmr.tables.schema import Schema, find

_OUT_OF_ORDER = 0.02  # the share of rows that may be, as late entries are


def is_in_order(cells: Floats) -> bool:
    """Whether the values rise, or fall, from row to row, with few exceptions."""
    steps = np.diff(cells[~np.isnan(cells)])
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(min(rises, falls) <= _OUT_OF_ORDER * len(steps) and (rises or falls or not len(steps)))


def time_column(rows: TableRows, named: str | None) -> tuple[str, Floats] | None:
    """Its name and values: the column that is ``named``, or was set aside as such, or has dates in order."""
    names, roles = Schema.of(rows).names, [column.role for column in rows.columns]
    if named is not None or "time" in roles:
        i = roles.index("time") if named is None else names.index(find(named, names, "the model"))
        if np.isnan(times := _times(rows, i)).all():
            raise TableError(Option("time"), f" needs dates or numbers, which column {shown(names[i])} lacks")
        return names[i], times
    for i, (name, kind, role) in enumerate(rows.columns):
        if kind == "date" or role in ("key", "keep"):
            times = _times(rows, i, numbers=False)
            if not np.isnan(times).all() and is_in_order(times):
                return name, times
    return None


def _times(rows: TableRows, column: int, numbers: bool = True) -> Floats:
    """A key or a kept column is held as text, which is read here."""
    if rows.columns[column].kind != "nominal":
        return rows.cells[column]
    labels, values = rows.labels[column], np.full(len(rows.labels[column]), np.nan)
    if all(map(dates.match, labels)):
        moments = min(
            (dates.values(labels, order) for order in dates.ORDERS), key=lambda it: np.isnat(it).sum()
        )
        values = np.where(np.isnat(moments), np.nan, moments.view(np.int64))
    elif numbers and all(label.replace(".", "", 1).isdecimal() for label in labels):
        values = np.array(labels, np.float64)
    return np.append(values, np.nan)[rows.codes(column)]
