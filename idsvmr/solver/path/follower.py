"""The path follower: sections 2 to 5 of Gâlmeanu, Sasu and Andonie (2016), as one loop.

Every change moves the bounds, the targets, ε and Σθ along a straight line, as t goes from 0 to 1. Between
migrations the solution is linear in t. So each step finds the direction, finds the first row to reach a
limit, advances that far, and moves that one row to its new set.

The loop sees only the rows of a boundary set, and an index into them is called `i`. An index into the factor
is called `k`. The loop's scalars are in a *cursor*, `at`.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from idsvmr.base import Floats, Ints
from idsvmr.base.compiling import compiled, inner
from idsvmr.base.vectors import add_combination, add_multiple, between, dot
from idsvmr.kernels.definitions import Kernel
from idsvmr.kernels.loops import column
from idsvmr.solver import factor as cholesky
from idsvmr.solver.conditions import ERROR, OTHER, SUPPORT
from idsvmr.solver.factor import Factor
from idsvmr.solver.tolerances import RIDGE

# What `follow` returns. It may need larger arrays, the migrant's kernel values, or a larger boundary set.
RUNNING, ARRIVED, NEEDS_ROOM, NEEDS_COLUMN, NEEDS_ROWS, CYCLING, NOT_FINITE = range(7)
NOBODY = -1
# The share of the slack that a row which has used it all may still move in a step. With none, rounding would
# make it migrate for ever; with all, a thousand steps among tied rows would carry it far past its limit.
_RESERVE = 0.02
_FORWARD_USES = 16  # steps after which Boundary.forward is computed afresh, to clear its rounding
_NO_LENGTH = 1e-15  # of t: a shorter step counts as stalled

Struct = Any  # one element of an array of these dtypes
ROW = np.dtype(
    [
        *[(name, np.int64) for name in ("position", "state")],
        *[(name, np.float64) for name in ("h", "theta")],  # theta is kept up to date only in S
        ("rate", np.float64),  # of a member's θ, in the last direction that no member at a limit opposed
        *[(name, np.float64) for name in ("lo", "hi", "lo_end", "hi_end")],  # the bounds at t = 0 and 1
    ],
    align=True,
)
CURSOR = np.dtype(
    [
        *[(name, np.float64) for name in ("t", "dt", "bias", "dbias", "epsilon", "depsilon")],
        ("imbalance", np.float64),  # the rate at which Σθ would leave its total, if the θ in S stood still
        *[(name, np.float64) for name in ("h_slack", "theta_slack", "balance_slack")],
        ("kappa", np.float64),
        ("size", np.int64),  # |S|
        ("watched", np.int64),  # rows from here on have been in S throughout, so their h is known
        *[(name, np.int64) for name in ("steps", "stalled")],
        ("forward_uses", np.int64),  # the steps for which Boundary.forward will serve
        *[(name, np.int64) for name in ("migrant", "migrant_position", "new_state")],  # of the last step
        ("paused", np.bool_),  # whether the migrant has yet to change set
        ("shift", np.float64),  # how far the last step shifted w₀ because S was empty, or NaN
        ("tally", np.int64, (3, 3)),  # migrations by the set left and the set joined
        ("shifts", np.int64),
    ],
    align=True,
)


class Boundary(NamedTuple):
    """The rows that may migrate, copied out so that they lie close together."""

    rows: Any  # of dtype ROW, with one spare at the end
    slots: Ints
    drive: Floats  # the rate of h if θ_S and w₀ stood still: Q_ic in equation 18, Σ b_k Q_ik in 23
    dh: Floats  # the rate of h: the paper's γ
    block: Floats  # block[lines[k], i] is the kernel value of member k and watched row i
    lines: Ints
    members: Ints  # the index i of member k
    dtheta: Floats  # the rate of member k's θ: the paper's β
    forward: Floats  # R⁻ᵀ times the right-hand side, carried from step to step to spare half of a solve
    column: Floats  # the kernel values of the row that is migrating
    scratch: Floats


@compiled
def follow(b: Boundary, cursors: Any, factor: Factor, kernel: Kernel, X: Floats, steps: int) -> int:
    """Take up to `steps` steps along the path.

    If X is empty, kernel values come from the caller. A step then pauses with NEEDS_COLUMN, and the next call
    finishes it, once the caller has put the migrant's values in `b.column`.
    """
    at = cursors[0]
    for _ in range(steps):
        if not at.paused:
            status = _advance_to_migration(b, at, factor)
            if status != RUNNING:
                return status
            if _needs_column(b, at):
                if len(X) == 0:
                    at.paused = True
                    return NEEDS_COLUMN
                column(kernel, X[b.slots[at.migrant]], X, b.slots, b.column)
        at.paused, at.migrant_position = False, b.rows[at.migrant].position
        at.tally[abs(b.rows[at.migrant].state), abs(at.new_state)] += 1
        if abs(at.new_state) == SUPPORT:
            _enter_support(b, at, factor, at.migrant, at.new_state)
        else:
            _leave_support(b, at, factor, at.migrant, at.new_state)
    return RUNNING


@inner
def _advance_to_migration(b: Boundary, at: Struct, factor: Factor) -> int:
    """Go as far as the sets can stay as they are, and note which row must then migrate. Returns a status."""
    if at.size == len(b.members) or at.watched == b.block.shape[1] < len(b.slots):
        return NEEDS_ROOM
    # Give up after about 2 steps of no length in a row, or 100 steps in all, for each row of the boundary.
    if at.stalled > 20 + 2 * len(b.slots) or at.steps > 1000 + 100 * len(b.slots):
        return CYCLING
    at.steps += 1
    if at.size == 0 and abs(at.imbalance) > at.balance_slack:
        at.migrant, at.new_state = _shift_bias(b, at)
        return NEEDS_ROWS if at.migrant == NOBODY else RUNNING
    if not _find_direction(b, at, factor):
        return NOT_FINITE
    at.migrant, at.new_state = _first_migration(b, at)
    _advance(b, at)
    if at.migrant == NOBODY:
        at.t = 1.0
        return ARRIVED
    return RUNNING


@inner
def _needs_column(b: Boundary, at: Struct) -> bool:
    """A row that leaves S needs its kernel values only to be watched, or to move on with its bound."""
    moves_on = abs(at.new_state) == ERROR and bound_rate(b.rows[at.migrant], at.new_state) != 0.0
    return abs(at.new_state) == SUPPORT or moves_on or at.migrant >= at.watched


@inner
def theta_of(row: Struct, t: float) -> float:
    """Any row's θ at time t."""
    outside = 0.0 if row.state == OTHER else bound(row, row.state, t)
    return row.theta if abs(row.state) == SUPPORT else outside


