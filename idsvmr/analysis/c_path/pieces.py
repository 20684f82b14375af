"""The straight pieces of a C path.

While every θ is at 0 or at a bound, w₀ may lie anywhere in an interval. The solver then holds it still, or
lets an end of the interval push it. A fit has the middle, so such a *rigid* stretch is computed again.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from idsvmr.analysis.tracing import Frame
from idsvmr.analysis.tracing.segment import RoundPath, Segment, SparseValues, States
from idsvmr.analysis.tracing.translating import stationary_at
from idsvmr.base import Floats
from idsvmr.base.vectors import between
from idsvmr.model import State
from idsvmr.solver import freedom, limits, snapped, states_of

_BRIEF = 1e-12  # of C: a step that changes neither C nor any θ by more is a tie


class Piece(NamedTuple):
    """The model is linear in C from `low` to `high`."""

    segment: Segment
    low: float
    high: float

    @classmethod
    def of(cls, segment: Segment) -> "Piece":
        return cls(segment, *(between(*segment.path.Cs, t) for t in segment.ts))

    @classmethod
    def at(cls, state: State) -> "Piece":
        """A piece of no length, at the state's only machine."""
        (pair,) = state.problems
        return cls.of(stationary_at(state, pair))

    def moves(self) -> bool:
        """Whether it is more than a tie, in which rows change set while nothing else changes."""
        segment, least = self.segment, _BRIEF * self.high
        if self.high - self.low > least or (self.high > self.low and segment.ts[1] == 1):
            return True
        if segment.dtheta is None or segment.path.Cs[0] == segment.path.Cs[1]:
            return False
        return segment.dt * np.abs(segment.dtheta).max(initial=0.0) > least

    def states(self) -> States:
        return self.segment.path.states_after(self.segment.moves[0])

    def is_rigid(self) -> bool:
        """Whether C grows with every θ at 0 or a bound, but for rounding."""
        segment, path = self.segment, self.segment.path
        where, theta = segment.support
        if segment.dtheta is not None:
            theta = theta + segment.dt / 2 * segment.dtheta
        costs = path.costs[0].toward(path.costs[1], between(*segment.ts, 0.5))
        total = freedom(theta, *path.traced.bounds(costs, where)).sum()
        return self.high > self.low and bool(total <= path.slack.balance + path.slack.theta)


def pieces_of(steps: Iterable[Piece]) -> list[list[Piece]]:
    """The path, as a list of pieces for each stretch from one breakpoint to the next."""
    stretches: list[list[Piece]] = []
    for rigid, run in groupby(steps, Piece.is_rigid):
        for k, piece in enumerate(_centred(list(run)) if rigid else run):
            if k and not rigid and _continues(stretches[-1][-1], piece):
                stretches[-1].append(piece)
            else:
                stretches.append([piece])
    return stretches


def _continues(before: Piece, after: Piece) -> bool:
    """Whether no row migrates between the two: one update of C ended there, and the next began."""
    paused = before.segment.path is not after.segment.path and before.high == after.low < after.high
    return paused and before.low < before.high and np.array_equal(before.states(), after.states())


def _centred(run: list[Piece]) -> Iterator[Piece]:
    """θ is C times a constant, so each row's limit on w₀ is a line in C. Follow the tightest two."""
    low, high, last = run[0].low, run[-1].high, run[-1].segment
    traced, costs, frame = last.path.traced, last.path.costs[1], last.frame(0.5)
    states = states_of(snapped(frame.theta, frame.lo, frame.hi), frame.lo, frame.hi)

    def straight(Cs: tuple[float, float], w0s: tuple[float, float]) -> Piece:
        start, end = map(costs.times, np.divide(Cs, last.path.Cs[1]))
        path = RoundPath(traced, (start, end), Cs, states)
        return Piece.of(Segment(path, (0, 0), (0.0, 1.0), w0s, SparseValues()))

    floors, ceilings = _limits_on_w0(straight((high, high), (0.0, 0.0)).segment.frame(1.0))
    corners = np.sort([*floors.corners(low, high), *ceilings.corners(low, high), high])
    Cs = [low, *corners[np.diff(corners, append=np.inf) > _BRIEF * corners].tolist()]
    w0s = [(floors.top(C) - ceilings.top(C)) / 2 for C in Cs]
    return map(straight, pairwise(Cs), pairwise(w0s))


class _Lines(NamedTuple):
    """Functions of C."""

    starts: Floats
    slopes: Floats

    def top(self, C: float) -> float:
        return float((self.starts + C * self.slopes).max())

    def corners(self, low: float, high: float) -> Iterator[float]:
        """Where another line becomes the highest."""
        starts, slopes = self
        top, flat = (starts + low * slopes).argmax(), _BRIEF * np.abs(slopes).max()
        while len(steeper := np.flatnonzero(slopes > slopes[top] + flat)):
            meetings = (starts[top] - starts[steeper]) / (slopes[steeper] - slopes[top])
            top, C = steeper[meetings.argmin()], float(meetings.min())
            if high * (1 - _BRIEF) <= C:
                return
            if low * (1 + _BRIEF) < C:
                yield (low := C)


def _limits_on_w0(frame: Frame) -> tuple[_Lines, _Lines]:
    """Lower bounds on w₀ and on −w₀, as lines in C."""
    floors, ceilings = np.vectorize(limits)(frame.theta, frame.lo, frame.hi, frame.epsilon)
    least, most = frame.y + floors, frame.y + ceilings  # where C, and so f, is 0
    slopes, floored, capped = frame.times_kernel(frame.theta / frame.C), np.isfinite(least), np.isfinite(most)
    return _Lines(least[floored], -slopes[floored]), _Lines(-most[capped], slopes[capped])
