"""When each row happened, if the table says."""

import re

import numpy as np

from idsvmr.base import Floats, Option, shown
from idsvmr.io import dates
from idsvmr.io.table import TableError
from idsvmr.tables.rows import TableRows
from idsvmr.tables.schema import Schema, find, words_of

_OUT_OF_ORDER = 0.02  # of the table's length: how far the mean row may be from its place, as late entries are
_TIME = re.compile(r"(.* )?(date|datetime|timestamp)|time|t|ts|epoch|hour|day|week|month|year|period|step")


def is_in_order(cells: Floats) -> bool:
    """Whether the values rise or fall through the rows, so that sorting would hardly move a row."""
    known = cells[~np.isnan(cells)]
    if len(known) < 2 or known.min() == known.max():
        return len(known) < 2
    moves = (np.abs(each.argsort(kind="stable") - np.arange(len(known))).mean() for each in (known, -known))
    return bool(min(moves) <= _OUT_OF_ORDER * len(known))


def names_time(name: str) -> bool:
    return bool(_TIME.fullmatch(words_of(name)))


def time_column(rows: TableRows, named: str | None) -> tuple[str, Floats] | None:
    """Its name and values: the column that is ``named``, or was set aside as such, or has times in order."""
    names, roles = Schema.of(rows).names, [column.role for column in rows.columns]
    if named is not None or "time" in roles:
        i = roles.index("time") if named is None else names.index(find(named, names, "the model"))
        if np.isnan(times := _times(rows, i)).all():
            raise TableError(Option("time"), f" needs dates or numbers, which column {shown(names[i])} lacks")
        return names[i], times
    for i, (name, kind, role) in enumerate(rows.columns):
        if kind == "date" or role in ("key", "keep") or (role == "input" and names_time(name)):
            times = _times(rows, i, numbers=names_time(name))
            if np.isnan(times).mean() < 0.5 and is_in_order(times):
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
