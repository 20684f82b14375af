"""What each column of a model's first table is for: as the user said, or else by evidence."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from idsvmr.base import Floats, Message, Option, one_or_many, shown
from idsvmr.io.table import Kind, Table, TableError
from idsvmr.tables.conversion import Data, cells_of, columns_of, is_text, kind_of
from idsvmr.tables.rows import Column, Role
from idsvmr.tables.schema import FEW_LABELS, Schema, are_few_codes, find, is_identifier, words_of
from idsvmr.tables.settings import TableSettings
from idsvmr.tables.tasks import is_two_classes, look_like_classes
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
# A target that is constant or mostly blank is doubted from so many rows. A stream's first rows say less.
_ROWS_TO_DOUBT, _FIRST_ROWS_TO_DOUBT = 3, 200
_COMPATIBLE = {("key", "keep"), ("key", "time"), ("keep", "time"), ("input", "time")}  # the first prevails
_OTHER_TARGET = Message("; name another column with ", Option("target"))


def schema_of(data: Data, settings: TableSettings, whole: bool = True) -> Schema:
    """``whole`` says that this is all of a table, and not the first rows of a stream.

    >>> table = {"Id": [7, 8, 9], "size": [1.5, 2, 4], "colour": ["red", "blue", "red"]}
    >>> [column.role for column in schema_of(table, TableSettings()).columns]
    ['id', 'input', 'class']
    """
    values = columns_of(data)
    roles = _given_roles(values, settings)
    stored = [name for name, role in roles.items() if role in ("key", "keep")]
    kinds = {
        name: kind_of(values[name]) for name in values if roles.get(name) not in ("key", "keep", "ignore")
    }
    target = _target(values, kinds, roles, whole)
    others = [_column(name, kind, roles.get(name)) for name, kind in kinds.items() if name != target]
    others = _with_some_set_aside(others, values, roles)
    columns = (*(Column(name, "nominal", roles[name]) for name in stored), *others)
    return _with_target(columns, target, kinds[target], data, values[target], settings, whole)


def kind_shown(column: Column, values: Any) -> Kind:
    """For an input in which no row held has a value, the kind that a later table shows."""
    is_id_as_labels = column.kind == "nominal" and _ID.fullmatch(words_of(column.name))
    return "nominal" if is_id_as_labels else kind_of(values)


def _given_roles(names: Collection[str], settings: TableSettings) -> dict[str, Any]:
    roles: dict[str, Any] = {}
    for role in ("key", "keep", "ignore", "target", "weight", "input", "time"):
        for name in one_or_many(getattr(settings, role)):
            first = roles.setdefault(find(name, names), role)
            if first != role and (first, role) not in _COMPATIBLE:
                raise TableError(
                    f"column {shown(name)} cannot be both ", Option(first), " and ", Option(role)
                )
    return roles


def _column(name: str, kind: Kind, role: Role | None) -> Column:
    if (role, kind) in (("weight", "nominal"), ("weight", "date"), ("time", "nominal")):
        wanted = "numbers" if role == "weight" else "dates or numbers"
        raise TableError(Option(str(role)), f" needs a column of {wanted}, which {shown(name)} is not")
    return Column(name, kind, role or "input")


def _target(values: dict[str, Any], kinds: dict[str, Kind], roles: dict[str, Any], whole: bool) -> str:
    """The column named, or else the last that has no other role and holds neither dates nor ids."""
    if named := [name for name, role in roles.items() if role == "target"]:
        return named[0]
    free = [name for name, kind in kinds.items() if kind != "date" and name not in roles]
    if not free:
        raise TableError("no column is left to predict: each has another role, or holds dates")
    name = next((name for name in reversed(free) if not _has_many_ids(name, values[name])), free[-1])
    cells, _ = cells_of(values[name], Column(name, kinds[name], "input"))
    known = cells[~np.isnan(cells)]
    if (
        len(free) > 1
        and len(kinds) > 2
        and len(known)
        and len(cells) >= (_ROWS_TO_DOUBT if whole else _FIRST_ROWS_TO_DOUBT)
    ):
        advice = "; name the column to predict with ", Option("target")
        if len(known) < len(cells) / 2:
            raise TableError(f"the last column, {shown(name)}, is mostly blank", *advice)
        if known.min() == known.max():
            raise TableError(f"the last column, {shown(name)}, has the same value in every row", *advice)
    return name


def _has_many_ids(name: str, values: Any) -> bool:
    """A column such as class_id, with a few values that recur, may well be the target."""
    return bool(_ID.fullmatch(words_of(name))) and len(pd.unique(values)) >= min(len(values), FEW_LABELS + 1)


def _with_some_set_aside(
    columns: list[Column], values: dict[str, Any], roles: dict[str, Any]
) -> list[Column]:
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
    is_named = (
        _ID.fullmatch(name) or _INDEX.fullmatch(name) for name in (words_of(each.name) for each in columns)
    )
    return [new if named else old for old, new, named in zip(columns, result, is_named, strict=True)]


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
    if not len(known) or not _are_whole(known) or _AGE.fullmatch(name):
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


def _with_target(
    columns: tuple[Column, ...],
    name: str,
    kind: Kind,
    data: Data,
    values: Any,
    settings: TableSettings,
    whole: bool,
) -> Schema:
    if kind == "date":
        raise TableError(f"the target {shown(name)} holds dates", _OTHER_TARGET)
    regression = Schema((*columns, Column(name, "numeric", "target")))
    as_labels = kind == "nominal" or is_text(values)
    classes = Schema((*columns, Column(name, "nominal" if as_labels else kind, "class")))
    classes = replace(classes, label_type=_label_type(values))
    if settings.task:
        return classes if settings.task == "classification" else regression
    cells, _ = cells_of(values, Column(name, kind, "input"))
    known = cells[~np.isnan(cells)]
    count = len(np.unique(known))
    if kind == "nominal" and is_identifier(count, len(known)):
        cause = f"has {count:,} labels in {len(known):,} rows, like an identifier or free text"
        advice = _OTHER_TARGET, ", or pass ", Option("task", "classification")
        raise TableError(f"the target {shown(name)} {cause}", *advice)
    if kind == "nominal" or (as_labels and count <= FEW_LABELS and _are_whole(known)):
        return classes
    if is_two_classes(known, whole):
        return classes
    is_open = are_few_codes(known) and not (isinstance(data, Table) and data.is_declared)
    return classes if is_open and look_like_classes(regression.rows(data).labelled()) else regression


def _label_type(values: Any) -> str:
    """What classes are predicted as, so that they compare equal to the target's own values."""
    given = values.categories if isinstance(values, pd.Categorical) else values[~pd.isna(values)]
    types = {"boolean": "bool", "integer": "int64", "floating": "float64"}
    return types.get(pd.api.types.infer_dtype(given), "") if len(given) else ""


def _are_whole(numbers: Floats) -> bool:
    return bool(np.isfinite(numbers).all() and (numbers == numbers.round()).all())
