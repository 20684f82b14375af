"""One worker's share of a search: some walks in a row, each starting from where the last one started."""

import copy
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing as rows_of  # public, despite its name
from sklearn.utils.validation import check_array, column_or_1d

from idsvmr.base.arrays import Floats, Ints
from idsvmr.estimators.base import IncrementalSVM, _dense
from idsvmr.estimators.search.routes import Route
from idsvmr.model.learner import Learner
from idsvmr.model.rows import checked_weights
from idsvmr.model.state import State
from idsvmr.selection.metrics import Metric, roc_auc
from idsvmr.selection.walk import Walk


class Search(NamedTuple):
    """What all walks have in common."""

    svm: IncrementalSVM
    pipeline: Pipeline | None  # which ends in `svm`
    X: Any
    y: Any
    weights: Floats | None  # for fitting
    score_weights: Floats | None
    metrics: dict[str, Metric] | None  # if every score has a quick form
    scorer: Callable[..., Any]  # otherwise
    train_scores: bool


class Visit(NamedTuple):
    split: int
    train: Ints
    test: Ints
    route: Route


Figures = dict[str, Floats]  # such as "test_score" and "fit_time", for each stop of a route


def tour(search: Search, visits: list[Visit]) -> list[Figures]:
    figures, fold = [], None
    for visit in visits:
        began = time.perf_counter()
        if fold is None or not fold.serves(visit):
            fold = _Fold(search, visit, fold)
        walk = Walk.of(fold.start(visit.route), visit.route.Cs)
        fitted = time.perf_counter()
        scores = fold.scores(walk)
        times = {"fit_time": fitted - began, "score_time": time.perf_counter() - fitted}
        figures.append(
            scores | {name: np.full(len(walk.Cs), total / len(walk.Cs)) for name, total in times.items()}
        )
    return figures


class _Fold:
    """One split of the rows, after any preprocessing, and the model from which walks on it start.

    Without preprocessing or a window all splits share one model, in which a test row has no weight.
    """

    def __init__(self, search: Search, visit: Visit, earlier: "_Fold | None") -> None:
        self.search, self.visit, self.steps = search, visit, []
        self.model: IncrementalSVM | None = earlier.model if earlier and earlier.holds_all else None
        self.holds_all: bool = self.model is not None
        self.fitted_here = False
        self.sides = {"test": visit.test} | ({"train": visit.train} if search.train_scores else {})
        self.y = column_or_1d(search.y)
        X = {"train": rows_of(search.X, visit.train), "test": rows_of(search.X, visit.test)}
        self.inputs = X["train"]
        if search.pipeline:
            whole = clone(search.pipeline).set_params(**clone(visit.route.upstream, safe=False))
            if len(whole) > 1:
                before = whole[:-1]
                self.inputs = before.fit_transform(X["train"], rows_of(search.y, visit.train))
                self.steps = before.steps
                X = {side: before.transform(X[side]) for side in self.sides} if search.metrics else X
        self.X = {side: _numbers(X[side]) if search.metrics else X[side] for side in self.sides}

    def serves(self, visit: Visit) -> bool:
        return visit.split == self.visit.split and visit.route.upstream is self.visit.route.upstream

    def start(self, route: Route) -> State:
        """Bring the model to the route's lowest C."""
        search, train = self.search, self.visit.train
        params = search.svm.get_params() | route.params | {"C": route.Cs[0]}
        shares = bool(search.metrics) and not self.steps and params["window"] is None
        if self.model and self.fitted_here and self.model.window == params["window"]:
            self.model.retune(**params)
        elif self.model and self.holds_all and shares:
            weights, held = self._weights_of_all(), self.model._learner.state.weights
            changed = np.flatnonzero(weights != held)
            self.model.set_params(**params).amend(changed, sample_weight=weights[changed])
        elif shares:
            self.model = clone(search.svm).set_params(**params).fit(search.X, self.y, self._weights_of_all())
        else:
            given = None if search.weights is None else search.weights[train]
            self.model = clone(search.svm).set_params(**params).fit(self.inputs, self.y[train], given)
        self.holds_all, self.fitted_here = shares, True
        assert self.model is not None
        return self.model._learner.state

    def _weights_of_all(self) -> Floats:
        count, given = len(self.y), self.search.weights
        repeats = np.bincount(np.arange(count)[self.visit.train], minlength=count)
        return repeats * checked_weights(1.0 if given is None else given, count)

    def scores(self, walk: Walk) -> Figures:
        search = self.search
        figures: Figures = {}
        for side, rows in self.sides.items():
            weights = None if search.score_weights is None else search.score_weights[rows]
            if search.metrics:
                predicted = walk.predict(self.X[side])
                y = self.y[rows] if walk.start.settings.classifies else self.y[rows].astype(np.float64)
                scores = {
                    name: metric(y, walk.decisions(self.X[side]) if metric is roc_auc else predicted, weights)
                    for name, metric in search.metrics.items()
                }
            else:
                extra = {} if weights is None else {"sample_weight": weights}
                models, y = self._models(walk), rows_of(search.y, rows)
                each = [_named(search.scorer(model, self.X[side], y, **extra)) for model in models]
                scores = {name: np.array([score[name] for score in each], np.float64) for name in each[0]}
            figures |= {f"{side}_{name}": values for name, values in scores.items()}
        return figures

    def _models(self, walk: Walk) -> Iterator[Any]:
        """The fitted estimator at each stop, for a scorer that may ask it anything."""
        for stop, C in enumerate(walk.Cs):
            model: Any = copy.copy(self.model)
            model.C, model._own_learner = C, Learner.of(walk.state_at(stop))
            pipeline = self.search.pipeline
            yield Pipeline([*self.steps, (pipeline.steps[-1][0], model)]) if pipeline else model


def _numbers(X: Any) -> Floats:
    return _dense(check_array(X, accept_sparse=True, dtype=np.float64))


def _named(score: Any) -> dict[str, Any]:
    return score if isinstance(score, dict) else {"score": score}
