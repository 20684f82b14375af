"""`PathSearchCV`."""

import inspect
import math
import time
import warnings
from typing import Any, Self

import numpy as np
from scipy.stats import rankdata
from sklearn import get_config
from sklearn.base import clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV, ParameterGrid, check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import indexable
from sklearn.utils.parallel import Parallel, delayed

from idsvmr.estimators.base import IncrementalSVM
from idsvmr.estimators.classification import IncrementalSVC
from idsvmr.estimators.regression import IncrementalSVR
from idsvmr.estimators.search.routes import routes_of
from idsvmr.estimators.search.tour import Figures, Search, Visit, tour
from idsvmr.model.rows import checked_weights
from idsvmr.selection.metrics import quick_forms

# How the walks are shared out does not depend on n_jobs, so neither do the scores.
_LEAST_TOURS = 8
_MOST_ROWS_IN_A_TOUR = 8000


class PathSearchCV(GridSearchCV):
    """`GridSearchCV` for `IncrementalSVR` and `IncrementalSVC`, which walks C instead of refitting.

    The parameters, attributes and scores are those of `GridSearchCV`. The estimator may be the last step of a
    `Pipeline`, whose other steps are then not refitted for each candidate. A walk's time is shared equally
    among its candidates.

    What cannot be walked is left to `GridSearchCV`: a grid that replaces the last step, fit parameters other
    than `groups` and the SVM's `sample_weight`, metadata routing, and a grid in which a fit fails.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from idsvmr import IncrementalSVC, PathSearchCV
    >>> grid = {"C": np.geomspace(0.01, 100, 41), "gamma": [0.03, 0.1, 0.3]}
    >>> search = PathSearchCV(IncrementalSVC(), grid).fit(*load_iris(return_X_y=True))
    >>> print(search.best_params_["gamma"], search.best_score_.round(3))
    0.1 0.987
    """

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Score every candidate on every split, and refit the best."""
        self._validate_params()
        svm, prefix = _svm_of(self.estimator)
        candidates = list(ParameterGrid(self.param_grid))
        X, y = indexable(X, y)
        if y is None or not self._can_walk(candidates, prefix, params):
            return super().fit(X, y, **params)
        scorer, search = self._search(svm, X, y, params, prefix)
        cv = check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        splits = list(cv.split(X, y, params.get("groups")))
        if not splits:
            raise ValueError("cv gave no splits. If it is a generator, it may have been used up.")
        try:
            figures = self._walk(search, candidates, prefix, splits)
        except (ValueError, TypeError, MemoryError):
            if isinstance(self.error_score, str):  # "raise"
                raise
            return self._fit_by_refitting(splits, X, y, params)
        self.cv_results_, self.n_splits_, self.scorer_ = _results(candidates, figures), len(splits), scorer
        self.multimetric_ = isinstance(scorer, dict) or "test_score" not in figures
        self._choose(X, y, {name: value for name, value in params.items() if name != "groups"})
        return self

    def _can_walk(self, candidates: list[dict[str, Any]], prefix: str, params: dict[str, Any]) -> bool:
        replacements = {"steps", prefix.removesuffix("__")}
        return (
            bool(candidates)
            and all(map(replacements.isdisjoint, candidates))
            and params.keys() <= {"groups", f"{prefix}sample_weight"}
            and not (params and get_config()["enable_metadata_routing"])
        )

    def _fit_by_refitting(self, splits: list[Any], X: Any, y: Any, params: dict[str, Any]) -> Self:
        """Leave it to `GridSearchCV` to find which candidates fail, on the splits already drawn."""
        search = GridSearchCV(**self.get_params(deep=False) | {"cv": splits}).fit(X, y, **params)
        for name, value in vars(search).items():
            if name.endswith("_"):
                setattr(self, name, value)
        return self

    def _search(self, svm: IncrementalSVM, X: Any, y: Any, params: Any, prefix: str) -> tuple[Any, Search]:
        """The value for `scorer_`, and what the workers need."""
        combined = check_scoring(self.estimator, self.scoring)
        several = isinstance(self.scoring, list | tuple | set | dict)
        named = {"score": self.scoring}
        if several:
            named = self.scoring if isinstance(self.scoring, dict) else {name: name for name in self.scoring}
            self._check_refit_for_multimetric(named)
        scorers = {name: check_scoring(self.estimator, scoring) for name, scoring in named.items()}
        plain = type(svm) in (IncrementalSVR, IncrementalSVC)  # a subclass may predict in its own way
        quick = quick_forms(named, is_classifier(svm), y) if plain else None
        weights = params.get(f"{prefix}sample_weight")
        weights = None if weights is None else checked_weights(weights, len(y))
        weighs = weights is not None and not prefix and any(map(_takes_weights, scorers.values()))
        pipeline, score_weights = self.estimator if prefix else None, weights if weighs else None
        search = Search(svm, pipeline, X, y, weights, score_weights, quick, combined, self.return_train_score)
        return scorers if several else combined, search

    def _walk(self, search: Search, candidates: list[Any], prefix: str, splits: list[Any]) -> Figures:
        """Each figure, as candidates × splits."""
        routes = routes_of(candidates, prefix, search.svm.get_params()["C"])
        visits = [
            Visit(index, np.asarray(train), np.asarray(test), route)
            for index, (train, test) in enumerate(splits)
            for route in (routes[::-1] if index % 2 else routes)  # a new split keeps the last one's kernel
        ]
        if self.verbose:
            print(f"Walking {len(visits)} paths for {len(candidates)} candidates and {len(splits)} splits")
        length = max(1, min(math.ceil(len(visits) / _LEAST_TOURS), _MOST_ROWS_IN_A_TOUR // len(search.y)))
        parallel = Parallel(self.n_jobs, pre_dispatch=self.pre_dispatch, verbose=max(self.verbose - 1, 0))
        tours = parallel(
            delayed(tour)(search, visits[at : at + length]) for at in range(0, len(visits), length)
        )
        figures = {name: np.empty((len(candidates), len(splits))) for name in tours[0][0]}
        for visit, found in zip(visits, (found for each in tours for found in each), strict=True):
            for name, values in found.items():
                figures[name][visit.route.candidates, visit.split] = values[visit.route.stops]
        return figures

    def _choose(self, X: Any, y: Any, params: dict[str, Any]) -> None:
        if self.multimetric_:
            ranked = [name for name in self.cv_results_ if name.startswith("rank_test_")]
            self._check_refit_for_multimetric([name.removeprefix("rank_test_") for name in ranked])
        metric = self.refit if self.multimetric_ else "score"
        if self.refit or not self.multimetric_:
            self.best_index_ = self._select_best_index(self.refit, metric, self.cv_results_)
            self.best_params_ = self.cv_results_["params"][self.best_index_]
            if not callable(self.refit):
                self.best_score_ = self.cv_results_[f"mean_test_{metric}"][self.best_index_]
        if self.refit:
            best = clone(self.estimator).set_params(**clone(self.best_params_, safe=False))
            began = time.perf_counter()
            self.best_estimator_ = best.fit(X, y, **params)
            self.refit_time_ = time.perf_counter() - began
            if hasattr(best, "feature_names_in_"):
                self.feature_names_in_ = best.feature_names_in_


def _svm_of(estimator: Any) -> tuple[IncrementalSVM, str]:
    """The SVM, and the prefix of its parameters."""
    name, svm = estimator.steps[-1] if isinstance(estimator, Pipeline) else ("", estimator)
    if not isinstance(svm, IncrementalSVM):
        raise TypeError(
            "PathSearchCV needs an IncrementalSVR or IncrementalSVC, alone or last in a Pipeline, "
            f"not {type(svm).__name__}. Use GridSearchCV for others."
        )
    return svm, f"{name}__" if name else ""


def _takes_weights(scorer: Any) -> bool:
    function = getattr(scorer, "_score_func", None) or getattr(
        getattr(scorer, "_estimator", None), "score", scorer
    )
    return "sample_weight" in inspect.signature(function).parameters


def _results(candidates: list[dict[str, Any]], figures: Figures) -> dict[str, Any]:
    results: dict[str, Any] = {}
    for name in ("fit_time", "score_time"):
        results |= {f"mean_{name}": figures[name].mean(axis=1), f"std_{name}": figures[name].std(axis=1)}
    for name in dict.fromkeys(name for candidate in candidates for name in candidate):
        results[f"param_{name}"] = _column(candidates, name)
    results["params"] = candidates
    for name, scores in figures.items():
        if name.startswith(("test_", "train_")):
            means = scores.mean(axis=1)
            results |= {f"split{index}_{name}": column for index, column in enumerate(scores.T)}
            results |= {f"mean_{name}": means, f"std_{name}": scores.std(axis=1)}
            if not np.isfinite(means).all():
                warnings.warn(
                    f"Some values of mean_{name} are non-finite: {means}", UserWarning, stacklevel=3
                )
            if name.startswith("test_"):
                ranks = rankdata(-np.where(np.isnan(means), -np.inf, means), method="min")
                results[f"rank_{name}"] = ranks.astype(np.int32)
    return results


def _column(candidates: list[dict[str, Any]], name: str) -> np.ma.MaskedArray:
    """A parameter's value for each candidate, masked where the candidate does not set it."""
    values = {index: candidate[name] for index, candidate in enumerate(candidates) if name in candidate}
    numeric = all(isinstance(value, int | float | np.number) for value in values.values())
    column = np.empty(len(candidates), np.array(list(values.values())).dtype if numeric else object)
    for index, value in values.items():
        column[index] = value
    return np.ma.MaskedArray(column, [index not in values for index in range(len(candidates))])
