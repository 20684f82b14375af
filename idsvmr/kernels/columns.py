"""A cache of the kernel columns of the rows in S, whose θ changes in every update."""

import numpy as np
from numpy.typing import NDArray

from idsvmr.base import Floats, Ints, WorkContext
from idsvmr.base.compiling import compiled
from idsvmr.base.vectors import add_combination
from idsvmr.kernels.source import KernelSource

_PANEL = 128  # columns that `product` holds at once


class ColumnCache:
    """Columns are stored as the lines of a matrix, as many as the budget allows; others are computed.

    `rows` always means all of a machine's rows. Rows may be appended between calls, but not reordered.
    """

    def __init__(self, capacity: int, budget: float) -> None:
        self.budget = budget  # bytes
        self._most = int(budget / (8 * capacity))
        self._values = np.empty((0, capacity))
        self._owners = np.empty(0, np.int64)  # the position whose column each line holds
        self._lines = np.full(capacity, -1)  # the reverse
        self._used = 0
        self._known_rows = 0

    def block(self, rows: KernelSource, down: Ints, across: Ints, out: Floats) -> None:
        """Write K[down, across] into the top left of `out`."""
        self._catch_up(rows)
        missing = np.empty(len(down), np.int64)
        missing = missing[: _copy_block(self._values, self._lines, down, across, out, missing)]
        if len(missing) == len(down):
            rows.part(down).fill(rows.part(across), out)
        elif len(missing):
            for part, span, values in rows.part(down[missing]).tiles(rows.part(across)):
                out[:, : len(across)][missing[part], span] = values

    def square(self, rows: KernelSource, positions: Ints, out: Floats, context: WorkContext) -> None:
        """Write K[positions, positions] into `out`."""
        if 2 * np.count_nonzero(self._lines[positions] < 0) < len(positions):
            self.block(rows, positions, positions, out)
        else:
            rows.part(positions).fill_symmetric(out, context.allow_cancel)

    def product(self, rows: KernelSource, down: Ints, factors: Floats, across: Ints) -> Floats:
        """factors @ K[down, across]"""
        out, buffer = np.zeros(len(across)), np.empty((min(len(down), _PANEL), len(across)))
        for top in range(0, len(down), _PANEL):
            part = factors[top : top + _PANEL]
            self.block(rows, down[top : top + _PANEL], across, buffer)
            out += part @ buffer[: len(part)]
        return out

    def store_from(
        self, rows: KernelSource, positions: Ints, K: Floats, lines: Ints, keep: NDArray[np.bool_]
    ) -> None:
        """Store those columns at `positions` that `keep` flags. K[lines] has them already computed."""
        self._catch_up(rows)
        wanted = keep[positions] & (self._lines[positions] < 0)
        for line, source in zip(self._claim(positions[wanted], keep), lines[wanted], strict=False):
            self._values[line, : self._known_rows] = K[source]

    def add_to(
        self,
        f: Floats,
        rows: KernelSource,
        positions: Ints,
        factors: Floats,
        keep: NDArray[np.bool_],
        context: WorkContext,
    ) -> None:
        """f += K[:, positions] @ factors. Columns flagged in `keep` are worth storing."""
        self._catch_up(rows)
        missing, rest = _add_stored(f, self._values, self._lines, positions, factors)
        if len(missing):
            stored = self._store(rows, missing[keep[missing]], keep, context)
            if stored:
                missing, rest = _add_stored(f, self._values, self._lines, missing, rest)
        if len(missing):
            f += rows.part(missing).expand(rest, rows, context)

    def _store(
        self, rows: KernelSource, positions: Ints, keep: NDArray[np.bool_], context: WorkContext
    ) -> int:
        """Compute and store as many of these columns as there is room for."""
        lines = self._claim(positions, keep)
        if len(lines):
            for part, span, values in rows.part(positions[: len(lines)]).tiles(rows):
                self._values[:, : self._known_rows][lines[part], span] = values
                context.allow_cancel()
        return len(lines)

    def _claim(self, positions: Ints, keep: NDArray[np.bool_]) -> Ints:
        """Lines for the first of these columns, as many as there is room for. The caller fills them."""
        lines = self._vacate(len(positions), keep) if len(positions) else positions
        self._owners[lines], self._lines[positions[: len(lines)]] = positions[: len(lines)], lines
        return lines

    def _vacate(self, wanted: int, keep: NDArray[np.bool_]) -> Ints:
        """Lines to overwrite: unused ones, then those of rows that have left S, then new ones."""
        if self._used + wanted <= len(self._owners):
            stale = self._owners[:0]
        else:
            stale = np.flatnonzero(~keep[self._owners[: self._used]])[-wanted:]
            self._lines[self._owners[stale]] = -1
            self._make_room(self._used + wanted - len(stale))
        first, self._used = self._used, min(self._used + wanted - len(stale), len(self._owners))
        return np.concatenate([stale, np.arange(first, self._used)])

    def _make_room(self, needed: int) -> None:
        room = min(needed * 3 // 2 + 16, self._most)
        if needed > len(self._owners) < room:
            values = np.empty((room, len(self._lines)))
            values[: self._used, : self._known_rows] = self._values[: self._used, : self._known_rows]
            self._values, self._owners = values, np.resize(self._owners, room)

    def _catch_up(self, rows: KernelSource) -> None:
        """Lengthen the stored columns by the rows appended since the last call."""
        new = slice(self._known_rows, len(rows.slots))
        if self._used and new.start < new.stop:
            owners = rows.part(self._owners[: self._used])
            self._values[: self._used, new] = owners.matrix(rows.part(new))
        self._known_rows = new.stop


def _add_stored(
    f: Floats, values: Floats, lines: Ints, positions: Ints, factors: Floats
) -> tuple[Ints, Floats]:
    """Add the columns that are stored, and return the positions and factors of the others."""
    indices, sorted_factors = np.empty_like(positions), np.empty_like(factors)
    stored = _split_and_add(f, values, lines, positions, factors, indices, sorted_factors)
    return indices[stored:], sorted_factors[stored:]


@compiled
def _split_and_add(
    f: Floats, values: Floats, lines: Ints, positions: Ints, factors: Floats, indices: Ints, split: Floats
) -> int:
    """`indices` and `split` get the stored columns' lines and factors, then the others' positions."""
    stored, missing = 0, len(positions)
    for k in range(len(positions)):
        if lines[positions[k]] >= 0:
            indices[stored], split[stored] = lines[positions[k]], factors[k]
            stored += 1
        else:
            missing -= 1
            indices[missing], split[missing] = positions[k], factors[k]
    add_combination(f, split, values, indices[:stored])
    return stored


@compiled
def _copy_block(values: Floats, lines: Ints, down: Ints, across: Ints, out: Floats, missing: Ints) -> int:
    """Copy the columns that are stored. List the others in `missing`, and return how many they are."""
    count = 0
    for k in range(len(down)):
        if lines[down[k]] < 0:
            missing[count] = k
            count += 1
            continue
        source, target = values[lines[down[k]]], out[k]
        for j in range(len(across)):
            target[j] = source[np.uint64(across[j])]  # unsigned, to spare numba's test for a negative index
    return count
