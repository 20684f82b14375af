"""Choosing a boundary set, laying a path for it, and bringing the result back.

No operation has a path of its own. An edit only changes the programme, and `depart` finds a nearby programme
that the present θ does solve, to start from:

    a row whose θ is 0 but should not be    starts in E, with a bound of 0 that grows       (adding)
    a row whose θ is not at its bound       has a bound that starts at θ                    (forgetting, C)
    any other row whose h is off limits     has a target that starts where h is allowed     (repair)

When C changes, so does every θ in E. Their joint effect on h is a multiple of Kθ, which is known, so only
departures from that common *growth* need kernel values.
"""

from typing import Any, NamedTuple

import numpy as np

from idsvmr.base.arrays import Floats, Ints
from idsvmr.base.compiling import compiled, inner, reduction
from idsvmr.base.vectors import compensated_sum
from idsvmr.solver.conditions import Costs, Offset, Variables, limits, margin
from idsvmr.solver.factor import Factor
from idsvmr.solver.path import follower as path
from idsvmr.solver.path.follower import ERROR, OTHER, SUPPORT, Boundary, Record
from idsvmr.solver.tolerances import ROUNDING, Slack


class Move(NamedTuple):
    """From the costs that θ solves to the costs wanted."""

    start: Costs
    goal: Costs
    offset: Offset
    slack: Slack
    mends: bool = False  # whether θ is nearly right, so that every violator is repaired and none is added


@inner
def _growth(start: Costs, end: Costs, theta: float) -> float:
    return end.up / start.up if theta > 0 else end.down / start.down


@compiled
def measure_room(v: Variables, count: int, move: Move, room: Floats) -> tuple[int, int, int]:
    """How far each row outside S is from migrating. Counts the movers, violators and rows on an edge.

    A mover (−∞) has a bound that changes by itself, and must be in the boundary set. A violator has negative
    room. Members of S and forgotten rows get +∞.
    """
    return _measure_room(v, count, move, room)


@reduction
def _measure_room(v: Variables, count: int, move: Move, room: Floats) -> tuple[int, int, int]:
    movers = violators = on_edge = 0
    for i in range(count):
        theta, lo, hi = v.theta[i], -move.start.down * v.down[i], move.start.up * v.up[i]
        floor, ceiling = limits(theta, lo, hi, move.start.epsilon)
        h, lag = margin(v.f[i], v.y[i], move.offset), v.lag[i]
        distance = min(h - max(lag, 0.0) - floor, ceiling - h + min(lag, 0.0))
        moves = (theta != 0) & (theta != lo) & (theta != hi)
        distance = np.inf if v.member[i] else -np.inf if moves else distance
        movers += distance == -np.inf
        violators += distance < -move.slack.h
        on_edge += abs(distance) <= move.slack.h
        room[i] = distance
    return movers, violators - movers, on_edge


@compiled
def depart(v: Variables, positions: Ints, move: Move, jitter: Floats, b: Boundary, rates: Floats) -> None:
    """Fill the boundary's rows for t = 0. `rates` gets the rate of each θ, over and above the common growth.

    Rows within `jitter` of a limit start that far inside it, which separates ties.
    """
    for i in range(len(positions)):
        p, row = positions[i], b.rows[i]
        row.position, row.theta, row.rate, b.slots[i] = p, v.theta[p], 0.0, v.slot[p]
        sign = 1 if row.theta > 0 else -1 if row.theta < 0 else 0
        row.state = sign * (SUPPORT if v.member[p] else ERROR)
        row.lo, row.lo_end = -move.start.down * v.down[p], -move.goal.down * v.down[p]
        row.hi, row.hi_end = move.start.up * v.up[p], move.goal.up * v.up[p]
        h = margin(v.f[p], v.y[p], move.offset)
        if v.member[p]:
            row.h = -sign * move.start.epsilon
            row.lo, row.hi = min(row.lo, row.theta), max(row.hi, row.theta)
        else:
            row.h = h - v.lag[p]
            _place_outside_support(row, move, v.diagonal[p], jitter[i] if i < len(jitter) else 0.0)
        b.drive[i] = h - row.h
        rate = path.bound_rate(row, row.state) if abs(row.state) == ERROR else 0.0
        grown = (_growth(move.start, move.goal, row.theta) - 1.0) * row.theta
        rates[i] = 0.0 if abs(rate - grown) <= 4 * ROUNDING * (abs(row.theta) + abs(grown)) else rate - grown


@compiled
def start_cursor(cursors: Any, move: Move, imbalance: float, kappa: float, size: int, watched: int) -> None:
    at = cursors[0]
    at.bias, at.imbalance, at.size, at.watched = move.offset.bias, imbalance, size, watched
    at.epsilon, at.depsilon = move.start.epsilon, move.goal.epsilon - move.start.epsilon
    at.h_slack, at.theta_slack, at.balance_slack = move.slack
    at.kappa = kappa


