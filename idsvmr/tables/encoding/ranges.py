"""The range of each numeric column, less its wild values, such as -9999 for a broken sensor.

Up to three of a column's outermost values are wild if each lies far from the rest (see `_reach`), they fill
one row or at most a tenth of the rows, and the rest has enough rows to show its own spread. A code such as
-9999 need only lie far. A row counts once, or as its weight if that is more.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats

DISTANCE = 10  # how many times the range of the rest a wild value lies outside it
_SUSPECT_DISTANCE = 3  # the same, for a value of the wrong sign or of all nines
_NINES = frozenset(float("9" * digits + end) for digits in range(3, 10) for end in ("", ".9", ".99"))
_MOST_VALUES = 3
_MOST_SHARE = 0.1
_SAMPLE = 256  # rows in which `_may_have_wild` looks for a gap
_FEWEST_ROWS = 8  # above the lowest ordinary value, and below the highest


class Ranges(NamedTuple):
    lows: Floats  #: NaN for a column without values
    highs: Floats
    wild: dict[int, tuple[float, ...]]  #: by column


def ranges_of(cells: Floats, counts: Floats, checked: NDArray[np.bool_]) -> Ranges:
    """``cells`` is columns by rows. Wild values are sought in the columns that ``checked`` marks.

    >>> ranges_of(np.array([[*range(20), -9999.0]]), np.ones(21), np.array([True]))
    Ranges(lows=array([0.]), highs=array([19.]), wild={0: (-9999.0,)})
    """
    lows, highs, wild = _least(cells), _greatest(cells), {}
    suspects = np.flatnonzero(checked & _may_have_wild(cells, lows, highs))
    ordered = np.sort(cells[suspects], axis=1)
    rises = ordered[:, 1:] > ordered[:, :-1]
    for at in np.flatnonzero(np.count_nonzero(rises, axis=1) > 1).tolist():  # two values: none is wild
        i, distinct = int(suspects[at]), ordered[at, 1:][rises[at]]
        bottom = [ordered.item(at, 0), *distinct[:_MOST_VALUES].tolist()]
        top = [*distinct[: -_MOST_VALUES - 2 : -1].tolist(), bottom[0]][: len(bottom)]
        if found := _without_wild(cells[i], counts, bottom, top):
            lows[i], highs[i], wild[i] = found
    return Ranges(lows, highs, wild)


def _may_have_wild(cells: Floats, lows: Floats, highs: Floats) -> NDArray[np.bool_]:
    """Wild values other than codes open a gap of over a quarter of the range, which any sample will show."""
    sample = np.sort(np.column_stack((lows, cells[:, :: 1 + cells.shape[1] // _SAMPLE], highs)), axis=1)
    gapped = _greatest(sample[:, 1:] - sample[:, :-1]) * (_MOST_VALUES + 1) > highs - lows
    return gapped | np.array([-low in _NINES for low in lows.tolist()], bool)


def _least(cells: Floats) -> Floats:
    return np.fmin.reduce(cells, axis=1, initial=np.nan)


def _greatest(cells: Floats) -> Floats:
    return np.fmax.reduce(cells, axis=1, initial=np.nan)


def _without_wild(
    cells: Floats, counts: Floats, bottom: list[float], top: list[float]
) -> tuple[float, float, tuple[float, ...]] | None:
    """The inner range and the wild values, if any. ``bottom`` and ``top`` run from the ends inward."""
    narrowest = top[-1] - bottom[-1]
    if top[0] - bottom[0] < (1 + _SUSPECT_DISTANCE) * narrowest and -bottom[0] not in _NINES:
        return None
    for below, above in sorted(product(range(len(bottom)), repeat=2), key=sum, reverse=True):
        low, high = bottom[below], top[above]
        outermost = (*bottom[:below], *top[:above])
        far = all(max(low - each, each - high) > _reach(each, low) * (high - low) for each in outermost)
        if 0 < len(outermost) <= _MOST_VALUES and low < high and far:
            inner, outer = (cells >= low) & (cells <= high), (cells < low) | (cells > high)
            rare = counts[outer].sum() <= max(1, _MOST_SHARE * counts[inner | outer].sum())
            spread = min(counts[inner & (cells > low)].sum(), counts[inner & (cells < high)].sum())
            if (rare and spread >= _FEWEST_ROWS) or all(-each in _NINES for each in outermost):
                return low, high, outermost
    return None


def _reach(value: float, low: float) -> float:
    """How many ranges from the rest, which starts at ``low``, this value can lie and not be wild."""
    wrong_sign = value < 0 <= low  # a long tail does not explain a negative count or price
    if -value in _NINES:
        return 0 if wrong_sign else 1
    return _SUSPECT_DISTANCE if wrong_sign or value in _NINES else DISTANCE
