"""Drives one row's θ to 0 on a tableau, by complementary pivoting (Lemke, 1965).

The KKT conditions put each row's pair (θ, u), where u = −h, on a rising curve of five straight pieces. On
each piece one of the two is fixed, and the other, which is the row's *basic* variable, can move:

    piece     0         1            2            3            4
    set       E         S            O            S            E
    moves     u ≤ −ε    lo ≤ θ ≤ 0   −ε ≤ u ≤ ε   0 ≤ θ ≤ hi   ε ≤ u

One variable, the *driver*, is moved on purpose, and each *column* of the tableau holds a basic variable that
responds. The first of those to reach the end of its piece gives its column to the driver, which is a pivot.
Its row goes on to the next piece, and that piece's variable is the new driver.

This visits the migrations that `solver.path` would, and an empty S or a dependent row is no special case. The
tableau is never changed. A pivot is kept as a line of rates, so the kth step costs k lines, not |S|.
"""

from typing import NamedTuple

import numpy as np

from idsvmr.base import Floats, Ints
from idsvmr.base.compiling import compiled, inner
from idsvmr.base.vectors import add_multiple, rank
from idsvmr.solver.tolerances import Slack

MIDDLE = 2  # a row's piece is this plus its state
_MOST_COLUMNS = 2**16  # a column's index goes in the lowest bits of a rank, so that a maximum finds it too
_MOST_STEPS = 500
_REMOVED = -1  # in place of a row: the θ that is driven to 0
_TINY = 1e-300  # in place of a distance of 0


class Basis(NamedTuple):
    """The tableau's rows, in the solution that every removal starts from."""

    lines: Floats  # see `Tableau`
    ends: Floats  # rows × pieces × (lower, upper): the range of the variable that moves on that piece
    pieces: Ints
    theta: Floats
    values: Floats  # of each row's basic variable
    slack: Slack


class Workspace(NamedTuple):
    """The state of one removal."""

    pieces: Ints  # by row
    rows: Ints  # whose variable each column holds. The next three are by column too
    values: Floats
    lower: Floats  # the ends of the variable's piece, widened by the slack
    upper: Floats
    rates: Floats  # a line for each pivot
    pivot_columns: Ints

    @classmethod
    def sized_for(cls, start: Basis) -> "Workspace":
        width = len(start.pieces)
        (pieces, rows), (values, lower, upper) = np.empty((2, width), np.int64), np.empty((3, width))
        steps = min(20 + 4 * width, _MOST_STEPS)  # enough for every row to cross all its pieces
        return cls(pieces, rows, values, lower, upper, np.empty((steps, width)), np.empty(steps, np.int64))


def ends_of_pieces(lo: Floats, hi: Floats, epsilon: float) -> Floats:
    """The table above, for each row. Where θ cannot take a sign, the middle piece has no end on that side."""
    ends = np.empty((len(lo), 5, 2))
    ends[:] = [(-np.inf, -epsilon), (0, 0), (-epsilon, epsilon), (0, 0), (epsilon, np.inf)]
    ends[:, 1, 0], ends[:, 3, 1], ends[lo == 0, 2, 0], ends[hi == 0, 2, 1] = lo, hi, -np.inf, np.inf
    return ends


@compiled
def remove_each(
    start: Basis, work: Workspace, rows: Ints, removed: Floats, lines: Floats, thetas: Floats
) -> None:
    """For each θ in `removed`, write the tableau's θ without it, or a NaN if the path did not end.

    `rows` gives each one's row of the tableau, or −1. Those that have none use up `lines` in order.
    """
    used = 0
    for j in range(len(rows)):
        line = start.lines[rows[j]] if rows[j] >= 0 else lines[used]
        used += rows[j] < 0
        _reset(start, work, thetas[j])
        if not _remove(start, work, rows[j], removed[j], line, thetas[j]):
            thetas[j, 0] = np.nan


@inner
def _reset(start: Basis, work: Workspace, theta: Floats) -> None:
    for i in range(len(theta)):
        theta[i], work.pieces[i] = start.theta[i], start.pieces[i]
        _make_basic(start, work, i, i, start.values[i])


@inner
def _make_basic(start: Basis, work: Workspace, column: int, row: int, value: float) -> None:
    """Give a column to the variable of this row's piece."""
    piece = work.pieces[row]
    slack = start.slack.theta if piece % 2 else start.slack.h
    work.rows[column], work.values[column] = row, value
    work.lower[column] = start.ends[row, piece, 0] - slack
    work.upper[column] = start.ends[row, piece, 1] + slack


