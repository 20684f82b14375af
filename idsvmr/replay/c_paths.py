"""Every θ against C, as curves to draw."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from idsvmr.analysis.c_path import path_of
from idsvmr.base import Floats, Progress, WorkContext
from idsvmr.model import State
from idsvmr.replay.frames import SceneFrame

C_RANGE = 0.01, 1000.0
MOST_ROWS = 2_000  # the path holds a θ for every row at every breakpoint
_MOST_CORNERS = 500  # breakpoints that a curve passes through; more are thinned out
_SAMPLES = 150  # further points of each curve, evenly spaced along the axis


class CPathCurves(NamedTuple):
    """Points are (log₁₀ C, a row's coefficient as a share of its bound)."""

    curves: list[tuple[int, Floats]]  # an id and its points, for each machine in which its θ is ever not 0
    breakpoints: Floats  # log₁₀ C
    ends: tuple[float, float]


def curves_of(state: State, progress: Progress | None = None) -> CPathCurves:
    if len(state.ids) > MOST_ROWS:
        raise ValueError(f"The C path is drawn for {MOST_ROWS:,} rows at most.")
    (low, high), frame = _range(state), SceneFrame.of(state)
    curves, breakpoints = [], [np.empty(0)]
    for k, pair in enumerate(state.solutions):
        path = path_of(state, low, high, pair, WorkContext(progress, part=(k, len(state.solutions))).advance)
        Cs = path.Cs_to_draw(_MOST_CORNERS, _SAMPLES)
        breakpoints.append(np.log10(path.Cs[1:-1]))
        weights = frame.machines[pair].limit / frame.C
        for row, theta, weight in zip(path.ids.tolist(), path.theta.T, weights, strict=True):
            if theta.any():
                share = frame.presentation.coefficient(np.interp(Cs, path.Cs, theta)) / (Cs * weight)
                curves.append((row, _without_flats(np.log10(Cs), share)))
    return CPathCurves(curves, np.concatenate(breakpoints), (np.log10(low), np.log10(high)))


def same_path(a: State, b: State) -> bool:
    """Whether two models lie on the same path."""
    same_rows = all(map(np.array_equal, (a.ids, a.y, a.weights, a.X), (b.ids, b.y, b.weights, b.X)))
    return same_rows and replace(a.settings, C=b.settings.C) == b.settings and _range(a) == _range(b)


def _range(state: State) -> tuple[float, float]:
    return min(C_RANGE[0], state.settings.C), max(C_RANGE[1], state.settings.C)


def _without_flats(x: Floats, y: Floats) -> Floats:
    """The points, less those in the middle of a level stretch."""
    moves = np.abs(np.diff(y)) > 1e-9
    return np.column_stack((x, y))[np.r_[True, moves[:-1] | moves[1:], True]]
