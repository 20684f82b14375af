"""Measuring which rows belong in a boundary set, starting a path on it, and writing the result back.

No operation has a path of its own. An edit only changes the programme, and `start_rows` finds a nearby
programme that the present θ does solve, to start from:

    a row whose θ is 0 but should not be    starts in E, with a bound of 0 that grows       (adding)
    a row whose θ is not at its bound       has a bound that starts at θ                    (forgetting, C)
    any other row whose h is off limits     has a target that starts where h is allowed     (repair)

When C changes, so does every θ in E. Their joint effect on h is a multiple of Kθ, which is known, so only
departures from that common *growth* need kernel values.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from idsvmr.base import Floats, Ints
from idsvmr.base.compiling import compiled, inner
from idsvmr.base.vectors import compensated_sum
from idsvmr.solver.conditions import (
    ERROR,
    OTHER,
    SUPPORT,
    Costs,
    Offset,
    Variables,
    allowed_shifts,
    bounds,
    freedom,
    limits,
    margin,
    snapped,
)
from idsvmr.solver.factor import Factor
from idsvmr.solver.path import follower
from idsvmr.solver.path.follower import Boundary, Struct
from idsvmr.solver.tolerances import ROUNDING, Slack

# Of C·k(x, x). A bound that grows from 0 to C leaves rounding in proportion to C, so a smaller violation than
# this is repaired instead.
_SLIGHT = 1e-11
_GOLDEN = 0.6180339887498949  # the fractional parts of its multiples are spread evenly, and never repeat


class Move(NamedTuple):
    """From the costs that θ solves to the costs wanted."""

    start: Costs
    goal: Costs
    offset: Offset
    slack: Slack
    repairs: bool = False  # whether θ is nearly right, so that every violator is repaired and none is added


@inner
def _growth(start: Costs, end: Costs, theta: float) -> float:
    """The factor by which the bounds on θ's side of 0 grow."""
    return end.up / start.up if theta > 0 else end.down / start.down


@partial(compiled, reorder=True)
def measure_distances(v: Variables, move: Move, distances: Floats) -> tuple[int, int, int]:
    """How far each row outside S is from migrating. Counts the movers, violators and rows on an edge.

    A *mover* (−∞) has a θ that is not at its new bound, and must be in the boundary set. A violator has a
    negative distance. Members of S and forgotten rows get +∞.
    """
    movers = violators = on_edge = 0
    for i in range(len(distances)):
        theta, (lo, hi) = v.theta[i], bounds(move.start, v.up[i], v.down[i])
        least, most = allowed_shifts(v, i, move.start, move.offset)
        distance = min(-least - max(v.h_shift[i], 0.0), most + min(v.h_shift[i], 0.0))
        moves = (theta != 0) & (theta != lo) & (theta != hi)
        distance = np.inf if v.member[i] else -np.inf if moves else distance
        movers += distance == -np.inf
        violators += distance < -move.slack.h
        on_edge += abs(distance) <= move.slack.h
        distances[i] = distance
    return movers, violators - movers, on_edge


