"""Cross-validation without refitting.

Candidates that differ only in C are solved on a fold in one *walk*, from their lowest C to their highest.
A `FoldTask` states a walk, and a `WarmStarter` solves its first model. `walk_scores` scores one walk, and
`error_curve` scores all folds in step, so that it can stop early.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from idsvmr.base import Floats, Ints
from idsvmr.model import Amendment, Batch, Learner, State
from idsvmr.selection.metrics import Metric, roc_auc
from idsvmr.selection.walk import Walk
from idsvmr.settings import Settings
from idsvmr.solver import PrecisionError

Split = tuple[Ints, Ints]  # the indices of the training rows and of the test rows

_NEVER_TESTED = 0.4  # the earliest share of the rows, so that the first fold has enough to learn from


def stratified_order(y: Any) -> Ints:
    """The rows' indices in order of target, with ties shuffled. Every k-th one makes a fair sample."""
    return np.lexsort((np.random.RandomState(0).permutation(len(y)), y))


def stratified_splits(y: Any, count: int, originals: Ints | None = None) -> list[Split]:
    """Each fold gets its share of every class, or of low and high targets. A row goes with its original."""
    firsts, groups = np.unique(np.arange(len(y)) if originals is None else originals, return_inverse=True)
    count = min(count, len(firsts))
    fold_of = (stratified_order(y[firsts]).argsort() % count)[groups]
    return [((fold_of != fold).nonzero()[0], (fold_of == fold).nonzero()[0]) for fold in range(count)]


def forward_splits(times: Floats, count: int) -> list[Split]:
    """Each fold is tested on a stretch of time, and trained on all before it. A missing time is the earliest.

    Rows of one time stay together, so there may be fewer folds.
    """
    times = np.nan_to_num(times, nan=-np.inf)
    shares = np.linspace(_NEVER_TESTED, 1, count, endpoint=False)
    starts = np.unique(np.sort(times)[(shares * len(times)).astype(int)])
    stretches = starts[starts > times.min()].searchsorted(times, "right")
    return [
        ((stretches < k).nonzero()[0], (stretches == k).nonzero()[0]) for k in range(1, stretches.max() + 1)
    ]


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


class ErrorCurve(NamedTuple):
    errors: Floats  # at each C; NaN from where the walk ended
    predicted: list[Any]  # at each C that was reached, for all folds' test rows in turn


@threadpool_limits.wrap(1)  # more threads would change the rounding, and gain nothing here
def error_curve(
    folds: list[tuple[FoldTask, Batch]],
    metric: Metric,
    perfect: float,
    is_done: Callable[[Floats], bool],
    poll: Any = None,
) -> ErrorCurve:
    """What the metric lacks of a `perfect` score at each C, over all folds' test rows together.

    The walk ends where a fold cannot be solved within rounding, or once `is_done` with the errors so far.
    Any `poll()` is called often, and may raise to cancel.
    """
    y, weights = np.hstack([test.y for _, test in folds]), np.hstack([test.row_weights for _, test in folds])
    curve = ErrorCurve(np.full(len(folds[0][0].Cs), np.nan), [])
    learners: list[Learner] = []
    with suppress(PrecisionError):
        for at in range(len(curve.errors)):
            answers = []
            for fold, (task, test) in enumerate(folds):
                if poll:
                    poll()
                settings = replace(task.settings, C=task.Cs[at])
                if not at:
                    learners.append(Learner(settings))
                learners[fold].update(settings, add=None if at else task.rows.take(task.train))
                answers.append(_answers(learners[fold].state, test.X, metric))
            curve.predicted.append(np.hstack(answers))
            curve.errors[at] = max(perfect - metric(y, curve.predicted[at][None], weights)[0], 0.0)
            if is_done(curve.errors[: at + 1]):
                break
    return curve


def _answers(state: State, X: Floats, metric: Metric) -> Any:
    if metric is not roc_auc:
        return state.predict(X)
    return state.scores(X) if state.solutions else np.zeros(len(X))
