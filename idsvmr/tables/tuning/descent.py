"""Going downhill on the grid, by walks along C.

Each number of rounds is walked in the middle of the grid. From the best, gamma is moved a step at a time
while that gains, and then epsilon. On a large table a walk covers only the values of C that can matter.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from idsvmr.base import Floats
from idsvmr.io.table import TableError
from idsvmr.selection.engine import ErrorCurve, error_curve
from idsvmr.tables.scores import Score
from idsvmr.tables.settings import TableSettings
from idsvmr.tables.tuning.grid import Grid
from idsvmr.tables.tuning.result import AXES, best_of
from idsvmr.tables.tuning.sharing import Sharer
from idsvmr.tables.tuning.validation import Fold, Poll, baseline, metric_of

GridPlace = tuple[int, ...]  # an index on each of `AXES`; for a walk, the last is that of its first C

_FEW_ROWS = 200  # to learn from in a fold, on which a whole walk is quick
_RISEN, _GAINED = 1.05, 0.998  # of the lowest error so far


class Descent:
    def __init__(
        self, folds: list[Fold], settings: TableSettings, score: Score, grid: Grid, sharer: Sharer
    ) -> None:
        self._folds, self._settings, self._score = folds, settings, score
        self._grid, self._sharer = grid, sharer
        self._errors = np.full([len(grid[name]) for name in AXES], np.nan)
        self._walked: set[GridPlace] = set()
        self._walks_whole = len(folds[-1].training.y) <= _FEW_ROWS
        self.predicted: dict[GridPlace, Any] = {}  #: for the test rows, wherever there is an error

    def run(self, usual_C: float, exhaustive: bool) -> Floats:
        """The errors along `AXES`, with NaN for those that were skipped."""
        rounds, gammas, epsilons, _ = self._errors.shape
        self._walks_whole |= exhaustive
        first = int(np.searchsorted(self._grid["C"], usual_C / 5))
        self._walk((each, gammas // 2, epsilons // 2, first) for each in range(rounds))
        if exhaustive or np.isnan(self._errors).all():
            self._walks_whole, self._walked = True, self._walked if exhaustive else set()
            self._walk(product(range(rounds), range(gammas), range(epsilons), [0]))
        if np.isnan(self._errors).all():
            raise TableError(
                "none of these settings can be solved within rounding; scale the inputs, or lower C"
            )
        for axis in (1, 2):
            lowest = np.inf
            while np.nanmin(self._errors) < _GAINED * lowest:
                lowest = np.nanmin(self._errors)
                self._walk(self._neighbours(axis))
        *place, at = best_of(self._errors)
        if at and np.isnan(self._errors[(*place, at - 1)]):  # the best walk started too high
            self._walked.remove(tuple(place))
            self._walk([(*place, 0)])
        return self._errors

    def _neighbours(self, axis: int) -> Iterable[GridPlace]:
        """Walks on either side of the best, from just below its C. A higher gamma needs a lower C."""
        for step in (-1, 1):
            place = list(best_of(self._errors))
            place[axis] += step
            place[-1] -= 1 + step * (AXES[axis] == "gamma")
            if 0 <= place[axis] < self._errors.shape[axis]:
                yield tuple(place)

    def _walk(self, places: Iterable[GridPlace]) -> None:
        grid, last = self._grid, len(self._grid["C"]) - 1
        wanted = [
            (*place, 0 if self._walks_whole else min(max(first, 0), last))
            for *place, first in places
            if tuple(place) not in self._walked
        ]
        walks = []
        for rounds, gamma, epsilon, first in wanted:
            settings = replace(self._settings, gamma=grid["gamma"][gamma], epsilon=grid["epsilon"][epsilon])
            Cs = grid["C"][first:]
            walks.append((self._folds, settings, grid["rounds"][rounds], Cs, self._score, self._walks_whole))
        for (*place, first), curve in zip(wanted, self._sharer.map(_curve, walks), strict=True):
            self._walked.add(tuple(place))
            for at, predicted in enumerate(curve.predicted):
                self._errors[(*place, first + at)] = curve.errors[at]
                self.predicted[(*place, first + at)] = predicted


def _curve(
    folds: list[Fold],
    settings: TableSettings,
    rounds: int,
    Cs: list[float],
    score: Score,
    whole: bool,
    poll: Poll = None,
) -> ErrorCurve:
    tasks, naive = [fold.task(settings, rounds, Cs) for fold in folds], baseline(folds, score)

    def is_done(errors: Floats) -> bool:
        return not whole and _has_stopped_gaining(errors, naive)

    return error_curve(tasks, metric_of(score), float(not score.is_error), is_done, poll)


def _has_stopped_gaining(errors: Floats, naive: float) -> bool:
    """The error has risen, or has not fallen for two steps. A model that has learned nothing yet goes on."""
    has_learned, has_risen = _RISEN * errors.min() < naive, errors[-1] > _RISEN * errors.min()
    is_level = len(errors) > 2 and errors[-2:].min() > _GAINED * errors[:-2].min()
    return bool(has_risen or (has_learned and is_level))
