"""Which columns a model has and what each is for, and how a later table is matched to them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from idsvmr.base import Message, Option, folded, one_or_many, shown
from idsvmr.io.table import Table, TableError
from idsvmr.model import LARGEST, checked_weights
from idsvmr.tables.conversion import Data, cells_of, columns_of, kind_of
from idsvmr.tables.rows import Column, Labels, TableRows
from idsvmr.tables.settings import TableSettings, Task

MAX_LABELS = 200  # of an input, and of the target
_ROWS_TO_SHOW_TWO_CLASSES = 10  # in fewer rows, a quantity may well take only the values 0 and 1
_NAMES_SHOWN = 12  # in an error
_FEW_LABELS = 20  # so few never look like an identifier


@dataclass(frozen=True)
class Schema:
    """The key and kept columns, the inputs, and last the target.

    >>> schema = Schema.infer({"Size": [1.5, 2.0], "colour": ["red", "blue"]}, TableSettings())
    >>> rows = schema.rows({"COLOUR": ["red"], "size": [3]})
    >>> rows.task, schema.target, rows.y.tolist()
    ('classification', 'colour', ['red'])
    """

    columns: tuple[Column, ...]
    #: Each column's labels in the rows held, if any are.
    labels: tuple[Labels, ...] = field(default=(), compare=False, repr=False)

    @classmethod
    def of(cls, rows: TableRows) -> "Schema":
        return cls(rows.columns, rows.labels)

    @classmethod
    def infer(cls, data: Data, settings: TableSettings) -> "Schema":
        values = columns_of(data)
        roles = _roles(values, settings)
        free = {name: kind_of(values[name]) for name in values if name not in roles}
        targets = [name for name, kind in free.items() if kind != "date"]
        targets += [name for name, role in roles.items() if role == "target"]
        if not targets:
            raise TableError("no column is left to predict: each is ignored, kept or a date")
        target = targets[-1]
        columns = (
            *(Column(name, "nominal", role) for name, role in roles.items() if role in ("key", "keep")),
            *(Column(name, kind, "input") for name, kind in free.items() if name != target),
            _target_column(target, values[target], settings.task),
        )
        return cls(columns)

    @property
    def target(self) -> str:
        return self.columns[-1].name

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def rows(
        self, data: Data, weights: ArrayLike | None = None, only: Collection[str] | None = None
    ) -> TableRows:
        """Match columns by name, in any order and letter case. With ``only``, the others are left missing."""
        values = columns_of(data)
        count = len(next(iter(values.values())))
        cells = np.full((len(self.columns), count), np.nan)
        labels: list[Labels] = [()] * len(self.columns)
        for i, column in enumerate(self.columns):
            if only is None or column.name in only:
                known = self.labels[i] if self.labels else ()
                cells[i], labels[i] = cells_of(values[find(column.name, values)], column, known)
        if (large := np.abs(cells) > LARGEST).any():
            row, i = np.argwhere(large.T)[0]
            raise TableError(
                f"{location(data, row)}, column {shown(self.columns[i].name)}: {cells[i, row]:g} is too "
                "large; correct it, or leave the cell empty"
            )
        if weights is None:
            weights = data.weights if isinstance(data, Table) else 1.0
        return TableRows(self.columns, cells, tuple(labels), checked_weights(weights, count))


def find(name: str, names: Collection[str], owner: str = "the table") -> str:
    """The one of ``names`` that ``name`` means."""
    if name in names:
        return name
    matches = [each for each in names if folded(each) == folded(name)]
    if len(matches) > 1:
        raise TableError(
            f"{shown(name)} may mean {shown(matches[0])} or {shown(matches[1])}; spell it exactly"
        )
    if not matches:
        listed = ", ".join(map(shown, list(names)[:_NAMES_SHOWN])) + ", ..." * (len(names) > _NAMES_SHOWN)
        raise TableError(f"{owner} has no column {shown(name)}; it has {listed}")
    return matches[0]


def is_identifier(labels: int, rows: float) -> bool:
    return labels > MAX_LABELS or labels > max(_FEW_LABELS, rows / 2)


def location(data: object, position: int) -> str:
    return data.where(position) if isinstance(data, Table) else f"row {position}"


def blank_inputs(rows: TableRows) -> list[int]:
    """The input columns that have no value in any row. The first row rules out most at once."""
    blank = np.flatnonzero(np.isnan(rows.cells[:, :1]).all(axis=1)).tolist()
    return [i for i in blank if rows.columns[i].role == "input" and np.isnan(rows.cells[i]).all()]


def _roles(names: Collection[str], settings: TableSettings) -> dict[str, Any]:
    roles: dict[str, Any] = {}
    for role in ("key", "keep", "ignore", "target"):
        for name in one_or_many(getattr(settings, role)):
            first = roles.setdefault(find(name, names), role)
            if first != role and (first, role) != ("key", "keep"):
                raise TableError(
                    f"column {shown(name)} cannot be both ", Option(first), " and ", Option(role)
                )
    return roles


def _target_column(name: str, values: Any, task: Task | None) -> Column:
    """Without a ``task``, labels or two codes such as 0 and 1 are taken for classes."""
    kind, advice = kind_of(values), Message("; name another column with ", Option("target"))
    if kind == "date":
        raise TableError(f"the target {shown(name)} holds dates", advice)
    if task is None and kind == "nominal":
        filled = values[~pd.isna(values)]
        if is_identifier(labels := len(pd.unique(filled)), len(filled)):
            cause = f"has {labels:,} labels in {len(filled):,} rows, like an identifier or free text"
            raise TableError(
                f"the target {shown(name)} {cause}", advice, ", or pass ", Option("task", "classification")
            )
    classifies = task == "classification" if task else kind == "nominal" or _is_two_codes(values)
    return Column(name, kind, "class") if classifies else Column(name, "numeric", "target")


def _is_two_codes(values: Any) -> bool:
    numbers = np.asarray(values[~pd.isna(values)], np.float64)
    distinct = np.unique(numbers).tolist()
    return len(numbers) >= _ROWS_TO_SHOW_TWO_CLASSES and distinct in ([0, 1], [-1, 1], [1, 2])