@inner
def bound(row: Struct, sign: int, t: float) -> float:
    """The row's upper or lower bound at time t."""
    return between(row.hi, row.hi_end, t) if sign > 0 else between(row.lo, row.lo_end, t)


@inner
def bound_rate(row: Struct, sign: int) -> float:
    return row.hi_end - row.hi if sign > 0 else row.lo_end - row.lo


@inner
def _edges(row: Struct) -> tuple[int, int]:
    """The side of S that a row outside it joins if h falls to a limit, and if h rises to one; 0 for none.

    A row on side s of S has h = −s·ε.
    """
    if row.state == OTHER:
        return (1 if row.hi_end > 0 else 0), (-1 if row.lo_end < 0 else 0)
    return (-1 if row.state == -ERROR else 0), (1 if row.state == ERROR else 0)


@inner
def _right_side(b: Boundary, at: Struct, i: int) -> float:
    """How fast the θ in S and w₀ must move a member's h, to keep it on its edge."""
    return -b.drive[i] - b.rows[i].state * at.depsilon


@inner
def _find_direction(b: Boundary, at: Struct, factor: Factor) -> bool:
    """Equations 19 and 20, or 24 and 25. With S empty w₀ is held, as in equation 27."""
    forward, dtheta, dh = b.forward[: at.size], b.dtheta[: at.size], b.dh[: at.watched]
    if at.forward_uses == 0:
        for k in range(at.size):
            forward[k] = _right_side(b, at, b.members[k])
        cholesky.forward(factor.R, forward)
        at.forward_uses = _FORWARD_USES
    at.forward_uses -= 1
    for k in range(at.size):
        dtheta[k] = forward[k]
    imbalance = at.imbalance if at.size > 1 or abs(at.imbalance) > at.balance_slack else 0.0
    at.dbias = dbias = cholesky.solve(factor, dtheta, -imbalance) if at.size else 0.0
    for i in range(len(dh)):
        dh[i] = b.drive[i] + dbias
    add_combination(dh, dtheta, b.block, b.lines[: at.size])
    return math.isfinite(dbias) and (at.size == 0 or math.isfinite(dtheta[0]))


