"""The Cholesky factor that stands in for the paper's inverse of [0 1ᵀ; 1 Q_SS] (equation 19).

RᵀR = K_SS + κ11ᵀ + a tiny ridge. Since Σθ is fixed, the second term changes no solution, and the sum is
definite exactly when the paper's matrix is regular. A migration updates R in O(|S|²).
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from idsvmr.base import Floats, Ints
from idsvmr.base.compiling import compiled, fused, inner, reduction
from idsvmr.base.vectors import add_multiple, dot
from idsvmr.solver.tolerances import RIDGE

MAX_SUPPORT = 15_000  # the factor and the kernel block of that many rows take 4 GB
_PANEL = 64  # rows that `factorise` finishes at a time


class Factor(NamedTuple):
    """Arrays with spare room: only the first |S| rows and columns are in use."""

    R: Floats  # upper triangular
    ones: Floats  # R⁻ᵀ1, kept up to date because every solve needs it
    members: Ints  # the position of each row of S
    kappa: float

    @classmethod
    def with_room_for(cls, size: int, kappa: float) -> "Factor":
        require_room_for(size)
        # Each row takes an odd number of cache lines, of 8 values, or a column's entries would evict others.
        room = 8 * (((size + 16 + min(size // 4, 256)) // 8 + 1) | 1)
        return cls(np.zeros((room, room)), np.zeros(room), np.zeros(room, np.int64), kappa)

    def enlarged(self, size: int) -> "Factor":
        larger = Factor.with_room_for(size, self.kappa)
        larger.R[:size, :size] = self.R[:size, :size]
        larger.ones[:size], larger.members[:size] = self.ones[:size], self.members[:size]
        return larger


def require_room_for(size: int) -> None:
    if size > MAX_SUPPORT:
        raise MemoryError(
            f"More than {MAX_SUPPORT:,} rows lie exactly on the margin, which is the limit for an exact "
            "model. Ask for a smoother one: lower gamma or C, or raise epsilon."
        )


def factorise(
    block: Callable[[Ints, Ints, Floats], None], members: Ints, kappa: float, allow_cancel: Callable[[], None]
) -> Factor:
    """Factor from scratch, a panel of rows at a time, so that K_SS is never held and Ctrl-C is heard.

    `block(down, across, out)` writes kernel values.
    """
    size = len(members)
    factor = Factor.with_room_for(size, kappa)
    factor.members[:size] = members
    R = factor.R
    for top in range(0, size, _PANEL):
        allow_cancel()
        end = min(top + _PANEL, size)
        panel = np.empty((end - top, size - top))
        block(members[top:end], members[top:], panel)
        panel += kappa
        np.subtract(panel, R[:top, top:end].T @ R[:top, top:size], out=R[top:end, top:size])
        _eliminate(factor, top, end, size)
    return factor


@inner
def _pivot(remainder: float, kappa: float) -> float:
    return math.sqrt(max(remainder, 0.0) + RIDGE * kappa)


@compiled
def _eliminate(factor: Factor, top: int, end: int, size: int) -> None:
    """Finish rows top..end of R. Beyond `end`, `ones` collects minus the part already substituted."""
    R, ones = factor.R, factor.ones
    for k in range(top, end):
        R[k, k] = _pivot(R[k, k], factor.kappa)
        line = R[k, k + 1 : size]
        for j in range(len(line)):
            line[j] /= R[k, k]
        for below in range(k + 1, end):
            add_multiple(R[below, below:size], -R[k, below], R[k, below:size])
        ones[k] = (1.0 + ones[k]) / R[k, k]
        add_multiple(ones[k + 1 : size], -ones[k], line)


@fused
def forward(R: Floats, x: Floats) -> None:
    """x ← R⁻ᵀx, four unknowns at a time."""
    size = len(x)
    whole = size - size % 4
    for k in range(0, whole, 4):
        p = x[k] = x[k] / R[k, k]
        q = x[k + 1] = (x[k + 1] - p * R[k, k + 1]) / R[k + 1, k + 1]
        r = x[k + 2] = (x[k + 2] - p * R[k, k + 2] - q * R[k + 1, k + 2]) / R[k + 2, k + 2]
        x[k + 3] -= p * R[k, k + 3] + q * R[k + 1, k + 3] + r * R[k + 2, k + 3]
        s = x[k + 3] = x[k + 3] / R[k + 3, k + 3]
        rest, a, b, c, d = x[k + 4 :], R[k, k + 4 :], R[k + 1, k + 4 :], R[k + 2, k + 4 :], R[k + 3, k + 4 :]
        for j in range(len(rest)):
            rest[j] -= p * a[j] + q * b[j] + r * c[j] + s * d[j]
    for k in range(whole, size):
        x[k] /= R[k, k]
        add_multiple(x[k + 1 :], -x[k], R[k, k + 1 :])


@reduction
def _backward(R: Floats, x: Floats) -> None:
    """x ← R⁻¹x, four unknowns at a time."""
    odd = len(x) % 4
    for k in range(len(x) - 4, odd - 1, -4):
        known, a, b, c, d = x[k + 4 :], R[k, k + 4 :], R[k + 1, k + 4 :], R[k + 2, k + 4 :], R[k + 3, k + 4 :]
        p = q = r = s = 0.0
        for j in range(len(known)):
            p, q, r, s = p + a[j] * known[j], q + b[j] * known[j], r + c[j] * known[j], s + d[j] * known[j]
        s = x[k + 3] = (x[k + 3] - s) / R[k + 3, k + 3]
        r = x[k + 2] = (x[k + 2] - r - s * R[k + 2, k + 3]) / R[k + 2, k + 2]
        q = x[k + 1] = (x[k + 1] - q - r * R[k + 1, k + 2] - s * R[k + 1, k + 3]) / R[k + 1, k + 1]
        x[k] = (x[k] - p - q * R[k, k + 1] - r * R[k, k + 2] - s * R[k, k + 3]) / R[k, k]
    for k in range(odd - 1, -1, -1):
        x[k] = (x[k] - dot(x[k + 1 :], R[k, k + 1 :])) / R[k, k]


@inner
def solve(factor: Factor, x: Floats, total: float) -> float:
    """Solve K_SS z + b·1 = r with Σz = total, given x = R⁻ᵀr. Overwrite x with z, and return b."""
    ones = factor.ones[: len(x)]
    multiplier = (dot(ones, x) - total) / dot(ones, ones)
    add_multiple(x, -multiplier, ones)
    _backward(factor.R, x)
    if len(x) == 1:
        x[0] = total  # exactly, or a lone row on its bound would seem to move
    return multiplier + factor.kappa * total


@inner
def append(factor: Factor, column: Floats, diagonal: float) -> None:
    """Add a row to S, given its kernel values with itself and the others, which become R's new column."""
    R, size = factor.R, len(column)
    for k in range(size):
        column[k] += factor.kappa
    forward(R, column)
    for k in range(size):
        R[k, size] = column[k]
    R[size, size] = _pivot(diagonal + factor.kappa - dot(column, column), factor.kappa)
    factor.ones[size] = (1.0 - dot(column, factor.ones)) / R[size, size]


@fused
def drop(factor: Factor, size: int, gone: int, x: Floats) -> None:
    """Remove one row of S: delete its column of R, and restore the triangle by Givens rotations.

    If x was R⁻ᵀr, it still is, with that row's entry of r left out.
    """
    R, ones = factor.R, factor.ones
    for k in range(gone):
        line = R[k, gone:size]
        for j in range(len(line) - 1):
            line[j] = line[j + 1]
    for k in range(gone, size - 1):
        upper, lower = R[k, k:size], R[k + 1, k + 1 : size]
        length = math.sqrt(upper[1] * upper[1] + lower[0] * lower[0])
        cos, sin = upper[1] / length, lower[0] / length
        for j in range(len(lower)):
            above, below = upper[j + 1], lower[j]
            upper[j], lower[j] = cos * above + sin * below, cos * below - sin * above
        ones[k], ones[k + 1] = cos * ones[k] + sin * ones[k + 1], cos * ones[k + 1] - sin * ones[k]
        x[k], x[k + 1] = cos * x[k] + sin * x[k + 1], cos * x[k + 1] - sin * x[k]
