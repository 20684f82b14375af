"""Moves a copy of a model from one C to another, and keeps the steps."""

import math
from collections.abc import Iterator
from dataclasses import replace

from idsvmr.analysis.c_path.pieces import Piece, pieces_of
from idsvmr.analysis.c_path.result import CPath
from idsvmr.analysis.tracing import traced
from idsvmr.base import Progress, WorkContext
from idsvmr.model import EmptyModelError, Learner, Pair, State

_STAGE = "following C"
_STRIDE = 4.0  # C grows by this factor between checks of every row, so that rounding cannot grow with it
# To get past ties on which the path stalled, C leaps by this share, and four times as far at each try.
_LEAP, _LONGEST_LEAP = 1e-9, 0.01


def path_of(state: State, low: float, high: float, pair: Pair, progress: Progress | None = None) -> CPath:
    """The path of one machine. `pair` may be in either order, or None if there is only one."""
    if not replace(state.settings, C=low).C < replace(state.settings, C=high).C:
        raise ValueError(f"A path goes from a lower C to a higher one, not from {low!r} to {high!r}.")
    if not state.problems:
        raise EmptyModelError("The model holds no weighted rows, or only one class, so it has no path.")
    named = [each for each in state.problems if pair is None or set(each or ()) == set(pair)]
    if len(named) != 1:
        example = next(iter(state.problems))
        wanted = (
            f"two of the classes, such as {example!r}" if example else "None, as the model has no classes"
        )
        raise ValueError(f"pair must be {wanted}, not {pair!r}.")
    pair, learner, context = named[0], Learner.of(state), WorkContext(progress)
    with learner.progress(lambda *_: context.allow_cancel()):
        context.advance(_STAGE, 0.0)
        learner.update(replace(state.formulation.settings_for_only(pair), C=low))
        return CPath(pair, pieces_of(_steps(learner, float(low), float(high), context)))


def _steps(learner: Learner, low: float, high: float, context: WorkContext) -> Iterator[Piece]:
    C, leap = low, _LEAP
    while high > C:
        context.advance(_STAGE, math.log(C / low) / math.log(high / low))
        goal = min(C * _STRIDE, high)
        with traced(learner) as trace:
            learner.update(replace(learner.state.settings, C=goal))
        for event, segment, _ in trace.entries:
            piece = Piece.of(segment)
            if event.kind in ("migration", "arrival") and piece.moves():
                yield piece._replace(low=C)  # takes in the ties that were passed over
                C = piece.high
        if goal > C:  # no path led on from C, so fit just beyond it
            C, leap = min(C * (1 + leap), high), min(4 * leap, _LONGEST_LEAP)
            learner.update(replace(learner.state.settings, C=C))
            yield Piece.at(learner.state)
