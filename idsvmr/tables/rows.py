"""A table's rows as a model holds them: in the file's units, and as one array so that updates are cheap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idsvmr.base.arrays import Floats
from idsvmr.io.table import Kind

Labels = tuple[str, ...]


class Column(NamedTuple):
    name: str
    kind: Kind
    role: Literal["key", "keep", "input", "target", "class"]  #: the target is "class" in classification


@dataclass(frozen=True, eq=False)
class TableRows:
    """Nothing in it changes. The target is the last column."""

    columns: tuple[Column, ...]
    #: Columns by rows: a number, microseconds since 1970, or a position among the labels. NaN is missing.
    cells: Floats
    labels: tuple[Labels, ...]  #: for each column; some may belong to no row
    weights: Floats

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def classifies(self) -> bool:
        return self.columns[-1].role == "class"

    @property
    def y(self) -> NDArray[Any]:
        """The targets, of rows that all have one."""
        if self.columns[-1].kind != "nominal":
            return self.cells[-1]
        return np.array(self.labels[-1], dtype=str)[self.cells[-1].astype(np.intp)]

    @property
    def has_target(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.cells[-1])

    def labelled(self) -> "TableRows":
        return self if self.has_target.all() else self.take(self.has_target)

    def take(self, which: Any) -> "TableRows":
        """The rows that a slice, a mask or positions select."""
        return TableRows(
            self.columns, np.ascontiguousarray(self.cells[:, which]), self.labels, self.weights[which]
        )

    def codes(self, column: int) -> NDArray[np.intp]:
        """Each row's position among a nominal column's labels, or -1."""
        return np.fmax(self.cells[column], -1).astype(np.intp)

    def joined(self, later: "TableRows") -> "TableRows":
        """These rows and then ``later``, whose columns prevail."""
        cells, labels = np.concatenate((self.cells, later.cells), axis=1), list(self.labels)
        for i, theirs in enumerate(later.labels):
            if later.columns[i].kind != "nominal":
                labels[i] = ()
            elif theirs != labels[i]:
                codes, used = _in_use(later.codes(i), theirs)
                places = {label: place for place, label in enumerate(labels[i])}
                moved = [places.setdefault(label, len(places)) for label in used]
                cells[i, len(self) :], labels[i] = np.array([*moved, np.nan])[codes], tuple(places)
        return TableRows(later.columns, cells, tuple(labels), np.concatenate((self.weights, later.weights)))

    def pruned(self) -> "TableRows":
        """The same rows with only their own labels, in order of first use: no trace of other rows is left."""
        cells, labels = self.cells.copy(), list(self.labels)
        for i in np.flatnonzero(list(map(len, labels))).tolist():
            codes, labels[i] = _in_use(self.codes(i), labels[i])
            cells[i] = np.where(codes < 0, np.nan, codes)
        return replace(self, cells=cells, labels=tuple(labels))

    def values(self) -> Iterator[tuple[str, Any]]:
        """Each column's name and values, typed as `read_table` gives them."""
        for i, (name, kind, _) in enumerate(self.columns):
            if kind == "nominal":
                yield name, pd.Categorical.from_codes(self.codes(i), pd.Index(self.labels[i], dtype="str"))
            else:
                yield name, self.cells[i].astype("datetime64[us]" if kind == "date" else np.float64)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(dict(self.values()))


def _in_use(codes: NDArray[np.intp], labels: Sequence[str]) -> tuple[NDArray[np.intp], Labels]:
    used = pd.unique(codes[codes >= 0])
    places = np.full(len(labels) + 1, -1)
    places[used] = np.arange(len(used))
    return places[codes], tuple(labels[code] for code in used.tolist())
