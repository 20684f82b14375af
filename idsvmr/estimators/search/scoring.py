"""A worker's part of `PathSearchCV`: scoring a group of candidates on a split."""

import copy
import inspect
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing  # public, despite its name

from idsvmr.base import Floats, Ints
from idsvmr.estimators.base import IncrementalSVM
from idsvmr.estimators.classification import IncrementalSVC
from idsvmr.estimators.regression import IncrementalSVR
from idsvmr.estimators.search.grid import CandidateGroup
from idsvmr.model import Batch, Learner, checked_batch, checked_weights, fitted
from idsvmr.selection.engine import FoldTask, WarmStarter, walk_scores
from idsvmr.selection.metrics import metrics_for
from idsvmr.selection.walk import Walk
from idsvmr.solver import PrecisionError

OWN_SVMS = (IncrementalSVR, IncrementalSVC)  # a subclass may fit or predict in its own way
_RANKING = ("roc_auc", "average_precision")  # the named scores that depend on the order of decision values


class SplitTask(NamedTuple):
    split: int
    train: Ints
    test: Ints
    group: CandidateGroup


class SplitScorer:
    """What a search's tasks have in common. `options` are its parameters, and `params` those of its `fit`."""

    def __init__(self, options: Any, grid: list[Any], scorings: Any, X: Any, y: Any, params: Any) -> None:
        self.options, self.grid, self.X, self.y, self.params = options, grid, X, y, params
        self.estimator = clone(options["estimator"])
        self.svm, self.prefix = svm_of(self.estimator)
        self.preprocesses = bool(self.prefix) and len(self.estimator) > 1
        weights = params.get(f"{self.prefix}sample_weight")
        self.weights = None if weights is None else checked_weights(weights, len(y))
        # scikit-learn's scorers drop weights that they cannot take. For a function, check its signature.
        self.scorer, weighs = check_scoring(self.estimator, scorings), not self.prefix
        if callable(scoring := options["scoring"]) and not hasattr(scoring, "get_metadata_routing"):
            self.scorer, weighs = scoring, weighs and "sample_weight" in inspect.signature(scoring).parameters
        self.score_weights = self.weights if weighs else None
        is_own = type(self.svm) in OWN_SVMS
        self.metrics = metrics_for(scorings, is_classifier(self.svm), y) if is_own else None
        may_rank = (callable(each) or each in _RANKING for each in scorings.values())
        self.ranks = is_classifier(self.svm) and any(may_rank)
        self.all_rows = None  # for one model to serve every split
        if self.metrics and not self.preprocesses:
            with suppress(ValueError):  # a bad row must fail only the splits that use it
                self.all_rows = _batch(copy.copy(self.svm), X, y, self.weights)

    def score(self, tasks: list[SplitTask]) -> list[dict[str, Floats]]:
        """For each task, values such as "test_score" at its distinct Cs, in order; none if it fails."""
        starter, split, results = WarmStarter(), None, []
        for task in tasks:
            began = time.perf_counter()
            try:
                if not split or split.key != (task.split, id(task.group.preprocessing)):
                    split = _PreparedSplit(self, task)
                results.append(split.score(task.group, starter, began))
            except Exception as error:
                # Leave it to GridSearchCV if the solver hit a limit or a fresh fit fails too. Else raise.
                at_limit = isinstance(error, PrecisionError | MemoryError)
                if self.options["error_score"] == "raise" or not (at_limit or self._fails_afresh(task)):
                    raise
                results.append({})
        return results

    def refit(self, indices: Any, **options: Any) -> dict[str, Any]:
        """The `cv_results_` of `GridSearchCV` for these candidates, with these `options` changed."""
        grid = [{name: [value] for name, value in self.grid[index].items()} for index in indices]
        search = GridSearchCV(**self.options | options | {"param_grid": grid, "refit": False})
        with warnings.catch_warnings():  # PathSearchCV gives this warning itself, for the whole grid
            warnings.filterwarnings("ignore", "One or more of the .* scores are non-finite")
            return search.fit(self.X, self.y, **self.params).cv_results_

    def _fails_afresh(self, task: SplitTask) -> bool:
        try:
            self.refit(task.group.Cs, cv=[(task.train, task.test)], error_score="raise", n_jobs=1, verbose=0)
        except Exception:
            return True
        return False


