"""Drives one row's θ to 0 on a tableau, by complementary pivoting (Lemke, 1965).

The KKT conditions put each row on a staircase of five treads, on which u = −h and θ take turns to rise:

    tread     0         1          2            3          4
    set       E         S          O            S          E
    moves     u ≤ −ε    lo ≤ θ ≤ 0   −ε ≤ u ≤ ε   0 ≤ θ ≤ hi   ε ≤ u

One variable drives, and each *place* of the tableau holds another that follows. The first to reach the end
of its tread gives its place to the driver, and the variable of its row's next tread drives on. That visits
the migrations that `solver.path` would, and an empty S or a dependent row is no special case. The tableau
is never changed: a pivot is kept as a line of rates, so the kth step costs k lines where the solver's costs
|S|.
"""

from typing import NamedTuple

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.compiling import compiled, inner
from idsvmr.base.vectors import add_multiple, rank
from idsvmr.solver.tolerances import Slack

MOST_ROWS = 2**16  # a place's index goes in the lowest bits of a rank, so that a maximum finds the place too
_MOST_STEPS = 500
_LEAVING = -1  # stands for the row of the θ that is driven to 0
_CREEP = 1e-300


class Start(NamedTuple):
    """The tableau's rows, in the solution that every path starts from."""

    lines: Floats
    knots: Floats  # rows × treads × (lower end, upper end)
    treads: Ints
    theta: Floats
    values: Floats  # of the variable that follows: θ or u
    slack: Slack


class Walk(NamedTuple):
    """Room for one path."""

    treads: Ints  # by row
    rows: Ints  # by place, as are the next three
    values: Floats
    lower: Floats  # the ends of the variable's tread, widened by the slack
    upper: Floats
    rates: Floats  # a line for each pivot
    places: Ints  # where each pivot was

    @classmethod
    def on(cls, start: Start) -> "Walk":
        width = len(start.treads)
        (treads, rows), (values, lower, upper) = np.empty((2, width), np.int64), np.empty((3, width))
        steps = min(20 + 4 * width, _MOST_STEPS)
        return cls(treads, rows, values, lower, upper, np.empty((steps, width)), np.empty(steps, np.int64))


@compiled
def unlearn(start: Start, walk: Walk, rows: Ints, gone: Floats, lines: Floats, thetas: Floats) -> None:
    """For each θ in `gone`, write the tableau's θ without it, or NaN if the path did not end.

    `rows` gives each one's row of the tableau, or −1. Those that have none use up `lines` in order.
    """
    used = 0
    for j in range(len(rows)):
        line = start.lines[rows[j]] if rows[j] >= 0 else lines[used]
        used += rows[j] < 0
        _rewind(start, walk, thetas[j])
        if not _follow(start, walk, rows[j], gone[j], line, thetas[j]):
            thetas[j, 0] = np.nan


@inner
def _rewind(start: Start, walk: Walk, theta: Floats) -> None:
    for i in range(len(theta)):
        theta[i], walk.treads[i] = start.theta[i], start.treads[i]
        _seat(start, walk, i, i, start.values[i])


@inner
def _seat(start: Start, walk: Walk, place: int, row: int, value: float) -> None:
    tread = walk.treads[row]
    slack = start.slack.theta if tread % 2 else start.slack.h
    walk.rows[place], walk.values[place] = row, value
    walk.lower[place], walk.upper[place] = (
        start.knots[row, tread, 0] - slack,
        start.knots[row, tread, 1] + slack,
    )


@inner
def _seat_leaver(walk: Walk, place: int, value: float, gone: float) -> None:
    walk.rows[place], walk.values[place] = _LEAVING, value
    walk.lower[place], walk.upper[place] = (0.0, np.inf) if gone > 0 else (-np.inf, 0.0)


