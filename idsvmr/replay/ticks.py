"""Ticks at round values in the file's units, for an axis that is bent as a logarithmic one is, or dated."""

import math
from collections.abc import Iterator
from itertools import chain, takewhile

import numpy as np

from idsvmr.base import Floats
from idsvmr.replay.columns import Axis
from idsvmr.replay.dates import as_dates, as_days, date_texts

Ticks = list[tuple[float, str]]  # each a place and its text

_DIGITS = 12  # the most that a tick has
_POWERS = np.outer((-1, 0, 1), 10.0 ** np.arange(-150, 150)).ravel() + 0.0
_UNEVEN = 2.5  # equal steps are used unless one would be drawn this many times as long as another
_DATE_STEPS = {
    "Y": (1000, 500, 200, 100, 50, 20, 10, 5, 2, 1),
    "M": (6, 3, 2, 1),
    "D": (14, 7, 2, 1),
    "h": (12, 6, 3, 1),
    "m": (30, 15, 5, 2, 1),
    "s": (30, 15, 5, 2, 1),
    "ms": (500, 200, 100, 50, 20, 10, 5, 2, 1),
}


def ticks_of(axis: Axis | None, start: float, end: float, most: float) -> Ticks | None:
    """Up to about `most`, between two places on a plot. None if a plot's own ticks are right.

    >>> [text for _, text in ticks_of(Axis("income", scale=100, is_tamed=True), 0, 350, 8)]
    ['0', '100', '1000', '10000', '100000']
    """
    if axis is None or not (axis.is_tamed or axis.is_date):
        return None
    gap = (end - start) / max(most, 3)
    values = _in_equal_steps(axis, start, end, gap) or _roundest(axis, start, end, gap)
    texts = date_texts(as_dates(values)) if axis.is_date else list(map(_number_text, values))
    return list(zip(axis.place_of(np.array(values)).tolist(), texts, strict=True))


def _in_equal_steps(axis: Axis, start: float, end: float, gap: float) -> list[float]:
    """The finest that leave this gap, or none if the axis bends too much."""

    def fit(values: Floats) -> bool:
        return bool((np.diff(axis.place_of(values)) >= gap).all())

    *_, values = np.empty(0), *takewhile(fit, _round_values(axis, start, end))
    places = axis.place_of(values)
    if len(places) < 3 or np.diff([start, *places, end]).max() > _UNEVEN * np.diff(places).min():
        return []
    return list(values.tolist())


def _roundest(axis: Axis, start: float, end: float, gap: float) -> list[float]:
    """The roundest value in this stretch, and so on to each side of it."""
    if end - start < gap / 3:  # too short to be likely to hold a round value
        return []
    candidates = chain([_powers_of_ten(axis, start, end)], _round_values(axis, start, end))
    values = next(filter(len, candidates), None)
    if values is None:
        return []
    value = float(min(values, key=abs))
    place = float(axis.place_of(value))
    if not start - gap / 2 <= place <= end + gap / 2:  # the stretch lies beyond any value
        return []
    return [*_roundest(axis, start, place - gap, gap), value, *_roundest(axis, place + gap, end, gap)]


def _powers_of_ten(axis: Axis, start: float, end: float) -> Floats:
    """Those between two places, with 0. They suit a long tail best."""
    inside = (axis.value_at(start) <= _POWERS) & (axis.value_at(end) >= _POWERS)
    return np.empty(0) if axis.is_date else _POWERS[inside]


def _round_values(axis: Axis, start: float, end: float) -> Iterator[Floats]:
    """Those between two places, in ever finer steps."""
    low, high = float(axis.value_at(start)), float(axis.value_at(end))
    if not low < high:
        return iter(())
    return _round_dates(low, high) if axis.is_date else _round_numbers(low, high)


def _round_numbers(low: float, high: float) -> Iterator[Floats]:
    top = math.ceil(math.log10(max(-low, high)))
    for exponent in range(top, max(top - _DIGITS, -300), -1):
        for digit in (5, 2, 1):
            yield _multiples(digit * 10.0**exponent, low, high)


def _round_dates(low: float, high: float) -> Iterator[Floats]:
    for unit, steps in _DATE_STEPS.items():
        origin = 1970 if unit == "Y" else 0
        first, last = as_dates([low, high]).astype(f"M8[{unit}]").astype(np.int64) + origin
        for step in steps:
            days = as_days((_multiples(step, first, last).astype(np.int64) - origin).astype(f"M8[{unit}]"))
            yield days[(days >= low) & (days <= high)]


def _multiples(step: float, low: float, high: float) -> Floats:
    return np.arange(math.ceil(low / step), math.floor(high / step) + 1, dtype=np.float64) * step


def _number_text(value: float) -> str:
    """
    >>> _number_text(0.1 * 3), _number_text(1250000.0), _number_text(2e9)
    ('0.3', '1250000', '2e+09')
    """
    full = f"{value:.{_DIGITS}g}"
    short = np.format_float_scientific(float(full), trim="-")
    return short if len(full) > max(7, len(short)) else full