@inner
def _place_outside_support(row: Record, move: Move, diagonal: float, jitter: float) -> None:
    if row.theta > 0:
        row.hi = row.theta
    elif row.theta < 0:
        row.lo = row.theta
    floor, ceiling = limits(row.theta, row.lo, row.hi, move.start.epsilon)
    below, above = floor - row.h, row.h - ceiling
    excess = max(below, above)
    # A bound that grows from 0 to C leaves rounding in proportion to C, so it cannot mend a smaller fault.
    slight = excess < 1e-11 * diagonal * max(row.hi, -row.lo)
    if jitter > 0:
        row.h = min(max(row.h, floor + jitter), ceiling - jitter)
    elif excess > move.slack.h and (row.state != OTHER or slight or move.mends):
        # Mirrored unevenly, or rows that are shifted together would all reach their limits together.
        inside = min(excess * (0.5 + row.position * 0.6180339887498949 % 1.0), ceiling - floor)
        row.h = floor + inside if below > above else ceiling - inside
    elif below > move.slack.h:
        row.state, row.hi = ERROR, 0.0
    elif above > move.slack.h:
        row.state, row.lo = -ERROR, 0.0


@compiled
def arrive(
    v: Variables,
    count: int,
    start: Costs,
    reached: Costs,
    b: Boundary,
    cursors: Any,
    factor: Factor,
    changed: Ints,
    changes: Floats,
) -> tuple[int, float]:
    """Write the path's end into the variables.

    Returns how many θ changed by more than the common growth (`changed` and `changes` list them), and Σθ.
    """
    at = cursors[0]
    _release_spent_members(b, at, factor, at.theta_slack)
    for i in range(len(b.slots)):
        before = v.theta[b.rows[i].position]
        changes[i] = -before * _growth(start, reached, before)
    for p in range(count):
        v.lag[p] = 0.0
    if start.up != reached.up or start.down != reached.down:
        for p in range(count):
            theta = v.theta[p]
            v.theta[p] = (
                reached.up * v.up[p] if theta > 0 else -reached.down * v.down[p] if theta < 0 else 0.0
            )
    _write_theta(v, b, at)
    excess = _balance(b, at, compensated_sum(v.theta[:count]))
    if _total_room(b, at) <= at.balance_slack + at.theta_slack:
        excess += _release_spent_members(b, at, factor, at.balance_slack + at.theta_slack)
    _write_theta(v, b, at)
    for k in range(at.size):
        factor.members[k] = b.rows[b.members[k]].position
    listed = 0
    for i in range(len(b.slots)):
        p = b.rows[i].position
        change = changes[i] + v.theta[p]
        if abs(change) > ROUNDING * abs(v.theta[p]):
            changed[listed], changes[listed] = p, change
            listed += 1
    return listed, excess


@inner
def _room(member: Record, t: float) -> float:
    """How far a member's θ is from 0 and from its bound."""
    side = member.state
    return min(side * member.theta, side * (path.bound(member, side, t) - member.theta))


@inner
def _total_room(b: Boundary, at: Record) -> float:
    total = 0.0
    for k in range(at.size):
        total += _room(b.rows[b.members[k]], at.t)
    return total


@inner
def _release_spent_members(b: Boundary, at: Record, factor: Factor, slack: float) -> float:
    """A member whose θ is within rounding of 0 or its bound must not pin w₀. Returns the change in Σθ."""
    change = 0.0
    for k in range(at.size - 1, -1, -1):
        i = b.members[k]
        if _room(b.rows[i], at.t) <= slack:
            side, theta = b.rows[i].state, b.rows[i].theta
            end = path.bound(b.rows[i], side, at.t)
            nearer_zero = side * theta < side * (end - theta)
            change += -theta if nearer_zero else end - theta
            path.release(b, at, factor, i, OTHER if nearer_zero else side * ERROR)
    return change


@inner
def _write_theta(v: Variables, b: Boundary, at: Record) -> None:
    for i in range(len(b.slots)):
        row = b.rows[i]
        if abs(row.state) != SUPPORT:
            row.theta = 0.0 if row.state == OTHER else path.bound(row, row.state, at.t)
        v.theta[row.position], v.member[row.position] = row.theta, abs(row.state) == SUPPORT


@inner
def _balance(b: Boundary, at: Record, excess: float) -> float:
    """Take the rounding in Σθ out of the member farthest from its limits. Returns what is left of it."""
    roomiest, most = path.NOBODY, -np.inf
    for k in range(at.size):
        room = _room(b.rows[b.members[k]], at.t)
        if room > most:
            roomiest, most = b.members[k], room
    if roomiest == path.NOBODY or (at.size > 1 and most <= abs(excess)):
        return excess
    b.rows[roomiest].theta -= excess
    return 0.0
