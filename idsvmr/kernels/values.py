"""The kernels, and their values at a few rows.

A kernel is a measure of two rows (their squared distance or their inner product) and a function of that
measure. To add one, name it in NAMES and give it a branch in `apply`.
"""

import math
from typing import NamedTuple

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.compiling import Index, compiled, fused, inner, reduction
from idsvmr.base.vectors import dot, exp2

NAMES = ("rbf", "linear", "poly")
RBF, LINEAR, POLY = range(len(NAMES))


class Kernel(NamedTuple):
    kind: int
    gamma: float
    coef0: float
    degree: int


@fused
def apply(kernel: Kernel, values: Floats) -> None:
    """Turn measures into kernel values, in place."""
    if kernel.kind == RBF:
        rate = -min(kernel.gamma, 1e308) / math.log(2)
        for i in range(len(values)):
            values[i] = exp2(rate * values[i])
    elif kernel.kind == POLY:
        for i in range(len(values)):
            values[i] = _power(kernel.gamma * values[i] + kernel.coef0, kernel.degree)


@inner
def _power(base: float, degree: int) -> float:
    if degree <= 3:  # spelled out, so that the usual degrees vectorise
        return (base if degree > 0 else 1.0) * (base if degree > 1 else 1.0) * (base if degree > 2 else 1.0)
    result = base
    for _ in range(degree - 1):
        result *= base
    return result


@reduction
def _term(by_distance: bool, a: float, b: float) -> float:
    return (a - b) * (a - b) if by_distance else a * b


@reduction
def measure_pair(kernel: Kernel, a: Floats, b: Floats) -> float:
    total = 0.0
    for k in range(len(a)):
        total += _term(kernel.kind == RBF, a[k], b[k])
    return total


@reduction
def _measure(kernel: Kernel, point: Floats, X: Floats, slots: Ints, out: Floats, stride: Index) -> None:
    """Measure `point` against the rows X[slots], four at a time so that their sums overlap."""
    by_distance = kernel.kind == RBF
    whole = len(slots) - len(slots) % 4
    for i in range(0, whole, 4):
        a, b, c, d = X[slots[i]], X[slots[i + 1]], X[slots[i + 2]], X[slots[i + 3]]
        p = q = r = s = 0.0
        for k in range(len(point)):
            p += _term(by_distance, a[k], point[k])
            q += _term(by_distance, b[k], point[k])
            r += _term(by_distance, c[k], point[k])
            s += _term(by_distance, d[k], point[k])
        at = i * stride
        out[at], out[at + stride], out[at + 2 * stride], out[at + 3 * stride] = p, q, r, s
    for i in range(whole, len(slots)):
        out[i * stride] = measure_pair(kernel, X[slots[i]], point)


@inner
def column(kernel: Kernel, point: Floats, X: Floats, slots: Ints, out: Floats) -> None:
    """out[i] = k(X[slots[i]], point)"""
    _measure(kernel, point, X, slots, out, np.int64(1))
    apply(kernel, out)


@reduction
def column_of_transposed(kernel: Kernel, T: Floats, P: Floats, j: Index, out: Floats) -> None:
    """out[i] = k(T[:, i], P[:, j]). Twice as fast as `column`, for rows that are worth transposing."""
    by_distance = kernel.kind == RBF
    whole = len(T) - len(T) % 4
    for i in range(len(out)):
        out[i] = 0.0
    for k in range(0, whole, 4):
        a, b, c, d = T[k], T[k + 1], T[k + 2], T[k + 3]
        p, q, r, s = P[k, j], P[k + 1, j], P[k + 2, j], P[k + 3, j]
        for i in range(len(out)):
            first = _term(by_distance, a[i], p) + _term(by_distance, b[i], q)
            out[i] += first + _term(by_distance, c[i], r) + _term(by_distance, d[i], s)
    for k in range(whole, len(T)):
        a, p = T[k], P[k, j]
        for i in range(len(out)):
            out[i] += _term(by_distance, a[i], p)
    apply(kernel, out)


@compiled
def fill_directly(kernel: Kernel, A: Floats, a: Ints, B: Floats, b: Ints, out: Floats) -> None:
    """Fill the flattened matrix k(A[a], B[b]), running along its longer side."""
    if len(a) <= len(b):
        for i in range(len(a)):
            _measure(kernel, A[a[i]], B, b, out[i * len(b) :], np.int64(1))
    else:
        for j in range(len(b)):
            _measure(kernel, B[b[j]], A, a, out[j:], len(b))
    apply(kernel, out)


@inner
def diagonal(kernel: Kernel, X: Floats, slots: Ints, out: Floats) -> None:
    """out[i] = k(x, x) at x = X[slots[i]]"""
    for i in range(len(slots)):
        out[i] = 0.0 if kernel.kind == RBF else dot(X[slots[i]], X[slots[i]])
    apply(kernel, out)
