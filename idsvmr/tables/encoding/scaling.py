"""The scale of each numeric column, and what its missing cells stand for.

    scaling     offset                   span               a cell x becomes, with u = (x − offset) / span
    robust      centre − span / 2        6 × the spread     ½ + asinh(3 (u − ½)) / 3
    range       the lowest value         the range          u
    standard    the mean                 the deviation      u

So an ordinary column runs from about 0 to 1 under robust scaling too, and a long tail is drawn in. See
`steps` for the spread and the typical value, which a missing cell takes under any scaling. The centre is that
value, rounded again to a multiple of two spreads: each move of it changes every kernel value.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats
from idsvmr.base.taming import tamed
from idsvmr.tables.encoding.missing_codes import MissingCodes
from idsvmr.tables.encoding.steps import Steps, power_of_two, steps_of
from idsvmr.tables.rows import TableRows
from idsvmr.tables.schema import find
from idsvmr.tables.settings import TableSettings

# The quantile that is the spread, and the span in spreads. For a normal column either span is near six
# deviations. The target's takes in more of the tails, since C must be large enough to reach them.
_INPUT_QUANTILE, _INPUT_SPAN = 0.65, 6
_TARGET_QUANTILE, _TARGET_SPAN = 0.95, 3
_FEWEST_BEYOND, _SHARE_BEYOND, _MOST_WIDENING = 4, 0.005, 32
_SCALED_ROLES = ("input", "target")
_OUTLYING = 1.5  # a tamed value counts in the variance as no further out, or one slip would decide gamma
_CANCELLED = 1e-3  # a running sum that has shrunk to this share of its peak has lost digits


class Turnover(NamedTuple):
    """The rows that came and went since a scaling was fitted, under the same settings."""

    cells: Floats  #: columns by rows
    counts: Floats  #: negative for a row that went


class Scales(NamedTuple):
    """Each array has an entry for each numeric column."""

    offsets: Floats
    spans: Floats
    is_tamed: NDArray[np.bool_]
    fills: Floats  #: the value of a missing cell
    is_constant: NDArray[np.bool_]  #: the input is 0 whatever the cell: no value is held, or only one

    def apply(self, values: Floats) -> Floats:
        """Columns by rows."""
        filled = np.where(np.isnan(values), self.fills[:, None], values)
        with np.errstate(over="ignore"):
            scaled = (filled - self.offsets[:, None]) / self.spans[:, None]
        scaled[self.is_tamed] = tamed(scaled[self.is_tamed])
        scaled[self.is_constant] = 0.0
        return scaled

    def same_as(self, other: "Scales") -> bool:
        return all(mine.tobytes() == theirs.tobytes() for mine, theirs in zip(self, other, strict=True))


class Scaling(NamedTuple):
    """Of the numeric and date inputs, and then of a numeric target."""

    places: NDArray[np.intp]  #: among all the columns
    scales: Scales
    codes: MissingCodes
    steps: Steps
    sums: Floats  #: over the rows, of each scaled column and of its square, measured from a missing cell's
    peaks: Floats  #: the largest that each sum of squares has been since it was last computed in full

    @classmethod
    def fit(
        cls,
        rows: TableRows,
        settings: TableSettings,
        earlier: "Scaling | None" = None,
        turnover: Turnover | None = None,
    ) -> "Scaling":
        """Every row has a weight. An ``earlier`` scaling and the ``turnover`` since then only save time."""
        places = [
            i for i, (_, kind, role) in enumerate(rows.columns) if kind != "nominal" and role in _SCALED_ROLES
        ]
        methods, ranges = _methods(rows, places, settings)
        values, counts = rows.cells[places], rows.counts
        codes = MissingCodes.of(values, counts, (methods != "fixed") & (methods != "none"))
        codes.blank_held(values)
        is_target = np.array(places) == len(rows.columns) - 1
        steps = Steps(*np.full((len(Steps._fields), len(places)), -1.0))
        if earlier and turnover and earlier.codes.held == codes.held:
            moved = codes.blank_held(turnover.cells[places])
            steps = earlier.steps.after(moved, np.abs(turnover.counts))
        else:
            earlier = None
        _renew(steps, values, counts, codes, is_target)
        scales = _scales(values, counts, methods, ranges, codes, steps, is_target)
        if earlier and turnover and scales.same_as(earlier.scales):
            sums = earlier.sums + _sums(scales, moved, turnover.counts)
            if (sums[1] >= _CANCELLED * earlier.peaks).all():
                return cls(earlier.places, scales, codes, steps, sums, np.maximum(earlier.peaks, sums[1]))
        sums = _sums(scales, values, counts)
        return cls(np.array(places, np.intp), scales, codes, steps, sums, sums[1])

    def encode(self, cells: Floats) -> Floats:
        """Columns by rows."""
        return self.scales.apply(self.codes.blank_held(cells[self.places]))

    def variances(self, count: float) -> Floats:
        """Of the scaled columns, with far values drawn in, over the ``count`` rows held."""
        means, squares = self.sums / count
        return np.maximum(squares - means**2, 0.0)


def _methods(rows: TableRows, places: list[int], settings: TableSettings) -> tuple[NDArray[np.str_], Floats]:
    """Each column's scaling, or "none" or "fixed"; and the ends of the fixed ranges."""
    columns = [rows.columns[i] for i in places]
    # Dates are always scaled, since they have no natural unit.
    methods: list[object] = [
        settings.scale or ("range" if each.kind == "date" else "none") for each in columns
    ]
    names, ranges = [each.name for each in columns], np.zeros((2, len(columns)))
    for name, ends in settings.ranges.items():
        i = names.index(find(name, names, "the numeric part of the model"))
        methods[i], ranges[:, i] = "fixed", ends
    return np.array(methods, str), ranges


