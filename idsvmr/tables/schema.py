"""Which columns a model has and what each is for, and how a later table is matched to them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from idsvmr.base import Floats, folded, shown
from idsvmr.io.table import Table, TableError
from idsvmr.model import LARGEST
from idsvmr.tables.conversion import Data, cells_of, columns_of
from idsvmr.tables.rows import SET_ASIDE, Column, Labels, Role, TableRows

FEW_LABELS = 20  # so few never look like an identifier
_MOST_CODES, _ROWS_FOR_A_CODE = 30, 5
_NAMES_SHOWN = 12  # in an error


@dataclass(frozen=True)
class Schema:
    """The key and kept columns, the others in the table's order, and last the target. See `roles`.

    >>> schema = Schema((Column("Size", "numeric", "input"), Column("colour", "nominal", "class")))
    >>> rows = schema.rows({"COLOUR": ["red"], "size": [3]})
    >>> rows.task, schema.target, rows.y.tolist()
    ('classification', 'colour', ['red'])
    """

    columns: tuple[Column, ...]
    #: Each column's labels in the rows held, if any are.
    labels: tuple[Labels, ...] = field(default=(), compare=False, repr=False)
    label_type: str = ""  #: as in `TableRows`

    @classmethod
    def of(cls, rows: TableRows) -> "Schema":
        return cls(rows.columns, rows.labels, rows.label_type)

    @property
    def target(self) -> str:
        return self.columns[-1].name

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def named(self, role: Role) -> list[str]:
        return [column.name for column in self.columns if column.role == role]

    def rows(
        self, data: Data, weights: ArrayLike | None = None, only: Collection[str] | None = None
    ) -> TableRows:
        """Match columns by name, in any order and letter case. With ``only``, the others are left missing.

        The table may lack a column that was set aside. Given ``weights`` take the place of its own.
        """
        values = columns_of(data)
        count = len(next(iter(values.values())))
        cells = np.full((len(self.columns), count), np.nan)
        labels: list[Labels] = [()] * len(self.columns)
        for i, column in enumerate(self.columns):
            may_lack = column.role in SET_ASIDE or (column.role == "weight" and weights is not None)
            if column.name in only if only is not None else not may_lack or has_column(values, column.name):
                known = self.labels[i] if self.labels else ()
                cells[i], labels[i] = cells_of(values[find(column.name, values)], column, known)
        if (large := np.abs(cells) > LARGEST).any():
            row, i = np.argwhere(large.T)[0]
            raise TableError(
                f"{location(data, row)}, column {shown(self.columns[i].name)}: {cells[i, row]:g} is too "
                "large; correct it, or leave the cell empty"
            )
        rows = TableRows(self.columns, cells, tuple(labels), np.ones(count), self.label_type)
        return rows.weighted(_own_weights(data, rows, only) if weights is None else weights)


def _own_weights(data: Data, rows: TableRows, only: Collection[str] | None) -> Floats:
    """Those of an ARFF file's rows, times those in the column of weights."""
    weights = data.weights if isinstance(data, Table) else rows.weights
    for (name, _, role), cells in zip(rows.columns, rows.cells, strict=True):
        if role == "weight" and (only is None or name in only):
            cells = np.where(np.isnan(cells) & ~rows.has_target, 1.0, cells)  # such a row is not learned
            if not (sound := cells >= 0).all():
                cell = f"{location(data, int(sound.argmin()))}, column {shown(name)}"
                raise TableError(f"{cell}: a weight must be a number, 0 or more")
            weights = weights * cells
    return weights


def has_column(names: Collection[str], name: str) -> bool:
    return name in names or folded(name) in map(folded, names)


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
    return labels > max(FEW_LABELS, rows / 2)


def are_few_codes(values: Floats) -> bool:
    """Whether these are a few small whole numbers that recur, and so might number classes."""
    distinct = np.unique(values)
    is_few = 2 < len(distinct) <= min(_MOST_CODES, len(values) / _ROWS_FOR_A_CODE)
    return bool(is_few and are_whole(distinct) and distinct[0] >= -1 and distinct[-1] <= 2 * len(distinct))


def location(data: object, position: int) -> str:
    return data.where(position) if isinstance(data, Table) else f"row {position}"


def blank_inputs(rows: TableRows) -> list[int]:
    """The input columns that have no value in any row. The first row rules out most at once."""
    blank = np.flatnonzero(np.isnan(rows.cells[:, :1]).all(axis=1)).tolist()
    return [i for i in blank if rows.columns[i].role == "input" and np.isnan(rows.cells[i]).all()]


def words_of(name: str) -> str:
    """
    >>> words_of("CustomerID"), words_of("Unnamed: 0"), words_of("order_no.")
    ('customer id', 'unnamed 0', 'order no')
    """
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def are_whole(numbers: Floats) -> bool:
    return bool(np.isfinite(numbers).all() and (numbers == numbers.round()).all())
