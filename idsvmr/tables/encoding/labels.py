"""Which labels of each nominal column get an input."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats, Ints
from idsvmr.tables.rows import Labels, TableRows
from idsvmr.tables.schema import FEW_LABELS, is_identifier


class Labelling(NamedTuple):
    """Of one nominal column."""

    labels: Labels  #: those that are learned from, sorted
    counts: Floats  #: their rows, as `TableRows.counts` weighs them
    left_out: int  #: how many others the rows have
    least: int  #: the rows that a label needs, to be learned from

    @property
    def with_input(self) -> Labels:
        """Two labels share one input."""
        return self.labels[1:] if len(self.labels) == 2 else self.labels

    def places(self, rows: TableRows, column: int) -> NDArray[np.intp]:
        """Each row's position among `labels`, or -1."""
        places = {label: place for place, label in enumerate(self.labels)}
        return np.array([*(places.get(label, -1) for label in rows.labels[column]), -1])[rows.codes(column)]

    def encode(self, places: NDArray[np.intp], out: Floats, height: float) -> None:
        """Fill in the zeroed rows by inputs. A missing label is equally far from every other."""
        if len(self.labels) == 2:
            out[:, 0] = np.where(places < 0, 0.5, places) * height
        else:
            known = np.flatnonzero(places >= 0)
            out[known, places[known]] = height

    def variance(self, count: float) -> float:
        """Summed over the inputs, at a height of 1, among ``count`` rows."""
        shares = self.counts / count
        if len(shares) != 2:
            return float(shares @ (1 - shares))
        return float(shares.sum() - (shares[1] - shares[0]) ** 2) / 4


def labellings_of(rows: TableRows, forced: Collection[str], most_inputs: int) -> dict[int, Labelling]:
    """For each nominal input, by its place. Every row has a weight.

    In a column that looks like an identifier, only the labels that recur count, unless it is ``forced``.
    If there would still be too many inputs, the rarest labels of the columns with many are left out.
    """
    totals = {
        i: np.bincount(rows.codes(i) + 1)[1:]
        for i, (_, kind, role) in enumerate(rows.columns)
        if kind == "nominal" and role == "input"
    }
    least = {
        i: 2
        if is_identifier(int(np.count_nonzero(each)), each.sum()) and rows.columns[i].name not in forced
        else 1
        for i, each in totals.items()
    }
    while sizes := {i: int(np.count_nonzero(each >= least[i])) for i, each in totals.items()}:
        widest = max(sizes, key=sizes.__getitem__)
        if sum(sizes.values()) <= most_inputs or sizes[widest] <= FEW_LABELS:
            break
        least[widest] *= 2
    return {i: _labelling(rows, i, each, least[i]) for i, each in totals.items() if each.any()}


def _labelling(rows: TableRows, column: int, totals: Ints, least: int) -> Labelling:
    labels, counts = rows.labels[column], np.bincount(rows.codes(column) + 1, rows.counts)[1:]
    codes = sorted(np.flatnonzero(totals >= least).tolist(), key=labels.__getitem__)
    left_out = int(np.count_nonzero(totals)) - len(codes)
    return Labelling(tuple(labels[code] for code in codes), counts[codes].astype(np.float64), left_out, least)
