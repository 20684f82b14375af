"""Numbers and dates run from 0 to 1 over their range.

A missing one takes the middle of the range, which unlike a mean stays put as rows come and go.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats
from idsvmr.tables.encoding.ranges import DISTANCE, ranges_of
from idsvmr.tables.rows import TableRows
from idsvmr.tables.schema import find
from idsvmr.tables.settings import TableSettings


class Scaling(NamedTuple):
    """A cell is encoded as (cell - offset) / span. Each array has an entry for each column in ``places``."""

    places: NDArray[np.intp]  #: among all the columns
    scaled: NDArray[np.bool_]  #: dates always are, since they have no natural unit
    offsets: Floats
    spans: Floats
    fills: Floats  #: the encoded value of a missing cell
    constant: NDArray[np.bool_]  #: the input is 0 whatever the cell: no value is held, or only one
    wild: dict[int, tuple[float, ...]]  #: by position in these arrays

    @classmethod
    def fit(cls, rows: TableRows, counts: Floats, settings: TableSettings) -> "Scaling":
        """For the numeric and date inputs, and then a numeric target. ``counts`` weigh the rows."""
        places = [
            i for i, (_, kind, role) in enumerate(rows.columns) if kind != "nominal" and role != "class"
        ]
        columns = [rows.columns[i] for i in places]
        scaled = np.array([settings.scale or each.kind == "date" for each in columns], bool)
        names, may_be_wild = [each.name for each in columns], scaled.copy()
        fixed = [names.index(find(name, names, "the numeric part of the table")) for name in settings.ranges]
        may_be_wild[fixed] = False
        lows, highs, wild = ranges_of(rows.cells[places], counts, may_be_wild)
        for i, ends in zip(fixed, settings.ranges.values(), strict=True):
            lows[i], highs[i] = ends
        varies, known = highs > lows, ~np.isnan(lows)
        constant = ~np.where(scaled, varies, known)
        offsets, spans = np.where(scaled & known, lows, 0.0), np.where(scaled & varies, highs - lows, 1.0)
        fills = np.where(constant, 0.0, np.where(scaled, 0.5, (lows + highs) / 2))
        return cls(np.array(places, np.intp), scaled, offsets, spans, fills, constant, wild)

    def without_last(self) -> "Scaling":
        wild = {i: values for i, values in self.wild.items() if i < len(self.places) - 1}
        return Scaling._make([*(array[:-1] for array in self[:-1]), wild])

    def encode(self, cells: Floats) -> Floats:
        """Columns by rows."""
        values = cells[self.places]
        for i, wild in self.wild.items():
            values[i, np.isin(values[i], wild)] = np.nan
        values -= self.offsets[:, None]
        values /= self.spans[:, None]
        np.copyto(values, self.fills[:, None], where=np.isnan(values) | self.constant[:, None])
        return values

    def count_far(self, cells: Floats) -> NDArray[np.intp]:
        """For each column, how many of these cells lie as far out as a wild value."""
        return (np.abs(self.encode(cells) - 0.5) > DISTANCE + 0.5).sum(axis=1) * self.scaled

    def same_as(self, other: "Scaling") -> bool:
        arrays = zip(self[:-1], other[:-1], strict=True)
        return self.wild == other.wild and all(mine.tobytes() == theirs.tobytes() for mine, theirs in arrays)
