"""The columns that are set aside: counters, ids, and those that date the rows."""

import re
from typing import Any

import numpy as np
import pandas as pd

from idsvmr.base import Floats
from idsvmr.io.table import Kind
from idsvmr.tables.conversion import cells_of, kind_of
from idsvmr.tables.rows import Column
from idsvmr.tables.schema import FEW_LABELS, are_whole, words_of
from idsvmr.tables.timing import is_in_order, names_time

# Patterns for a column's name, once `words_of` has spelt it out.
_ID = re.compile(
    r"(.* )?(id|uid|uuid|key|zip|zipcode|postcode)|id .*|subject|patient|participant|customer|store"
)
_INDEX = re.compile(r"index|idx|row ?(names)?|unnamed 0|")
_NUMBERING = re.compile(r"(.* )?(no|nr|num|number|code)")  # which a Reynolds number matches too
_AGE = re.compile(r"(.* )?age( .*)?")
_TIMESTAMP = re.compile(r"(.* )?(date|datetime|timestamp)|ts|epoch")
_ORIGIN = re.compile(r".*(birth|born|\bdob\b|built|founded|manufactur).*")

_OLDEST = 120
_NEARLY_ALL = 0.98  # the share of a counter's values that are distinct
_ROWS_TO_SHOW_A_RUN, _ROWS_TO_SHOW_GAPS = 10, 20  # fewer may look like a counter by chance
_BLANK_TIMES = 0.2  # a column with a greater share of blanks dates some event, and not the rows
_IN_STEP = 0.9  # the correlation from which one column of dates follows another


def has_many_ids(name: str, values: Any) -> bool:
    """A column such as class_id, with a few values that recur, may well be the target."""
    return _names_ids(name) and len(pd.unique(values)) >= min(len(values), FEW_LABELS + 1)


def _names_ids(name: str) -> bool:
    return bool(_ID.fullmatch(words_of(name)) or _INDEX.fullmatch(words_of(name)))


def with_some_set_aside(columns: list[Column], values: dict[str, Any], roles: dict[str, Any]) -> list[Column]:
    """Later rows would lie beyond every counter and date held, so those are not learned from.

    If no input would be left, the user must want a curve along them, so all stay but those named as ids.
    """
    free = [each for each in columns if each.name not in roles and each.kind != "nominal"]
    cells = {each.name: np.asarray(cells_of(values[each.name], each)[0], np.float64) for each in free}
    times = _time_columns(free, cells)
    repeats = pd.DataFrame(values).duplicated().to_numpy()  # a counter is copied with its row
    once = ~repeats if np.count_nonzero(~repeats) >= _ROWS_TO_SHOW_GAPS else slice(None)
    changed = {}
    for column in free:
        if column.name in times:
            is_first = column.name == times[0] and "time" not in roles.values()
            changed[column] = column._replace(role="time" if is_first else "date")
        elif column.kind == "numeric":
            changed[column] = _as_id(column, cells[column.name][once], column.name == next(iter(values)))
    result = [changed.get(column, column) for column in columns]
    if any(column.role == "input" for column in result):
        return result
    return [new if _names_ids(old.name) else old for old, new in zip(columns, result, strict=True)]


def _time_columns(columns: list[Column], cells: dict[str, Floats]) -> list[str]:
    """The column that dates the rows, and then any dates that move with it, as delivery follows an order."""
    columns = [
        each for each in columns if np.isnan(cells[each.name]).sum() <= _BLANK_TIMES * len(cells[each.name])
    ]
    dates = [name for name, kind, _ in columns if kind == "date" and not _ORIGIN.fullmatch(words_of(name))]
    numbers = [name for name, kind, _ in columns if kind == "numeric" and _counts_time(name, cells[name])]
    candidates = [name for name in dates if is_in_order(cells[name])] or numbers or dates
    if not candidates:
        return []
    first = pd.Series(cells[candidates[0]])
    with np.errstate(all="ignore"):  # with too few rows there is no correlation, and the dates are set aside
        in_step = [
            name
            for name in dates
            if first.count() < 3 or not abs(first.corr(pd.Series(cells[name]))) < _IN_STEP
        ]
    return list(dict.fromkeys([candidates[0], *in_step]))


def _counts_time(name: str, cells: Floats) -> bool:
    """As a Unix time does, or a year or step in order, if most rows have their own."""
    distinct = len(np.unique(cells[~np.isnan(cells)]))
    varies = distinct >= max(_ROWS_TO_SHOW_A_RUN, min(len(cells) / 2, 100))
    return varies and bool(_TIMESTAMP.fullmatch(words_of(name)) or (names_time(name) and is_in_order(cells)))


def _as_id(column: Column, cells: Floats, is_first: bool) -> Column:
    """A numeric column as an id, as the labels that its numbers are, or as it was."""
    known, name = cells[~np.isnan(cells)], words_of(column.name)
    if not len(known) or not are_whole(known) or _AGE.fullmatch(name):
        return column
    distinct = np.unique(known)
    if _ID.fullmatch(name):  # one that recurs, such as a store's, is worth learning but is no quantity
        recurs = len(distinct) <= len(known) / 2
        return column._replace(kind="nominal") if recurs else column._replace(role="id")
    return column._replace(role="id") if _is_counter(name, known, distinct, is_first) else column


def _is_counter(name: str, known: Floats, distinct: Floats, is_first: bool) -> bool:
    """Ranks are as dense as a shuffled counter, but are seldom a table's first column."""
    if len(distinct) < _NEARLY_ALL * len(known):
        return False
    span, is_index = distinct[-1] - distinct[0] + 1, _INDEX.fullmatch(name)
    is_run, is_long = span == len(distinct), len(known) >= _ROWS_TO_SHOW_GAPS
    if is_index or _NUMBERING.fullmatch(name):
        has_fixed_length = distinct[0] >= 10_000 and len(f"{distinct[0]:.0f}") == len(f"{distinct[-1]:.0f}")
        looks_issued = is_index or span <= 2 * len(known) or has_fixed_length or (np.diff(known) > 0).all()
        return bool(is_run or (is_long and looks_issued))
    may_be_ages = distinct[0] > 1 and distinct[-1] <= _OLDEST
    is_dense = len(known) >= _ROWS_TO_SHOW_A_RUN if is_run else is_long and span <= 2 * len(known)
    return bool(is_dense and not may_be_ages and (is_first or is_in_order(known)))


def kind_shown(column: Column, values: Any) -> Kind:
    """For an input in which no row held has a value, the kind that a later table shows."""
    is_id_as_labels = column.kind == "nominal" and _ID.fullmatch(words_of(column.name))
    return "nominal" if is_id_as_labels else kind_of(values)