def _renew(
    steps: Steps, values: Floats, counts: Floats, codes: MissingCodes, is_target: NDArray[np.bool_]
) -> None:
    """Compute the steps of each column whose allowance has run out, in place."""
    varies = codes.highs > codes.lows
    for i in np.flatnonzero((steps.allowance <= 0) & varies).tolist():
        found = steps_of(values[i], counts, _TARGET_QUANTILE if is_target[i] else _INPUT_QUANTILE)
        for array, value in zip(steps, found, strict=True):
            array[i] = value
    if not varies.all():
        steps.typical[~varies] = np.nan_to_num(codes.lows[~varies])
        steps.spread[~varies] = steps.allowance[~varies] = steps.median_cost[~varies] = 0.0


def _scales(
    values: Floats,
    counts: Floats,
    methods: NDArray[np.str_],
    ranges: Floats,
    codes: MissingCodes,
    steps: Steps,
    is_target: NDArray[np.bool_],
) -> Scales:
    is_robust, is_fixed, is_raw = methods == "robust", methods == "fixed", methods == "none"
    robust_spans = steps.spread * np.where(is_target, _TARGET_SPAN, _INPUT_SPAN)
    is_robust &= steps.spread > 0
    coarse = np.where(is_robust, 2 * steps.spread, 1.0)
    if (is_robust & is_target).any():
        robust_spans[-1] = _reaching(np.abs(values[-1] - steps.typical[-1]), counts, robust_spans[-1])
    offsets = np.where(
        is_robust,
        np.round(steps.typical / coarse) * coarse - robust_spans / 2,
        np.where(is_fixed, ranges[0], codes.lows),
    )
    spans = np.where(is_robust, robust_spans, np.where(is_fixed, ranges[1], codes.highs) - offsets)
    for i in np.flatnonzero((methods == "standard") & (spans > 0)).tolist():
        known = ~np.isnan(values[i])
        offsets[i] = np.average(values[i, known], weights=counts[known])
        spans[i] = np.average((values[i, known] - offsets[i]) ** 2, weights=counts[known]) ** 0.5
    is_empty, is_flat = np.isnan(codes.lows), ~(spans > 0)
    offsets[is_raw | np.isnan(offsets)], spans[is_raw | is_flat] = 0.0, 1.0
    fills = np.where(is_empty & is_fixed, offsets + spans / 2, steps.typical)
    return Scales(offsets, spans, is_robust & ~is_target, fills, np.where(is_raw, is_empty, is_flat))


def _reaching(distances: Floats, counts: Floats, span: float) -> float:
    """The target's span, widened for a few rows that lie beyond it, as those on a dear plan do.

    C must be large enough for them to pull the model that far. Fewer or further rows may well be slips.
    """
    beyond = np.flatnonzero((distances > span) & (distances <= _MOST_WIDENING * span))
    beyond = beyond[np.argsort(-distances[beyond])]
    enough = counts[beyond].cumsum() >= max(_FEWEST_BEYOND, _SHARE_BEYOND * counts.sum())
    return span * float(power_of_two(distances[beyond[enough.argmax()]] / span)) if enough.any() else span


def _sums(scales: Scales, values: Floats, counts: Floats) -> Floats:
    scaled = scales.apply(np.column_stack((scales.fills, values)))
    shifted = scaled[:, 1:] - scaled[:, :1]
    shifted[scales.is_tamed] = shifted[scales.is_tamed].clip(-_OUTLYING, _OUTLYING)
    with np.errstate(over="ignore"):
        return np.array([shifted @ counts, np.square(shifted) @ counts])