@inner
def _first_migration(b: Boundary, at: Struct) -> tuple[int, int]:
    """The ratio test of sections 3 and 4. Set the step's length; return who migrates, and to which state.

    The winner is the row that would first be past its limit by the slack, and it migrates at the limit
    itself. That settles a tie in favour of the fastest row, and ignores rates that are only rounding.
    """
    horizon = step = 1.0 - at.t
    migrant, state = NOBODY, OTHER
    for k in range(at.size):
        i = b.members[k]
        row, side = b.rows[i], b.rows[i].state
        distance, speed = max(side * row.theta, 0.0), -side * b.dtheta[k]
        if speed * horizon > distance + at.theta_slack:  # S → O
            horizon, step, migrant, state = (distance + at.theta_slack) / speed, distance / speed, i, OTHER
        distance = max(side * (bound(row, side, at.t) - row.theta), 0.0)
        speed = side * (b.dtheta[k] - bound_rate(row, side))
        if speed * horizon > distance + at.theta_slack:  # S → E
            horizon, step = (distance + at.theta_slack) / speed, distance / speed
            migrant, state = i, side * ERROR
    for i in range(at.watched):
        if_falling, if_rising = _edges(b.rows[i])
        for sign, side in ((-1, if_falling), (1, if_rising)):
            distance = -sign * (b.rows[i].h + side * at.epsilon)
            allowed = max(distance + at.h_slack, _RESERVE * at.h_slack)
            speed = sign * (b.dh[i] + side * at.depsilon)
            if side != 0 and speed * horizon > allowed:  # O → S or E → S
                horizon, step, migrant, state = allowed / speed, max(distance, 0.0) / speed, i, side
    at.dt, at.shift = step, np.nan
    return _break_tie(b, at, migrant, state, 2 * step <= horizon)


@inner
def _break_tie(b: Boundary, at: Struct, migrant: int, state: int, is_tied: bool) -> tuple[int, int]:
    """Choose the migrant among tied rows, while t stands still, in an order that cannot cycle.

    Each member's `rate` is from the last direction that pushed no member past a limit. Blend that with the
    new direction, by the largest share that still pushes none. The member that blocks a larger share leaves
    S. Each such step improves the direction, as in Lawson and Hanson's non-negative least squares.
    """
    blend = 1.0
    for k in range(at.size if is_tied else 0):
        row, side = b.rows[b.members[k]], b.rows[b.members[k]].state
        for to in (OTHER, side * ERROR):
            sign = -side if to == OTHER else side
            limit, rate = (0.0, 0.0) if to == OTHER else (bound(row, side, at.t), bound_rate(row, side))
            distance, speed = max(sign * (limit - row.theta), 0.0), sign * (b.dtheta[k] - rate)
            lead = max(sign * (rate - row.rate), 0.0)
            if distance <= at.theta_slack < speed * (1.0 - at.t) - distance and lead < blend * (lead + speed):
                blend, migrant, state = lead / (lead + speed), b.members[k], to
                at.dt = min(at.dt, distance / speed)
    for k in range(at.size):
        row = b.rows[b.members[k]]
        row.rate = (1.0 - blend) * row.rate + blend * b.dtheta[k]
    return migrant, state


