"""The few loops over vectors that the rest is built from."""

import math
from typing import Any

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.compiling import fused, inner, reduction, shared

_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the lowest bits
_TAYLOR = tuple(math.log(2) ** power / math.factorial(power) for power in range(13))
_MAGNITUDE = 2**63 - 1
_NEGLIGIBLE = -300.0  # smaller exponents give 0, because arithmetic on subnormal numbers is very slow


@fused
def exp2(x: float) -> float:
    """2ˣ for x up to about 0, to the last bit or two. Unlike the C library's, a loop over it vectorises."""
    rounded = x + _ROUNDER
    c, r = _TAYLOR, x - (rounded - _ROUNDER)
    r2 = r * r
    r4 = r2 * r2
    high = c[9] + r * c[10] + r2 * (c[11] + r * c[12])
    middle = c[5] + r * c[6] + r2 * (c[7] + r * c[8])
    series = 1.0 + r * (c[1] + r * c[2] + r2 * (c[3] + r * c[4]) + r4 * (middle + r4 * high))
    bits = np.float64(series).view(np.int64) + (np.float64(rounded).view(np.int64) << 52)
    return np.int64(bits).view(np.float64) if x > _NEGLIGIBLE else 0.0


@shared
def between(start: Any, end: Any, share: float) -> Any:
    """This share of the way from start to end, and exactly the end at 1."""
    return end if share == 1.0 else start + share * (end - start)


@inner
def rank(value: float) -> int:
    """An integer that orders as `value` does. Minima and maxima vectorise over integers, not over floats."""
    bits = int(np.float64(value).view(np.int64))
    return bits if bits >= 0 else bits ^ _MAGNITUDE


@inner
def unrank(number: int) -> float:
    return np.int64(number if number >= 0 else number ^ _MAGNITUDE).view(np.float64)


@reduction
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@fused
def add_multiple(out: Floats, factor: float, vector: Floats) -> None:
    for i in range(len(out)):
        out[i] += factor * vector[i]


@fused
def add_combination(out: Floats, factors: Floats, matrix: Floats, lines: Ints) -> None:
    """out += Σ factors[k] · matrix[lines[k]], four lines at a time to spare loads and stores of `out`."""
    whole = len(lines) - len(lines) % 4
    for k in range(0, whole, 4):
        a, b, c, d = matrix[lines[k]], matrix[lines[k + 1]], matrix[lines[k + 2]], matrix[lines[k + 3]]
        p, q, r, s = factors[k], factors[k + 1], factors[k + 2], factors[k + 3]
        for i in range(len(out)):
            out[i] += p * a[i] + q * b[i] + r * c[i] + s * d[i]
    for k in range(whole, len(lines)):
        add_multiple(out, factors[k], matrix[lines[k]])


@inner
def _two_sum(total: float, lost: float, value: float) -> tuple[float, float]:
    """Add `value` to `total`, and what that rounds away to `lost` (Knuth)."""
    after = total + value
    kept = after - total
    return after, lost + ((total - (after - kept)) + (value - kept))


@inner
def compensated_sum(values: Floats) -> float:
    total = lost = 0.0
    for i in range(len(values)):
        total, lost = _two_sum(total, lost, values[i])
    return total + lost


@inner
def long_dot(a: Floats, b: Floats) -> float:
    """A dot product that keeps its digits when thousands of terms of one sign precede those of the other."""
    total = lost = 0.0
    for i in range(0, len(a), 128):
        total, lost = _two_sum(total, lost, dot(a[i : i + 128], b[i : i + 128]))
    return total + lost
