"""From a column of any table in memory to the cells of `TableRows`."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from idsvmr.base import Floats, number_text, shown
from idsvmr.io import dates
from idsvmr.io.table import Kind, Table, TableError
from idsvmr.tables.rows import Column, Labels, recoded

Data: TypeAlias = Table | pd.DataFrame | Mapping[str, Any]

_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "empty")
_DATES = ("datetime64", "datetime", "date")
_BOOLEANS = frozenset(["true", "True", "TRUE", "false", "False", "FALSE"])
_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)\.0+")


def columns_of(data: Data) -> dict[str, Any]:
    """Give each column as a numpy array, or as one of pandas'."""
    source = data.frame if isinstance(data, Table) else data
    if not isinstance(source, pd.DataFrame | Mapping):
        raise TableError(f"a table is a DataFrame, a dict of columns or a Table, not {type(data).__name__}")
    columns = {str(name): _array(values) for name, values in source.items()}
    if len(columns) < len(source.keys()):
        raise TableError("two columns have the same name")
    if len(set(map(len, columns.values()))) != 1:
        raise TableError("a table needs one column or more, all of one length")
    return columns


def _array(values: Any) -> Any:
    if isinstance(values, pd.Series):
        values = values.values
    if isinstance(values, np.ndarray) and values.dtype.kind == "m":
        values = values / np.timedelta64(1, "s")
    if isinstance(values, np.ndarray | pd.api.extensions.ExtensionArray) and values.ndim == 1:
        return values
    return np.array(values, dtype=object, ndmin=1)


def kind_of(values: Any) -> Kind:
    if isinstance(values, pd.Categorical):
        return "nominal"
    found = pd.api.types.infer_dtype(values[~pd.isna(values)] if values.dtype == object else values)
    return "numeric" if found in _NUMBERS else "date" if found in _DATES else "nominal"


def cells_of(values: Any, column: Column, known: Labels = ()) -> tuple[Floats, Labels]:
    """A column's cells and labels. ``known``, its labels so far, decide how true and false are spelt."""
    if column.kind == "nominal":
        return _coded(values, column, known)
    if column.kind == "numeric" and type(values) is np.ndarray and values.dtype.kind in "fiu":
        return values, ()
    kind = kind_of(values)
    if kind == "nominal":
        return _parsed(*_coded(values, column), column), ()
    if kind != column.kind and not pd.isna(values).all():
        raise TableError(f"column {shown(column.name)} is {kind} here, but {column.kind} in the model")
    if kind == "date":
        return _microseconds(pd.to_datetime(values, utc=True).tz_localize(None).as_unit("us").to_numpy()), ()
    return pd.Series(values).to_numpy(np.float64, na_value=np.nan), ()


def _coded(values: Any, column: Column, known: Labels = ()) -> tuple[Floats, Labels]:
    codes, distinct = (
        (values.codes, values.categories) if isinstance(values, pd.Categorical) else pd.factorize(values)
    )
    texts = [
        _text(value) for value in (pd.Index(distinct) if distinct.dtype.kind == "M" else distinct).tolist()
    ]
    if column.role in ("key", "keep"):  # one empty cell makes some programs write customer 17 as 17.0
        texts = [match[1] if (match := _WHOLE_NUMBER.fullmatch(text)) else text for text in texts]
    elif not _BOOLEANS.isdisjoint(texts):  # Excel writes TRUE, and pandas True: the first spelling stands
        first = {text.lower(): text for text in reversed([*known, *texts]) if text in _BOOLEANS}
        texts = [first[text.lower()] if text in _BOOLEANS else text for text in texts]
    return recoded(codes, texts)


def _text(value: Any) -> str:
    if isinstance(value, datetime):  # as a file would have it
        return str(value).removesuffix(" 00:00:00")
    return number_text(value) if isinstance(value, float) else str(value)


def _parsed(codes: Floats, labels: Labels, column: Column) -> Floats:
    """Read labels as the numbers or ISO dates that the column should hold."""
    if column.kind == "date":
        parsed = _microseconds(dates.from_format(labels, "ISO8601"))
    else:
        parsed = np.array(pd.to_numeric(list(labels), errors="coerce"), np.float64)
        read = np.flatnonzero(~np.isnan(parsed))
        parsed[read] = [float(labels[i]) for i in read]  # before 3.1, pandas may miss the last digit
    cells = np.append(parsed, np.nan)[np.fmax(codes, -1).astype(np.intp)]
    if (unread := np.isnan(cells) & ~np.isnan(codes)).any():
        label = labels[int(codes[unread.argmax()])]
        wanted = "dates, written as 2024-01-31" if column.kind == "date" else "numbers"
        raise TableError(f"column {shown(column.name)} is for {wanted}, unlike {shown(label)}")
    return cells


def _microseconds(moments: Any) -> Floats:
    return np.where(np.isnat(moments), np.nan, moments.view(np.int64))