@inner
def _advance(b: Boundary, at: Struct) -> None:
    dt, largest = at.dt, 0.0
    for k in range(at.size):
        row = b.rows[b.members[k]]
        row.theta += dt * b.dtheta[k]
        largest = max(largest, abs(row.theta))
    for i in range(at.watched):
        b.rows[i].h += dt * b.dh[i]
    at.stalled = at.stalled + 1 if dt <= _NO_LENGTH * at.t else 0
    at.t = min(at.t + dt, 1.0)
    at.bias += dt * at.dbias
    at.epsilon += dt * at.depsilon
    if RIDGE * largest > at.theta_slack:  # rounding grows with θ
        at.h_slack += (RIDGE * largest - at.theta_slack) * at.kappa
        at.theta_slack = RIDGE * largest


@inner
def _shift_bias(b: Boundary, at: Struct) -> tuple[int, int]:
    """Section 5.1: no row is free to keep Σθ at its total, so shift w₀ until one that can reaches an edge."""
    sign = 1 if at.imbalance > 0 else -1
    shift, migrant, state = np.inf, NOBODY, OTHER
    for i in range(at.watched):
        if_falling, if_rising = _edges(b.rows[i])
        side = if_rising if sign > 0 else if_falling
        distance = max(-sign * (b.rows[i].h + side * at.epsilon), 0.0)
        if side != 0 and distance < shift:
            shift, migrant, state = distance, i, side
    if migrant != NOBODY:
        for i in range(at.watched):
            b.rows[i].h += sign * shift
        at.dt, at.shift = 0.0, sign * shift
        at.bias += at.shift
        at.shifts += 1
    return migrant, state


@inner
def _drive_by(b: Boundary, at: Struct, rate: float) -> None:
    """Count the migrant's θ as moving at `rate` with its bound. A negated rate undoes that."""
    if rate != 0.0:
        add_multiple(b.drive, rate, b.column)
        at.imbalance += rate
        at.forward_uses = 0


@inner
def _enter_support(b: Boundary, at: Struct, factor: Factor, i: int, side: int) -> None:
    row, size, line = b.rows[i], at.size, b.block[b.lines[at.size]]
    for j in range(at.watched):
        line[j] = b.column[j]
    for k in range(size):
        b.scratch[k] = b.column[b.members[k]]
    cholesky.append(factor, b.scratch[:size], b.column[i])
    if row.state == OTHER:
        row.theta = row.rate = 0.0
    else:
        row.theta, row.rate = bound(row, side, at.t), bound_rate(row, side)
        _drive_by(b, at, -row.rate)
    row.state, b.members[size] = side, i
    b.forward[size] = (_right_side(b, at, i) - dot(b.scratch[:size], b.forward)) / factor.R[size, size]
    at.size += 1


@inner
def _leave_support(b: Boundary, at: Struct, factor: Factor, i: int, state: int) -> None:
    row = b.rows[i]
    side, rate = row.state, 0.0 if state == OTHER else bound_rate(row, state)
    release(b, at, factor, i, state)
    _drive_by(b, at, rate)
    if i >= at.watched:
        row.h = -side * at.epsilon
        _watch(b, at, i)


@inner
def release(b: Boundary, at: Struct, factor: Factor, i: int, state: int) -> None:
    """Take row i out of the factor and the block."""
    gone = 0
    while b.members[gone] != i:
        gone += 1
    line = b.lines[gone]
    cholesky.drop(factor, at.size, gone, b.forward)
    at.size -= 1
    for k in range(gone, at.size):
        b.members[k], b.lines[k] = b.members[k + 1], b.lines[k + 1]
    b.lines[at.size], b.rows[i].state = line, state


@inner
def _watch(b: Boundary, at: Struct, i: int) -> None:
    """Swap the migrant with the first unwatched row, so that the watched rows stay contiguous."""
    j, spare = at.watched, len(b.slots)
    b.rows[spare] = b.rows[i]
    b.rows[i] = b.rows[j]
    b.rows[j] = b.rows[spare]
    b.slots[i], b.slots[j] = b.slots[j], b.slots[i]
    b.drive[i], b.drive[j] = b.drive[j], b.drive[i]
    for k in range(at.size):
        b.block[b.lines[k], j] = b.column[b.members[k]]
        if b.members[k] == j:
            b.members[k] = i
    at.watched += 1