class _PreparedSplit:
    """One split's rows after a pipeline's earlier steps. A scorer gets its rows raw, and runs those steps."""

    def __init__(self, search: SplitScorer, task: SplitTask) -> None:
        self.search, self.svm, self.steps = search, copy.copy(search.svm), []
        self.key = task.split, id(task.group.preprocessing)
        sides = {"test": task.test} | ({"train": task.train} if search.options["return_train_score"] else {})
        X, y = search.all_rows[:2] if search.all_rows else (search.X, search.y)
        self.scored = {side: _take(rows, X, y, search.score_weights) for side, rows in sides.items()}
        self.inputs = self.scored.copy()  # the same rows as the SVM gets them, if they are needed so
        if search.all_rows:
            self.rows, self.train = search.all_rows, task.train
            return
        X, y, weights = _take(task.train, X, y, search.weights)
        if search.preprocesses:
            before = clone(search.estimator).set_params(**clone(task.group.preprocessing, safe=False))[:-1]
            X, self.steps = before.fit_transform(X, y), before.steps
        self.rows, self.train = _batch(self.svm, X, y, weights), np.arange(len(y))
        for side, (X, y, weights) in self.scored.items() if search.metrics or search.ranks else ():
            self.inputs[side] = _batch(self.svm, before.transform(X) if self.steps else X, y, weights)

    def score(self, group: CandidateGroup, starter: WarmStarter, began: float) -> dict[str, Floats]:
        Cs = sorted(set(group.Cs.values()))
        svm = copy.copy(self.svm).set_params(**group.params | {"C": Cs[0]})
        settings = svm._settings()
        svm._check_fit(settings, self.rows.y[self.train])
        walk = Walk.of(starter.start(FoldTask(self.rows, settings, Cs, self.train)), Cs)
        walked, values = time.perf_counter(), self._scores(svm, walk)
        for index in self._near_ties(walk):  # a fresh fit breaks them as GridSearchCV's does
            fresh = fitted(replace(settings, C=Cs[index]), self.rows.take(self.train))
            for name, (score,) in self._scores(svm, Walk.of(fresh, [Cs[index]])).items():
                values[name][index] = score
        seconds = {"fit_time": walked - began, "score_time": time.perf_counter() - walked}
        return values | {name: np.full(len(Cs), total / len(Cs)) for name, total in seconds.items()}

    def _near_ties(self, walk: Walk) -> set[int]:
        sides = self.inputs.values() if self.search.ranks else ()
        return {index for rows in sides for index in walk.near_ties(rows).tolist()}

    def _scores(self, svm: Any, walk: Walk) -> dict[str, Floats]:
        metrics, values = self.search.metrics, dict[str, Floats]()
        for side, rows in self.scored.items():
            scores = (
                walk_scores(walk, self.inputs[side], metrics)
                if metrics
                else self._call_scorer(svm, walk, rows)
            )
            values |= {f"{side}_{name}": each for name, each in scores.items()}
        return values

    def _call_scorer(self, svm: Any, walk: Walk, rows: Batch) -> dict[str, Floats]:
        """A scorer may ask anything of a model, so it gets a fitted estimator for each C."""
        search, scores = self.search, []
        weights = {} if rows.weights is None else {"sample_weight": rows.weights}
        for index, C in enumerate(walk.Cs):
            model = copy.copy(svm)
            model.C, model._own_learner = C, Learner.of(walk.state_at(index))
            if search.prefix:
                model = Pipeline([*self.steps, (search.estimator.steps[-1][0], model)])
            score = search.scorer(model, rows.X, rows.y, **weights)
            scores.append(score if isinstance(score, dict) else {"score": score})
        return {name: np.array([float(score[name]) for score in scores]) for name in scores[0]}


def svm_of(estimator: Any) -> tuple[IncrementalSVM, str]:
    """The SVM, and the prefix of its parameters."""
    name, svm = estimator.steps[-1] if isinstance(estimator, Pipeline) else ("", estimator)
    if not isinstance(svm, IncrementalSVM):
        raise TypeError(
            "PathSearchCV needs an IncrementalSVR or IncrementalSVC, alone or last in a Pipeline, "
            f"not {type(svm).__name__}. Use GridSearchCV for others."
        )
    return svm, f"{name}__" if name else ""


def _batch(svm: IncrementalSVM, X: Any, y: Any, weights: Any) -> Batch:
    """The rows, checked as by `svm.fit`. The SVM takes note of their columns."""
    return checked_batch(svm._batch(X, y, weights, first=True), 0)


def _take(rows: Ints, X: Any, y: Any, weights: Floats | None) -> Batch:
    return Batch(_safe_indexing(X, rows), _safe_indexing(y, rows), None if weights is None else weights[rows])
