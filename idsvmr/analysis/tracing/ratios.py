"""The ratio test of one step, in full. The solver keeps only its winner."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from idsvmr.analysis.tracing.events import Event
from idsvmr.analysis.tracing.frames import Frame
from idsvmr.analysis.tracing.segment import LETTERS, MOVING, Segment, at_bounds
from idsvmr.base import Floats
from idsvmr.solver import ERROR, OTHER, SUPPORT

_TIE = 1e-9  # of the whole move


class Competitor(NamedTuple):
    """A limit on a step's length: `row` would go from `source` to `target` after `step`, in the event's unit.

    The end of the move is one too. It has no row, unless that is where a single candidate arrives.
    """

    row: int | None
    source: str | None
    target: str | None
    step: float
    winner: bool
    tied: bool  #: whether it lost, although as short as the winner to within rounding


class _Limit(NamedTuple):
    """A limit that some `rows` may reach, to join the set `target`. Arrays have an entry for every row."""

    rows: NDArray[np.bool_]
    distance: Floats
    speed: Floats  # at which the distance shrinks
    slack: float
    target: str


def competitors(segment: Segment, event: Event) -> list[Competitor]:
    if event.bookkeeping or (segment.dtheta is None and not segment.shift_sign):
        return []
    frame, scale = segment.frame(0.0), segment.shift_sign or segment.path.scale
    taken = abs(event.step) if segment.shift_sign else segment.dt
    found = []
    for rows, distance, speed, slack, target in _limits(segment, frame):
        # As in the solver, a rate that is only rounding brings no row to a limit.
        for i in np.flatnonzero(rows & (speed > slack + _TIE * distance)):
            step, tied = max(distance[i], 0.0) / speed[i] * scale, distance[i] - speed[i] * taken <= 3 * slack
            found.append(
                Competitor(int(frame.ids[i]), str(frame.sets[i]), target, float(step), False, bool(tied))
            )
    found.sort(key=lambda each: abs(each.step))
    if event.kind != "arrival":
        index = next((k for k, each in enumerate(found) if _describes(each, event)), None)
        if index is not None:
            del found[index]
        if not segment.shift_sign:
            found.append(_arrival(segment, frame))
    found.insert(0, Competitor(event.row, event.source, event.target, event.step, True, False))
    return sorted(found, key=lambda each: abs(each.step))


def _describes(competitor: Competitor, event: Event) -> bool:
    same_way = (competitor.target == "O") == (event.target == "O")  # a moving bound leads to "c", not to "E"
    return (competitor.row, competitor.source) == (event.row, event.source) and same_way


def _arrival(segment: Segment, frame: Frame) -> Competitor:
    driven, left = np.flatnonzero(frame.sets == LETTERS[MOVING]), 1 - segment.ts[0]
    end = Competitor(None, None, None, left * segment.path.scale, False, left - segment.dt <= _TIE)
    if len(driven) != 1:
        return end
    target = "O" if frame.forgotten[driven[0]] else "E"
    return end._replace(row=int(frame.ids[driven[0]]), source=LETTERS[MOVING], target=target)


def _limits(segment: Segment, frame: Frame) -> list[_Limit]:
    """Sections 3 to 5 of the paper."""
    path, (dtheta, dh) = segment.path, segment.rates(frame)
    states, slack = path.states_after(segment.moves[0]), path.slack
    side, members, (lo_end, hi_end) = np.sign(states), np.abs(states) == SUPPORT, path.bounds(1.0)
    depsilon = 0.0 if segment.shift_sign else path.costs[1].epsilon - path.costs[0].epsilon
    dh, others = dh + segment.shift_sign, (states == OTHER) & frame.exact
    errors = (np.abs(states) >= ERROR) & frame.exact
    bound, dbound = at_bounds(states, frame.lo, frame.hi), at_bounds(states, *segment.bound_rates())
    return [
        _Limit(members, side * frame.theta, -side * dtheta, slack.theta, "O"),
        _Limit(members, side * (bound - frame.theta), side * (dtheta - dbound), slack.theta, "E"),
        _Limit(others & (hi_end > 0), frame.epsilon + frame.h, -dh - depsilon, slack.h, "S"),
        _Limit(others & (lo_end < 0), frame.epsilon - frame.h, dh - depsilon, slack.h, "S"),
        _Limit(errors, -side * frame.h - frame.epsilon, side * dh + depsilon, slack.h, "S"),
    ]
