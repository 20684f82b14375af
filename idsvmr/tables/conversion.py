"""From a column of any table in memory to the cells of `TableRows`."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idsvmr.base import Floats, number_text, shown
from idsvmr.io import memory
from idsvmr.io.table import Kind, Table, TableError
from idsvmr.tables.rows import Column, Labels, recoded

Data: TypeAlias = Table | pd.DataFrame | Mapping[str, Any]

_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "empty")
_DATES = ("datetime64", "datetime", "date")
_DURATIONS = ("timedelta64", "timedelta")
# By pandas' name for a type. Values of any other, such as `datetime.time`, are read from their text.
_STORED_KINDS: dict[str, Kind] = {
    **dict.fromkeys(_NUMBERS + _DURATIONS, "numeric"),
    **dict.fromkeys(_DATES, "date"),
}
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
    if isinstance(data, Table):  # its reader has settled the kinds, so an ARFF string attribute is labels
        columns |= {name: pd.Categorical(values) for name, values in columns.items() if is_text(values)}
    return columns


def _array(values: Any) -> Any:
    if isinstance(values, pd.Series):
        values = values.values
    if isinstance(values, np.ndarray) and values.dtype.kind == "m":
        values = values / np.timedelta64(1, "s")
    if isinstance(values, np.ndarray | pd.api.extensions.ExtensionArray) and values.ndim == 1:
        return values
    return np.array(values, dtype=object, ndmin=1)


def is_text(values: Any) -> bool:
    """Tell whether the values, apart from missing ones, are strings. Those of a Categorical are not."""
    return _stored_type(values) == "string"


def kind_of(values: Any) -> Kind:
    """Text has the kind that it would have in a file. A Categorical is labels, whatever it holds."""
    if isinstance(values, pd.Categorical):
        return "nominal"
    return _STORED_KINDS.get(_stored_type(values)) or memory.guessed_kind(_texts(values))


def _stored_type(values: Any) -> str:
    return pd.api.types.infer_dtype(values[~pd.isna(values)] if values.dtype == object else values)


def cells_of(values: Any, column: Column, known: Labels = ()) -> tuple[Floats, Labels]:
    """A column's cells and labels. ``known``, its labels so far, decide how true and false are spelt."""
    if column.kind == "nominal":
        return _coded(values, column, known)
    if column.kind == "numeric" and type(values) is np.ndarray and values.dtype.kind in "fiu":
        return values, ()
    stored = _stored_type(values)
    if not (kind := _STORED_KINDS.get(stored)):
        parsed = memory.parsed(column.name, _texts(values), column.kind)
        return _microseconds(parsed) if column.kind == "date" else parsed, ()
    if kind != column.kind and not pd.isna(values).all():
        raise TableError(f"column {shown(column.name)} is {kind} here, but {column.kind} in the model")
    if kind == "date":
        return _microseconds(pd.to_datetime(values, utc=True).tz_localize(None).as_unit("us").to_numpy()), ()
    if stored in _DURATIONS:
        values = pd.to_timedelta(values.astype(object)) / pd.Timedelta(seconds=1)
    return pd.Series(values).to_numpy(np.float64, na_value=np.nan), ()


def _coded(values: Any, column: Column, known: Labels) -> tuple[Floats, Labels]:
    codes, texts = _factorized(values)
    if not all(map(str.strip, texts)):  # blank text is missing
        filled = [text if text.strip() else None for text in texts]
        codes, texts = _factorized(np.array([*filled, None], object)[codes])
    if column.role in ("key", "keep"):  # one empty cell makes some programs write customer 17 as 17.0
        texts = [match[1] if (match := _WHOLE_NUMBER.fullmatch(text)) else text for text in texts]
    elif not _BOOLEANS.isdisjoint(texts):  # Excel writes TRUE, and pandas True: the first spelling stands
        first = {text.lower(): text for text in reversed([*known, *texts]) if text in _BOOLEANS}
        texts = [first[text.lower()] if text in _BOOLEANS else text for text in texts]
    return recoded(codes, texts)


def _factorized(values: Any) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's position among the distinct values, or -1 for missing; and those values as text."""
    codes, distinct = (
        (values.codes, values.categories) if isinstance(values, pd.Categorical) else pd.factorize(values)
    )
    distinct = pd.Index(distinct) if distinct.dtype.kind == "M" else distinct
    return codes, list(map(_text, distinct.tolist()))


def _texts(values: Any) -> NDArray[np.object_]:
    """The cells as a reader would find them in a file: stripped, and empty if they are missing."""
    codes, texts = _factorized(values)
    return np.array([*map(str.strip, texts), ""], object)[codes]


def _text(value: Any) -> str:
    if isinstance(value, datetime):  # as a file would have it
        return str(value).removesuffix(" 00:00:00")
    return number_text(value) if isinstance(value, float) else str(value)


def _microseconds(moments: Any) -> Floats:
    return np.where(np.isnat(moments), np.nan, moments.view(np.int64))
