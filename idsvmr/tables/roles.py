"""What each column of a model's first table is for: as the user said, or else by evidence."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from idsvmr.base import Message, Option, one_or_many, shown
from idsvmr.io.table import Kind, Table, TableError
from idsvmr.tables.aside import has_many_ids, with_some_set_aside
from idsvmr.tables.conversion import Data, cells_of, columns_of, is_text, kind_of
from idsvmr.tables.rows import Column, Role
from idsvmr.tables.schema import FEW_LABELS, Schema, are_few_codes, are_whole, find, is_identifier
from idsvmr.tables.settings import TableSettings
from idsvmr.tables.tasks import is_two_classes, look_like_classes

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
    others = with_some_set_aside(others, values, roles)
    columns = (*(Column(name, "nominal", roles[name]) for name in stored), *others)
    return _with_target(columns, target, kinds[target], data, values[target], settings, whole)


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
    name = next((name for name in reversed(free) if not has_many_ids(name, values[name])), free[-1])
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
    if kind == "nominal" or (as_labels and count <= FEW_LABELS and are_whole(known)):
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