@compiled
def start_rows(v: Variables, positions: Ints, move: Move, jitter: Floats, b: Boundary, rates: Floats) -> None:
    """Fill the boundary's rows for t = 0. `rates` gets the rate of each θ, over and above the common growth.

    Rows within `jitter` of a limit start that far inside it, which separates ties.
    """
    for i in range(len(positions)):
        p, row = positions[i], b.rows[i]
        row.position, row.theta, row.rate, b.slots[i] = p, v.theta[p], 0.0, v.slot[p]
        sign = 1 if row.theta > 0 else -1 if row.theta < 0 else 0
        row.state = sign * (SUPPORT if v.member[p] else ERROR)
        row.lo, row.hi = bounds(move.start, v.up[p], v.down[p])
        row.lo_end, row.hi_end = bounds(move.goal, v.up[p], v.down[p])
        h = margin(v.f[p], v.y[p], move.offset)
        if v.member[p]:
            row.h = -sign * move.start.epsilon
            row.lo, row.hi = min(row.lo, row.theta), max(row.hi, row.theta)
        else:
            row.h = h - v.h_shift[p]
            _place_outside_support(row, move, v.diagonal[p], jitter[i] if i < len(jitter) else 0.0)
        b.drive[i] = h - row.h
        rate = follower.bound_rate(row, row.state) if abs(row.state) == ERROR else 0.0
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
def _place_outside_support(row: Struct, move: Move, diagonal: float, jitter: float) -> None:
    """Choose the bounds, state and h that a row outside S starts with, by the table above."""
    if row.theta > 0:
        row.hi = row.theta
    elif row.theta < 0:
        row.lo = row.theta
    floor, ceiling = limits(row.theta, row.lo, row.hi, move.start.epsilon)
    below, above = floor - row.h, row.h - ceiling
    excess = max(below, above)
    slight = excess < _SLIGHT * diagonal * max(row.hi, -row.lo)
    if jitter > 0:
        row.h = min(max(row.h, floor + jitter), ceiling - jitter)
    elif excess > move.slack.h and (row.state != OTHER or slight or move.repairs):
        # Start h about as far inside its limit as it is outside. Rows differ, so as not to meet it together.
        inside = min(excess * (0.5 + row.position * _GOLDEN % 1.0), ceiling - floor)
        row.h = floor + inside if below > above else ceiling - inside
    elif below > move.slack.h:
        row.state, row.hi = ERROR, 0.0
    elif above > move.slack.h:
        row.state, row.lo = -ERROR, 0.0


@compiled
def write_back(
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

    Returns how many θ changed by more than the common growth (`changed` and `changes` list them), and by how
    much Σθ exceeds its total.
    """
    at = cursors[0]
    _snap_members(b, at, factor, at.theta_slack)
    for i in range(len(b.slots)):
        before = v.theta[b.rows[i].position]
        changes[i] = -before * _growth(start, reached, before)
    for p in range(count):
        v.h_shift[p] = 0.0
    if start.up != reached.up or start.down != reached.down:
        for p in range(count):
            theta, (lo, hi) = v.theta[p], bounds(reached, v.up[p], v.down[p])
            v.theta[p] = hi if theta > 0 else lo if theta < 0 else 0.0
    _write_theta(v, b, at)
    excess = _balance(b, at, compensated_sum(v.theta[:count]) - reached.total)
    if _total_freedom(b, at) <= at.balance_slack + at.theta_slack:
        excess += _snap_members(b, at, factor, at.balance_slack + at.theta_slack)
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
def _own_range(member: Struct, t: float) -> tuple[float, float]:
    """The bounds of a member's θ on its own side of 0."""
    bound = follower.bound(member, member.state, t)
    return min(bound, 0.0), max(bound, 0.0)


@inner
def _freedom(member: Struct, t: float) -> float:
    return freedom(member.theta, *_own_range(member, t))


@inner
def _total_freedom(b: Boundary, at: Struct) -> float:
    total = 0.0
    for k in range(at.size):
        total += _freedom(b.rows[b.members[k]], at.t)
    return total


@inner
def _snap_members(b: Boundary, at: Struct, factor: Factor, slack: float) -> float:
    """A member within `slack` of 0 or its bound leaves S, so as not to pin w₀. Returns the change in Σθ."""
    change = 0.0
    for k in range(at.size - 1, -1, -1):
        row = b.rows[b.members[k]]
        if _freedom(row, at.t) <= slack:
            theta = snapped(row.theta, *_own_range(row, at.t))
            change += theta - row.theta
            follower.release(b, at, factor, b.members[k], OTHER if theta == 0 else row.state * ERROR)
    return change


@inner
def _write_theta(v: Variables, b: Boundary, at: Struct) -> None:
    for i in range(len(b.slots)):
        row = b.rows[i]
        v.theta[row.position] = follower.theta_of(row, at.t)
        v.member[row.position] = abs(row.state) == SUPPORT


@inner
def _balance(b: Boundary, at: Struct, excess: float) -> float:
    """Take the rounding in Σθ out of the member farthest from its limits. Returns what is left of it."""
    freest, most = follower.NOBODY, -np.inf
    for k in range(at.size):
        own = _freedom(b.rows[b.members[k]], at.t)
        if own > most:
            freest, most = b.members[k], own
    if freest == follower.NOBODY or (at.size > 1 and most <= abs(excess)):
        return excess
    b.rows[freest].theta -= excess
    return 0.0
