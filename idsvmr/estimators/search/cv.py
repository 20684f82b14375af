"""`PathSearchCV`."""

import math
import operator
import re
import time
import warnings
from collections import defaultdict
from itertools import chain
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.stats import rankdata
from sklearn import get_config
from sklearn.base import clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV, ParameterGrid, check_cv
from sklearn.utils import indexable, parallel

from idsvmr.base import Floats
from idsvmr.estimators.search.grid import groups_of
from idsvmr.estimators.search.scoring import OWN_SVMS, SplitScorer, SplitTask, svm_of

# Each job begins with a fresh fit, so few jobs are cheap, but many keep more cores busy. Their number does
# not depend on n_jobs, so neither do the scores.
_LEAST_JOBS = 8
_MOST_ROWS_PER_JOB = 8000  # summed over its walks


class PathSearchCV(GridSearchCV):
    """`GridSearchCV` for `IncrementalSVR` and `IncrementalSVC`, which walks C instead of refitting.

    The parameters, attributes and scores are those of `GridSearchCV`. The estimator may be the last step of a
    `Pipeline`, whose other steps are then not refitted for each candidate. A walk's time is shared equally
    among its candidates.

    What cannot be walked is left to `GridSearchCV`: a grid that replaces the last step, fit parameters other
    than `groups` and the SVM's `sample_weight`, metadata routing, a subclass with its own `fit`, callbacks,
    which are told of every fit, and candidates that fail.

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
        candidates, (X, y) = list(ParameterGrid(self.param_grid)), indexable(X, y)
        if not self._can_walk(candidates, params) or y is None:
            return super().fit(X, y, **params)
        scorer, scorings = check_scoring(self.estimator, self.scoring), {"score": self.scoring}
        if several := isinstance(self.scoring, list | tuple | dict):
            scorings = self.scoring if isinstance(self.scoring, dict) else {key: key for key in self.scoring}
            scorer = {name: check_scoring(self.estimator, each) for name, each in scorings.items()}
            self._check_refit(list(scorings))
        cv = check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        splits = list(cv.split(X, y, params.pop("groups", None)))
        if not splits:
            raise ValueError("cv gave no splits. If it is a generator, it may have been used up.")
        search = SplitScorer(self.get_params(deep=False) | {"cv": None}, candidates, scorings, X, y, params)
        tables = self._cross_validate(search, splits)
        self.cv_results_, self.n_splits_, self.scorer_ = _results(candidates, tables), len(splits), scorer
        self.multimetric_ = several or "test_score" not in tables
        if self.multimetric_:  # the names of a callable's scores were not known before
            self._check_refit([name.removeprefix("test_") for name in tables if name.startswith("test_")])
        self._choose(X, y, params)
        return self

    def _can_walk(self, candidates: list[dict[str, Any]], params: dict[str, Any]) -> bool:
        svm, prefix = svm_of(self.estimator)
        return (
            bool(candidates)
            and all(map({"steps", prefix.removesuffix("__")}.isdisjoint, candidates))
            and params.keys() <= {"groups", f"{prefix}sample_weight"}
            and not (params and get_config()["enable_metadata_routing"])
            and any(type(svm).fit is own.fit for own in OWN_SVMS)
            and not self._has_callbacks(candidates)
            # GridSearchCV names a mistake in these.
            and (isinstance(self.verbose, Integral | np.bool_) and int(self.verbose) >= 0)
            and (isinstance(self.error_score, Real) or self.error_score == "raise")
            and (isinstance(self.refit, bool | np.bool_ | str) or callable(self.refit))
            and isinstance(self.return_train_score, bool | np.bool_)
            and not isinstance(self.scoring, set)
        )

    def _has_callbacks(self, candidates: list[dict[str, Any]]) -> bool:
        """Whether `set_callbacks` was used on the search, or on anything that it fits."""
        parts = chain([self], self.get_params().values(), *(each.values() for each in candidates))
        return any(hasattr(part, "_skl_callbacks") for part in parts)

    def _check_refit(self, names: list[str]) -> None:
        if self.refit is not False and not callable(self.refit) and self.refit not in names:
            raise ValueError(f"refit must be one of {names}, a callable or False, not {self.refit!r}.")

    def _cross_validate(self, search: SplitScorer, splits: list[Any]) -> dict[str, Floats]:
        """The times and scores, each as candidates × splits."""
        grid, groups = search.grid, list(groups_of(search.grid, search.prefix, search.svm.get_params()["C"]))
        tasks = [
            SplitTask(index, np.asarray(train), np.asarray(test), group)
            for index, (train, test) in enumerate(splits)
            for group in (groups[::-1] if index % 2 else groups)  # a new split keeps the last one's kernel
        ]
        if self.verbose:
            print(f"Walking {len(tasks)} paths for {len(grid)} candidates and {len(splits)} splits")
        size = max(1, min(math.ceil(len(tasks) / _LEAST_JOBS), _MOST_ROWS_PER_JOB // len(search.y)))
        jobs = [tasks[at : at + size] for at in range(0, len(tasks), size)]
        run = parallel.Parallel(self.n_jobs, pre_dispatch=self.pre_dispatch, verbose=max(self.verbose - 1, 0))
        results = run(map(parallel.delayed(search.score), jobs))
        tables: dict[str, Floats] = defaultdict(lambda: np.full((len(grid), len(splits)), np.nan))
        for task, found in zip(tasks, chain(*results), strict=True):
            _, C_indices = np.unique(list(task.group.Cs.values()), return_inverse=True)
            for name, values in found.items():
                tables[name][list(task.group.Cs), task.split] = values[C_indices]
        unscored = np.isnan(tables["fit_time"].sum(axis=1))
        if unscored.any():
            unscored[unscored.argmin()] = True  # GridSearchCV gives up unless some candidate works
            for key, values in search.refit(unscored.nonzero()[0], cv=splits).items():
                if match := re.fullmatch(r"split(\d+)_(.+)", key):
                    tables[match[2]][unscored, int(match[1])] = values
                elif key in ("mean_fit_time", "mean_score_time"):
                    tables[key.removeprefix("mean_")][unscored] = values[:, None]
        return tables

    def _choose(self, X: Any, y: Any, params: dict[str, Any]) -> None:
        results, metric = self.cv_results_, self.refit if self.multimetric_ else "score"
        if callable(self.refit):
            self.best_index_ = operator.index(self.refit(results))
            if not 0 <= self.best_index_ < len(results["params"]):
                raise IndexError(f"refit gave {self.best_index_}, which is not the index of a candidate.")
        elif metric:
            self.best_index_ = results[f"rank_test_{metric}"].argmin()
            self.best_score_ = results[f"mean_test_{metric}"][self.best_index_]
        if metric:  # with several scores and no refit, none is the best
            self.best_params_ = results["params"][self.best_index_]
        if self.refit:
            best = clone(self.estimator).set_params(**clone(self.best_params_, safe=False))
            began = time.perf_counter()
            self.best_estimator_ = best.fit(X, y, **params)
            self.refit_time_ = time.perf_counter() - began
            if hasattr(best, "feature_names_in_"):
                self.feature_names_in_ = best.feature_names_in_


def _results(candidates: list[dict[str, Any]], tables: dict[str, Floats]) -> dict[str, Any]:
    results: dict[str, Any] = {}
    for name in ("fit_time", "score_time"):
        results |= {f"mean_{name}": tables[name].mean(axis=1), f"std_{name}": tables[name].std(axis=1)}
    for name in dict.fromkeys(name for candidate in candidates for name in candidate):
        results[f"param_{name}"] = _column(candidates, name)
    results["params"] = candidates
    for name, scores in tables.items():
        if name.startswith(("test_", "train_")):
            means = scores.mean(axis=1)
            results |= {f"split{index}_{name}": column for index, column in enumerate(scores.T)}
            results |= {f"mean_{name}": means, f"std_{name}": scores.std(axis=1)}
            if not np.isfinite(means).all():
                warnings.warn(f"Some values of mean_{name} are non-finite: {means}", stacklevel=3)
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