@inner
def _follow(start: Start, walk: Walk, leaver: int, gone: float, line: Floats, theta: Floats) -> bool:
    """The driver is the variable of `row`'s tread. It has `value`, and goes `way` for at most `room`."""
    row, way, value, room = _LEAVING, -1.0 if gone > 0 else 1.0, gone, abs(gone)
    if leaver >= 0 and start.treads[leaver] % 2:  # in S, its θ follows, so its u must drive
        _seat_leaver(walk, leaver, gone, gone)
        row, way, value, room = leaver, -way, 0.0, np.inf
    elif leaver >= 0:
        walk.lower[leaver], walk.upper[leaver] = -np.inf, np.inf
    pivots = 0
    for _ in range(len(walk.places)):
        rates = walk.rates[pivots]
        _find_rates(start, walk, pivots, row, line if row in (leaver, _LEAVING) else line[:0])
        place, step = _first_limit(start, walk, rates, way, room)
        if step == np.inf:
            return False
        add_multiple(walk.values, way * step, rates)
        value += way * step
        if place >= 0:
            stopped, way = walk.rows[place], 1.0 if way * rates[place] > 0 else -1.0
            if row == _LEAVING:
                _seat_leaver(walk, place, value, gone)
            else:
                _seat(start, walk, place, row, value)
                if row == leaver:
                    walk.lower[place], walk.upper[place] = -np.inf, np.inf
            row, walk.places[pivots] = stopped, place
            pivots += 1
        if row == _LEAVING:
            _read_theta(walk, leaver, theta)
            return True
        value, room = _take_next_tread(start, walk, row, way, theta)
    return False


@inner
def _find_rates(start: Start, walk: Walk, pivots: int, row: int, line: Floats) -> None:
    """Per unit of the driver: its rates at the start, carried through each pivot since."""
    rates = walk.rates[pivots]
    if len(line) == 0 and (walk.treads[row] - start.treads[row]) % 2 == 0:  # it followed at the start
        for i in range(len(rates)):
            rates[i] = 0.0
        rates[row] = -1.0
    else:
        source = line if len(line) else start.lines[row]
        for i in range(len(rates)):
            rates[i] = source[i]
    for k in range(pivots):
        place = walk.places[k]
        rate = -rates[place] / walk.rates[k, place]
        if rate != 0.0:
            add_multiple(rates, rate, walk.rates[k])
            rates[place] = rate


@inner
def _first_limit(start: Start, walk: Walk, rates: Floats, way: float, room: float) -> tuple[int, float]:
    """The place whose variable stops the driver, or −1, and the step. Ties go as in `solver.path`."""
    values, lower, upper, most = walk.values, walk.lower, walk.upper, 0
    for i in range(len(rates)):
        speed, above, below = way * rates[i], upper[i] - values[i], values[i] - lower[i]
        urgency = abs(speed) / max(above if speed > 0 else below, _CREEP)
        most = max(most, rank(urgency) & -MOST_ROWS | i)
    place = most % MOST_ROWS
    row, speed = walk.rows[place], way * rates[place]
    allowed = upper[place] - values[place] if speed > 0 else values[place] - lower[place]
    if not abs(speed) * room > allowed:
        return -1, room
    end = 0.0 if row == _LEAVING else start.knots[row, walk.treads[row], int(speed > 0)]
    return place, max((end - values[place]) / speed, 0.0)


@inner
def _take_next_tread(start: Start, walk: Walk, row: int, way: float, theta: Floats) -> tuple[float, float]:
    """Returns where the row's new variable begins, and how far it can go."""
    tread = walk.treads[row]
    if tread % 2:
        theta[row] = start.knots[row, tread, int(way > 0)]
    walk.treads[row] = tread = tread + int(way)
    ends = start.knots[row, tread]
    return ends[int(way < 0)], ends[1] - ends[0]


@inner
def _read_theta(walk: Walk, leaver: int, theta: Floats) -> None:
    for place in range(len(theta)):
        row = walk.rows[place]
        if row != _LEAVING and walk.treads[row] % 2:
            theta[row] = walk.values[place]
    if leaver >= 0:
        theta[leaver] = 0.0
