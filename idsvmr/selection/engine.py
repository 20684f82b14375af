"""Cross-validation without refitting.

Candidates that differ only in C are solved on a fold in one *walk*, from their lowest C to their highest.
A `FoldTask` states a walk, and a `WarmStarter` solves its first model. `walk_scores` scores one walk, and
`error_curve` scores all folds in step, so that it can stop early.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from idsvmr.base import Floats, Ints
from idsvmr.model import Amendment, Batch, Learner, State
from idsvmr.selection.metrics import ErrorMeasure, Metric, roc_auc
from idsvmr.selection.walk import Walk
from idsvmr.settings import Settings
from idsvmr.solver import PrecisionError

Split = tuple[Ints, Ints]  # the indices of the training rows and of the test rows

_STRIDE = 3  # values of C that `error_curve` walks between two chances to stop


def stratified_order(y: Any) -> Ints:
    """The rows' indices in order of target, with ties shuffled. Every k-th one makes a fair sample."""
    return np.lexsort((np.random.RandomState(0).permutation(len(y)), y))


def stratified_splits(y: Any, count: int) -> list[Split]:
    """Each fold gets its share of every class, or of low and high targets."""
    fold_of = stratified_order(y).argsort() % count
    return [((fold_of != fold).nonzero()[0], (fold_of == fold).nonzero()[0]) for fold in range(count)]


class FoldTask(NamedTuple):
    rows: Batch
    settings: Settings  # whose C is not used
    Cs: Sequence[float]  # ascending and distinct
    train: Ints | slice = slice(None)  # the training rows among `rows`


class WarmStarter:
    """Solves tasks one after another. One with the same `rows` as the last starts from the last's solution.

    The model holds all of `rows`, with no weight outside `train`, so that moving to another fold is a change
    of weights. A window would count the weightless rows too, so a model with one is fitted afresh.
    """

    _last: tuple[Batch, Learner] | None = None

    def start(self, task: FoldTask) -> State:
        """The model at the task's lowest C."""
        (X, y, _), settings = task.rows, replace(task.settings, C=task.Cs[0])
        train, given = np.arange(len(y))[task.train], task.rows.row_weights
        weights = given * np.bincount(train, minlength=len(y))  # a row may be drawn twice
        if self._last and self._last[0] is task.rows and not settings.window:
            learner = self._last[1]
            changed = np.flatnonzero(weights != learner.state.weights)
            learner.update(settings, amend=Amendment(changed, None, weights[changed]))
        else:
            held = task.rows.take(train) if settings.window else Batch(X, y, weights)
            learner = Learner(settings)
            learner.update(add=held)
            self._last = None if settings.window else (task.rows, learner)
        return learner.state


def walk_scores(walk: Walk, rows: Batch, metrics: Mapping[str, Metric]) -> dict[str, Floats]:
    """Each metric's score on these rows, at each C."""
    predicted = walk.predict(rows.X)
    y = rows.y.astype(np.float64) if predicted.dtype == np.float64 else rows.y
    return {
        name: metric(y, walk.decisions(rows.X) if metric is roc_auc else predicted, rows.row_weights)
        for name, metric in metrics.items()
    }


@threadpool_limits.wrap(1)  # more threads would change the rounding, and gain nothing here
def error_curve(
    folds: list[tuple[FoldTask, Batch]], measure: ErrorMeasure, stop_early: bool, poll: Any = None
) -> Floats:
    """The error at each C over all test rows together, given each fold's task and test rows.

    The curve is NaN from where a fold cannot be solved within rounding, and with `stop_early` from where the
    error has risen a standard error above its lowest. Any `poll()` is called often, and may raise to cancel.
    """
    y, weights = np.hstack([test.y for _, test in folds]), np.hstack([test.row_weights for _, test in folds])
    shares, means = weights / weights.sum(), np.full(len(folds[0][0].Cs), np.nan)
    states: dict[int, State] = {}  # each fold's model at the highest C so far
    with suppress(PrecisionError):
        for span in [slice(1), *(slice(at, at + _STRIDE) for at in range(1, len(means), _STRIDE))]:
            predicted = []
            for fold, (task, test) in enumerate(folds):
                if poll:
                    poll()
                walk = Walk.of(states.get(fold) or WarmStarter().start(task), task.Cs[span])
                states[fold] = walk.state_at(-1)
                predicted.append(walk.predict(test.X))
            losses = measure.losses(y, np.hstack(predicted))
            means[span] = losses @ shares
            latest = means[span][-1]
            standard_error = np.linalg.norm((losses[-1] - latest) * shares)
            if stop_early and latest - standard_error > np.nanmin(means):
                break
    return measure.of_mean(means)