@inner
def _make_removed_basic(work: Workspace, column: int, value: float, removed: float) -> None:
    """Give a column to the θ that is being removed. Its only limit is 0."""
    work.rows[column], work.values[column] = _REMOVED, value
    work.lower[column], work.upper[column] = (0.0, np.inf) if removed > 0 else (-np.inf, 0.0)


@inner
def _remove(start: Basis, work: Workspace, own_row: int, removed: float, line: Floats, theta: Floats) -> bool:
    """Pivot until the θ `removed` has reached 0, and return whether it did. Its row's u has no limits.

    The driver belongs to `row`. It stands at `value`, and moves in `direction` by at most `length`, which
    takes it to the end of its own piece.
    """
    row, direction, value, length = _REMOVED, -1.0 if removed > 0 else 1.0, removed, abs(removed)
    if own_row >= 0 and start.pieces[own_row] % 2:  # in S its θ is basic, so its u must drive
        _make_removed_basic(work, own_row, removed, removed)
        row, direction, value, length = own_row, -direction, 0.0, np.inf
    elif own_row >= 0:
        work.lower[own_row], work.upper[own_row] = -np.inf, np.inf
    pivots = 0
    for _ in range(len(work.pivot_columns)):
        rates = work.rates[pivots]
        _find_rates(start, work, pivots, row, line if row in (own_row, _REMOVED) else line[:0])
        column, step = _ratio_test(start, work, rates, direction, length)
        if step == np.inf:
            return False
        add_multiple(work.values, direction * step, rates)
        value += direction * step
        if column >= 0:
            blocker, direction = work.rows[column], 1.0 if direction * rates[column] > 0 else -1.0
            if row == _REMOVED:
                _make_removed_basic(work, column, value, removed)
            else:
                _make_basic(start, work, column, row, value)
                if row == own_row:
                    work.lower[column], work.upper[column] = -np.inf, np.inf
            row, work.pivot_columns[pivots] = blocker, column
            pivots += 1
        if row == _REMOVED:
            _read_theta(work, own_row, theta)
            return True
        value, length = _enter_next_piece(start, work, row, direction, theta)
    return False


@inner
def _find_rates(start: Basis, work: Workspace, pivots: int, row: int, line: Floats) -> None:
    """Every column's rate, per unit of the driver: its rates at the start, carried through each pivot since.

    `line` has the rates at the start if the driver belongs to the row that is removed, and is else empty.
    """
    rates = work.rates[pivots]
    if len(line) == 0 and (work.pieces[row] - start.pieces[row]) % 2 == 0:  # the driver started as basic
        for i in range(len(rates)):
            rates[i] = 0.0
        rates[row] = -1.0
    else:
        source = line if len(line) else start.lines[row]
        for i in range(len(rates)):
            rates[i] = source[i]
    for k in range(pivots):
        column = work.pivot_columns[k]
        rate = -rates[column] / work.rates[k, column]
        if rate != 0.0:
            add_multiple(rates, rate, work.rates[k])
            rates[column] = rate


@inner
def _ratio_test(
    start: Basis, work: Workspace, rates: Floats, direction: float, length: float
) -> tuple[int, float]:
    """The column whose variable stops the driver, or −1, and the step. Ties go as in `solver.path`."""
    values, lower, upper, most = work.values, work.lower, work.upper, 0
    for i in range(len(rates)):
        speed, above, below = direction * rates[i], upper[i] - values[i], values[i] - lower[i]
        inverse_ratio = abs(speed) / max(above if speed > 0 else below, _TINY)
        most = max(most, rank(inverse_ratio) & -_MOST_COLUMNS | i)
    column = most % _MOST_COLUMNS
    row, speed = work.rows[column], direction * rates[column]
    allowed = upper[column] - values[column] if speed > 0 else values[column] - lower[column]
    if not abs(speed) * length > allowed:
        return -1, length
    end = 0.0 if row == _REMOVED else start.ends[row, work.pieces[row], int(speed > 0)]
    return column, max((end - values[column]) / speed, 0.0)


@inner
def _enter_next_piece(
    start: Basis, work: Workspace, row: int, direction: float, theta: Floats
) -> tuple[float, float]:
    """Returns the value at which the new piece's variable starts, and the piece's length."""
    piece = work.pieces[row]
    if piece % 2:
        theta[row] = start.ends[row, piece, int(direction > 0)]
    work.pieces[row] = piece = piece + int(direction)
    ends = start.ends[row, piece]
    return ends[int(direction < 0)], ends[1] - ends[0]


@inner
def _read_theta(work: Workspace, own_row: int, theta: Floats) -> None:
    for column in range(len(theta)):
        row = work.rows[column]
        if row != _REMOVED and work.pieces[row] % 2:
            theta[row] = work.values[column]
    if own_row >= 0:
        theta[own_row] = 0.0
