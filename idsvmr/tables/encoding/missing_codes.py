"""Numbers that stand for a missing value, such as -9999 from a broken sensor.

Only a run of nines can be such a code, and only if it lies well outside its column's other values. A plain
999 is too common as a price or a count to be one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats

_NINES = [float("9" * digits + end) for digits in range(3, 10) for end in ("", ".9", ".99")]
_CANDIDATES = frozenset([*(-each for each in _NINES), *_NINES]) - {999.0, 999.99}
_ARRAY = np.array(sorted(_CANDIDATES))
# A code is more than so many times the size of any other value. A long tail seldom points downward.
_POSITIVE_FACTOR, _NEGATIVE_FACTOR = 5, 2
_MOST_SHARE = 0.1  # of the rows; a positive value that fills more is a group of its own


class MissingCodes(NamedTuple):
    """The codes in some columns, and each column's range without them.

    >>> MissingCodes.of(np.array([[3, 7, -9999.0], [3, 7, 499]]), np.ones(3), np.array([True, True]))
    MissingCodes(lows=array([3., 3.]), highs=array([  7., 499.]), held={0: (-9999.0,)}, sought=...)
    """

    lows: Floats  #: NaN for a column without values
    highs: Floats
    held: dict[int, tuple[float, ...]]  #: the codes that were found, by column
    sought: NDArray[np.bool_]  #: the columns that may have codes

    @classmethod
    def of(cls, values: Floats, counts: Floats, sought: NDArray[np.bool_]) -> "MissingCodes":
        """``values`` is columns by rows, and ``counts`` weigh the rows."""
        (lows, highs), held = _range_of(values), {}
        for i, ends in enumerate(zip(lows.tolist(), highs.tolist(), strict=True)):
            if sought[i] and not _CANDIDATES.isdisjoint(ends):
                is_candidate = np.isin(values[i], _ARRAY)
                low, high = map(float, _range_of(values[i, ~is_candidate]))
                candidates = np.unique(values[i, is_candidate]).tolist()
                most = max(1, _MOST_SHARE * counts.sum())
                rare = (each for each in candidates if each < 0 or counts[values[i] == each].sum() <= most)
                if codes := tuple(each for each in rare if _is_code(each, low, high)):
                    held[i] = codes
                    lows[i], highs[i] = _range_of(values[i, ~np.isin(values[i], codes)])
        return cls(lows, highs, held, sought)

    def blank_held(self, values: Floats) -> Floats:
        """Make the codes that were found NaN, in place."""
        for i, codes in self.held.items():
            values[i, np.isin(values[i], codes)] = np.nan
        return values

    def blank_all(self, values: Floats) -> Floats:
        """Likewise for later rows, which may bring a code that no held row has."""
        outside = (values < self.lows[:, None]) | (values > self.highs[:, None])
        for i in np.flatnonzero(outside.any(axis=1) & self.sought).tolist():
            for value in _CANDIDATES.intersection(values[i, outside[i]].tolist()):
                if _is_code(value, self.lows[i], self.highs[i]):
                    values[i, values[i] == value] = np.nan
        return self.blank_held(values)


def _is_code(value: float, low: float, high: float) -> bool:
    """``low`` and ``high`` bound the column's other values, and are NaN if it has none."""
    size = max(abs(low), abs(high))
    if value > 0:
        return value > _POSITIVE_FACTOR * size
    return not low < 0 or -value > _NEGATIVE_FACTOR * size


def _range_of(values: Floats) -> tuple[Floats, Floats]:
    return np.fmin.reduce(values, axis=-1, initial=np.nan), np.fmax.reduce(values, axis=-1, initial=np.nan)
