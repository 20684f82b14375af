"""Compiled loops that give any kernel's values between rows of dense arrays."""

from collections.abc import Callable
from types import FunctionType

import numpy as np

from idsvmr.base import Floats, Ints
from idsvmr.base.compiling import Index, compiled, fused, inner, reduction
from idsvmr.base.vectors import exp2, long_dot
from idsvmr.kernels.definitions import KERNELS, NAMES, Kernel, measure_term

_term = reduction(measure_term)


def _formulas_from(kind: int) -> Callable[[Kernel, Floats], None]:
    """Compile a loop that applies this kernel's formula, and leaves any other kernel to the next loop."""
    plain, is_last = KERNELS[NAMES[kind]].formula, kind == len(NAMES) - 1
    formula = fused(FunctionType(plain.__code__, plain.__globals__ | {"exp2": exp2}))  # ours vectorises

    def apply_own(kernel: Kernel, values: Floats) -> None:
        for i in range(len(values)):
            values[i] = formula(kernel, values[i])

    def choose(kernel: Kernel, values: Floats) -> None:
        if kernel.kind == kind:
            own(kernel, values)
        else:
            later(kernel, values)

    for function in (apply_own, choose):
        function.__qualname__ += f"_{kind}"  # numba links machine code by name
    own = fused(apply_own)
    if is_last:
        return own
    later = _formulas_from(kind + 1)
    return inner(choose)


#: apply(kernel, values) turns measures into kernel values, in place.
apply = _formulas_from(0)


@reduction
def measure_pair(kernel: Kernel, a: Floats, b: Floats) -> float:
    total = 0.0
    for k in range(len(a)):
        total += _term(kernel.measure, a[k], b[k])
    return total


@reduction
def _measure(kernel: Kernel, point: Floats, X: Floats, slots: Ints, out: Floats, stride: Index) -> None:
    """Measure `point` against the rows X[slots], four at a time so that their sums overlap.

    The results go to every `stride`-th entry of `out`.
    """
    measure = kernel.measure
    whole = len(slots) - len(slots) % 4
    for i in range(0, whole, 4):
        a, b, c, d = X[slots[i]], X[slots[i + 1]], X[slots[i + 2]], X[slots[i + 3]]
        p = q = r = s = 0.0
        for k in range(len(point)):
            p += _term(measure, a[k], point[k])
            q += _term(measure, b[k], point[k])
            r += _term(measure, c[k], point[k])
            s += _term(measure, d[k], point[k])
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
    measure = kernel.measure
    whole = len(T) - len(T) % 4
    for i in range(len(out)):
        out[i] = 0.0
    for k in range(0, whole, 4):
        a, b, c, d = T[k], T[k + 1], T[k + 2], T[k + 3]
        p, q, r, s = P[k, j], P[k + 1, j], P[k + 2, j], P[k + 3, j]
        for i in range(len(out)):
            first = _term(measure, a[i], p) + _term(measure, b[i], q)
            out[i] += first + _term(measure, c[i], r) + _term(measure, d[i], s)
    for k in range(whole, len(T)):
        a, p = T[k], P[k, j]
        for i in range(len(out)):
            out[i] += _term(measure, a[i], p)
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


@compiled
def diagonal(kernel: Kernel, X: Floats, slots: Ints, out: Floats) -> None:
    """out[i] = k(x, x) at x = X[slots[i]]"""
    for i in range(len(slots)):
        out[i] = measure_pair(kernel, X[slots[i]], X[slots[i]])
    apply(kernel, out)


@compiled
def expand_at_few(
    kernel: Kernel, A: Floats, a: Ints, theta: Floats, B: Floats, b: Ints, scratch: Floats, out: Floats
) -> None:
    """out = theta @ k(A[a], B[b]), skipping the θ that are 0. `scratch` is 3 × len(a)."""
    factors, values, slots, size = scratch[0], scratch[1], scratch[2].view(np.int64), 0
    for i in range(len(a)):
        factors[size], slots[size] = theta[i], a[i]
        size += theta[i] != 0
    for j in range(len(b)):
        column(kernel, B[b[j]], A, slots[:size], values[:size])
        out[j] = long_dot(factors[:size], values[:size])
