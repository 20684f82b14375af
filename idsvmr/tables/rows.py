"""A table's rows as a model holds them: in the file's units, and as one array so that updates are cheap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from idsvmr.base import Floats
from idsvmr.io.table import Kind
from idsvmr.model import checked_weights
from idsvmr.tables.settings import Task

Labels = tuple[str, ...]
#: The target is "class" in classification. "time" dates the rows, and a "date" moves with it.
Role = Literal["key", "keep", "id", "time", "date", "weight", "input", "target", "class"]
#: The roles of columns that are stored as they were read, but are neither learned from nor required.
SET_ASIDE = ("id", "time", "date")
_USUAL_WEIGHTS = 8
LABEL_TYPES = ("", "bool", "int64", "float64")


class Column(NamedTuple):
    name: str
    kind: Kind
    role: Role


@dataclass(frozen=True, eq=False)
class TableRows:
    """Immutable. The target is the last column."""

    columns: tuple[Column, ...]
    #: Columns by rows: a number, microseconds since 1970, or a position among the labels. NaN is missing.
    cells: Floats
    labels: tuple[Labels, ...]  #: for each column; some may belong to no row
    weights: Floats
    label_type: str = ""  #: the dtype in which classes are given to users, if not as they are held

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def classifies(self) -> bool:
        return self.columns[-1].role == "class"

    @property
    def task(self) -> Task:
        return "classification" if self.classifies else "regression"

    @property
    def y(self) -> NDArray[Any]:
        """The targets, of rows that all have one."""
        if self.columns[-1].kind != "nominal":
            return self.cells[-1]
        return np.array(self.labels[-1], dtype=str)[self.cells[-1].astype(np.intp)]

    @property
    def has_target(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.cells[-1])

    @property
    def counts(self) -> Floats:
        """For statistics, a row that has a weight counts once, or as its weight if that is more."""
        return np.maximum(self.weights, self.weights > 0)

    @property
    def weight_unit(self) -> float:
        """The power of ten nearest the mean weight, if that is as far from 1 as a survey's are; else 1."""
        mean = float(self.weights[self.weights > 0].mean()) if self.weights.any() else 1.0
        return 1.0 if 1 / _USUAL_WEIGHTS < mean < _USUAL_WEIGHTS else 10.0 ** round(np.log10(mean))

    def typed(self, labels: NDArray[Any], held: NDArray[Any]) -> NDArray[Any]:
        """Labels in the target's own type, unless a class that is ``held`` is not of it."""
        if not self.label_type:
            return labels
        if self.label_type == "bool":
            is_boolean = {str(each).lower() for each in held} <= {"true", "false"}
            return np.char.lower(labels) == "true" if is_boolean else labels
        try:
            fits = self.label_type == "float64" or not (np.asarray(held, np.float64) % 1).any()
            return labels.astype(self.label_type) if fits else labels
        except (ValueError, OverflowError):
            return labels

    def weighted(self, weights: ArrayLike) -> "TableRows":
        """With these weights, which any column of weights then shows too."""
        rows = replace(self, weights=checked_weights(weights, len(self)))
        if places := [i for i, column in enumerate(self.columns) if column.role == "weight"]:
            rows = replace(rows, cells=self.cells.copy())
            rows.cells[places] = rows.weights
        return rows

    def labelled(self) -> "TableRows":
        return self if self.has_target.all() else self.take(self.has_target)

    def newest(self, window: int | None) -> "TableRows":
        return self.take(slice(-(window or 0), None))

    def take(self, which: Any) -> "TableRows":
        """The rows that a slice, a mask or positions select."""
        cells = np.ascontiguousarray(self.cells[:, which])
        return TableRows(self.columns, cells, self.labels, self.weights[which], self.label_type)

    def codes(self, column: int) -> NDArray[np.intp]:
        """Each row's position among a nominal column's labels, or -1."""
        return np.fmax(self.cells[column], -1).astype(np.intp)

    def joined(self, later: "TableRows") -> "TableRows":
        """These rows and then ``later``. Where a column's kind differs, it takes that of ``later``."""
        cells, labels = np.concatenate((self.cells, later.cells), axis=1), list(self.labels)
        for i, theirs in enumerate(later.labels):
            if later.columns[i].kind != "nominal":
                labels[i] = ()
            elif theirs != labels[i]:
                cells[i, len(self) :], labels[i] = recoded(*later._labels_in_use(i), labels[i])
        weights = np.concatenate((self.weights, later.weights))
        return TableRows(later.columns, cells, tuple(labels), weights, self.label_type)

    def pruned(self) -> "TableRows":
        """The same rows with only their own labels, in order of first use: no trace of other rows is left."""
        cells, labels = self.cells.copy(), list(self.labels)
        for i in np.flatnonzero(list(map(len, labels))).tolist():
            cells[i], labels[i] = recoded(*self._labels_in_use(i))
        return replace(self, cells=cells, labels=tuple(labels))

    def values(self) -> Iterator[tuple[str, Any]]:
        """Each column's name and values, typed as `read_table` gives them."""
        for i, (name, kind, _) in enumerate(self.columns):
            if kind == "nominal":
                yield name, pd.Categorical.from_codes(self.codes(i), pd.Index(self.labels[i], dtype="str"))
            else:
                yield name, self.cells[i].astype("datetime64[us]" if kind == "date" else np.float64)

    def to_frame(self) -> pd.DataFrame:
        columns = dict(self.values())
        if self.label_type and self.has_target.all() and (y := self.typed(self.y, self.y)).dtype.kind != "U":
            is_numeric = self.columns[-1].kind == "numeric" or self.label_type == "bool"
            columns[self.columns[-1].name] = y if is_numeric else pd.Categorical(y)
        return pd.DataFrame(columns)

    def _labels_in_use(self, column: int) -> tuple[NDArray[np.intp], list[str]]:
        """Each row's position, or -1, among the labels that the rows have; and those labels."""
        codes, used = pd.factorize(self.cells[column])
        return codes, [self.labels[column][int(code)] for code in used.tolist()]


def recoded(codes: NDArray[Any], texts: Sequence[str], known: Labels = ()) -> tuple[Floats, Labels]:
    """Turn positions among ``texts``, or -1, into cells. The labels are ``known``, then any new texts."""
    places = {label: place for place, label in enumerate(known)}
    new_codes = [places.setdefault(text, len(places)) for text in texts]
    return np.array([*new_codes, np.nan])[codes], tuple(places)
