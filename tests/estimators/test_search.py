"""PathSearchCV against GridSearchCV, which refits every candidate from nothing."""

import pickle
import warnings
from contextlib import contextmanager
from unittest.mock import Mock, patch

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import load_iris, make_classification, make_friedman1
from sklearn.decomposition import PCA
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import make_scorer, max_error
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneOut,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler, TargetEncoder
from sklearn.svm import SVR

from idsvmr import IncrementalSVC, IncrementalSVR, PathSearchCV, TableModel
from idsvmr.estimators.base import IncrementalSVM
from idsvmr.model import Learner
from idsvmr.selection.walk import Walk
from idsvmr.solver import PrecisionError

X, Y = make_friedman1(70, n_features=5, noise=1, random_state=0)
LABELS = np.array(["low", "mid", "high"])[np.digitize(Y, [11, 17])]
WEIGHTS = np.random.default_rng(0).choice([0, 0.5, 1, 3], len(Y))
CS = [30, 0.01, 1.0, 0.3, 1, 500]  # in no order, and one twice


@contextmanager
def counting(owner, method):
    with patch.object(owner, method, autospec=True, side_effect=getattr(owner, method)) as calls:
        yield calls


def walked(search, X, y, **params):
    """Fit the search, which may call an SVM's `fit` only for the best candidate."""
    with counting(IncrementalSVM, "fit") as fits:
        search.fit(X, y, **params)
    assert fits.call_count == bool(search.refit), "the search fell back to refitting"
    return search


def compare(estimator, grid, X, y, params=None, fit=walked, **options):
    options = {"cv": 3, "error_score": "raise"} | options
    ours = fit(PathSearchCV(estimator, grid, **options), X, y, **params or {})
    theirs = GridSearchCV(estimator, grid, **options).fit(X, y, **params or {})
    assert ours.cv_results_.keys() == theirs.cv_results_.keys()
    for name, expected in theirs.cv_results_.items():
        if name.startswith("param"):
            assert list(map(repr, ours.cv_results_[name])) == list(map(repr, expected))
        elif name.startswith("rank"):
            means = theirs.cv_results_[name.replace("rank", "mean")]
            assert np.all(
                np.diff(means[ours.cv_results_[name].argsort()][np.isfinite(np.sort(means))]) < 1e-6
            )
        elif not name.endswith("time"):
            np.testing.assert_allclose(ours.cv_results_[name], expected, rtol=1e-6, atol=1e-7, err_msg=name)
    assert {name for name in vars(theirs) if name[0] != "_"} == {
        name for name in vars(ours) if name[0] != "_"
    }
    assert (ours.n_splits_, ours.multimetric_) == (theirs.n_splits_, theirs.multimetric_)
    if hasattr(theirs, "best_score_"):
        assert ours.best_score_ == pytest.approx(theirs.best_score_, abs=1e-6, nan_ok=fit is not walked)
    return ours, theirs


@pytest.mark.parametrize(
    "scoring",
    [
        None,
        "neg_mean_squared_error",
        "neg_root_mean_squared_error",
        "neg_mean_absolute_error",
        "explained_variance",
    ],
)
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
def test_regression(scoring, weights):
    grid, params = {"C": CS, "gamma": [0.5, "scale"], "epsilon": [0, 1]}, {"sample_weight": weights}
    ours, theirs = compare(IncrementalSVR(), grid, X, Y, params, scoring=scoring, return_train_score=True)
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-6)
    assert ours.score(X, Y) == pytest.approx(theirs.score(X, Y))


@pytest.mark.parametrize("scoring", [None, "f1_micro"])
def test_several_classes(scoring):
    grid = {"C": CS, "class_weight": [None, "balanced", {"low": 3}], "kernel": ["rbf", "linear"]}
    ours, theirs = compare(IncrementalSVC(), grid, X, LABELS, {"sample_weight": WEIGHTS}, scoring=scoring)
    assert ours.best_params_ == theirs.best_params_
    assert ours.classes_.tolist() == ["high", "low", "mid"]


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true", "ignore:F-score is ill")
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
def test_scores_by_class_when_folds_lack_classes(weights):
    options = {"scoring": ["balanced_accuracy", "f1_macro", "f1_weighted"], "refit": False, "cv": KFold(8)}
    compare(IncrementalSVC(), {"C": CS}, X, LABELS, {"sample_weight": weights}, **options)


@pytest.mark.parametrize("scoring", ["roc_auc", "average_precision"])
def test_a_score_of_decision_values(scoring):
    rows, labels = make_classification(70, 5, flip_y=0.1, random_state=0)
    rows[:20], params = 50, {"sample_weight": WEIGHTS}  # ties, of both classes
    ours, theirs = compare(IncrementalSVC(), {"C": CS}, rows, labels, params, scoring=scoring)
    np.testing.assert_allclose(ours.decision_function(rows), theirs.decision_function(rows), atol=1e-6)


@pytest.mark.parametrize("scoring", ["roc_auc", "average_precision"])
@pytest.mark.parametrize("seed", range(6))
def test_ties_among_few_distinct_rows_are_those_of_a_grid_search(scoring, seed):
    random = np.random.default_rng(seed)
    rows = random.integers(0, 3, (90, 1 + seed % 3))
    labels = 0.2 * rows[:, 0] + random.normal(size=90) > 0.6
    pipeline = Pipeline([("scale", StandardScaler()), ("svm", IncrementalSVC())][seed % 2 :])
    grid = {"svm__C": [1e-9, 1e-6, 0.01, 1, 1000], "svm__kernel": ["rbf", "linear", "poly"]}
    compare(pipeline, grid, rows, labels, scoring=scoring, return_train_score=True)


def test_a_model_that_is_constant_ranks_no_row_above_another():
    rows, labels = np.tile(np.arange(5.0), 12)[:, None] / 7, np.repeat([0, 0, 1] * 4, 5)
    search, _ = compare(IncrementalSVC(kernel="linear"), {"C": CS}, rows, labels, scoring="roc_auc", cv=2)
    assert search.best_estimator_.decision_function(rows).tolist() == [-1] * 60


def test_copies_of_a_row_need_no_refit():
    rows, labels = make_classification(70, 5, flip_y=0.1, random_state=0)
    rows[:20] = 0
    with patch("idsvmr.estimators.search.scoring.fitted") as refits:
        walked(PathSearchCV(IncrementalSVC(), {"C": CS}, scoring="roc_auc"), rows, labels)
    refits.assert_not_called()


class Recorder:
    """A callback, in scikit-learn's sense."""

    def __init__(self):
        self.tasks = []

    def setup(self, estimator, context):
        pass

    def teardown(self, estimator, context):
        pass

    def on_fit_task_begin(self, estimator, context):
        self.tasks.append(context.task_name)

    def on_fit_task_end(self, estimator, context):
        pass


@pytest.mark.skipif(not hasattr(GridSearchCV, "set_callbacks"), reason="callbacks came in scikit-learn 1.9")
@pytest.mark.parametrize("owner", [lambda search: search, lambda search: search.estimator[0]])
def test_callbacks_are_told_what_a_grid_search_tells_them(owner):
    ours, theirs = Recorder(), Recorder()
    for kind, recorder in [(PathSearchCV, ours), (GridSearchCV, theirs)]:
        search = kind(make_pipeline(StandardScaler(), IncrementalSVR()), {"incrementalsvr__C": [1, 2]})
        owner(search).set_callbacks(recorder)
        search.fit(X, Y)
    assert ours.tasks == theirs.tasks != []


def test_splits_that_lack_a_class_or_have_only_one():
    rows, labels = load_iris(return_X_y=True)
    compare(IncrementalSVC(), {"C": CS}, rows, labels, cv=TimeSeriesSplit(9))


@pytest.mark.parametrize("scoring", [None, "explained_variance"])
def test_a_pipeline_is_fitted_inside_each_fold(scoring):
    pipeline = Pipeline([("scale", StandardScaler()), ("pca", PCA()), ("svm", IncrementalSVR())])
    grid = [
        {"svm__C": CS, "pca__n_components": [2, 4], "svm__gamma": [0.1, 1]},
        {"scale": [MinMaxScaler(), "passthrough"], "pca": ["passthrough"]},
    ]
    frame = pd.DataFrame(X * [1, 10, 100, 1, 1], columns=list("abcde"), index=np.arange(len(X))[::-1])
    params = {"svm__sample_weight": WEIGHTS}
    ours, _ = compare(pipeline, grid, frame, pd.Series(Y, frame.index), params, scoring=scoring)
    assert ours.feature_names_in_.tolist() == list("abcde")


def test_a_step_whose_fit_transform_is_not_its_transform():
    pipeline = make_pipeline(TargetEncoder(cv=KFold(3), target_type="continuous"), IncrementalSVR())
    compare(pipeline, {"incrementalsvr__C": CS}, X.round(1), Y, return_train_score=True)


@pytest.mark.parametrize(
    ("cv", "params"),
    [
        (LeaveOneOut(), {}),
        (GroupKFold(4), {"groups": np.arange(30) % 7}),
        ([(np.arange(40) % 17, np.arange(20, 30)), (np.arange(5, 30)[::-1], np.arange(5))], {}),  # repeats
    ],
)
def test_splitters(cv, params):
    grid = {"C": [1, 20], "window": [None, 12]}
    compare(IncrementalSVR(), grid, X[:30], Y[:30], params, cv=cv, scoring="neg_mean_absolute_error")


@pytest.mark.parametrize("inputs", [X.tolist(), csr_array(X), X.astype(np.float32)], ids=type)
def test_kinds_of_input(inputs):
    compare(IncrementalSVR(), {"C": CS}, inputs, Y.round().astype(int).tolist())


@pytest.mark.parametrize(
    ("scoring", "refit"),
    [
        (["r2", "neg_mean_absolute_error"], "r2"),
        ({"fit": "r2", "worst": make_scorer(max_error, greater_is_better=False)}, False),
        (lambda model, X, y: {"size": -model.n_support_[0], "C": model.C}, "size"),
        ("r2", lambda results: 2),
    ],
)
def test_scorings_and_refits(scoring, refit):
    compare(IncrementalSVR(), {"C": CS}, X, Y, scoring=scoring, refit=refit)


def test_libsvm_agrees():
    grid, options = {"C": np.linspace(0.2, 10, 8), "gamma": [0.5, 0.9]}, {"cv": 3}
    ours = walked(PathSearchCV(IncrementalSVR(), grid, **options), X, Y).cv_results_
    theirs = GridSearchCV(SVR(tol=1e-6), grid, **options).fit(X, Y).cv_results_
    np.testing.assert_allclose(ours["mean_test_score"], theirs["mean_test_score"], atol=1e-5)


def test_only_the_best_candidate_and_a_few_starts_are_fitted():
    with counting(Learner, "update") as updates:
        walked(PathSearchCV(IncrementalSVR(), {"C": np.arange(1, 21), "gamma": [1, 2]}, cv=20), X, Y)
    assert sum("add" in call.kwargs for call in updates.call_args_list) == 8 + 1  # of 800, and of 40 walks


def test_jobs_change_nothing_but_rounding():
    """Freshly compiled code may order a sum differently from the cached code that a worker loads."""
    search = PathSearchCV(IncrementalSVR(), {"C": CS, "gamma": [0.5, 1, 2]})
    alone, shared = (clone(search).set_params(n_jobs=jobs).fit(X, Y).cv_results_ for jobs in (1, 2))
    np.testing.assert_allclose(shared["mean_test_score"], alone["mean_test_score"], rtol=0, atol=1e-13)


def test_failed_fits_get_the_error_score():
    with pytest.warns((FitFailedWarning, UserWarning)):
        ours, _ = compare(IncrementalSVR(), {"C": [1, -1, 3]}, X, Y, fit=PathSearchCV.fit, error_score=np.nan)
    assert ours.best_params_ == {"C": 3}
    with pytest.raises(ValueError, match="C must be a number above 0"):
        PathSearchCV(IncrementalSVR(), {"C": [1, -1]}, error_score="raise").fit(X, Y)


def fussy_scorer(model, X, y):
    if model.C == 3:
        raise KeyError("not this one")
    return model.score(X, y)


def with_cell(value):
    rows = X.copy()
    rows[-1, 0] = value
    return rows


FAILURES = {
    "C": (IncrementalSVR(), {"C": [1, "big", 3, None]}, X, Y, {}),
    "gamma": (IncrementalSVR(), {"C": [1, 3], "gamma": [-1, 1]}, X, Y, {"return_train_score": True}),
    "class_weight": (IncrementalSVC(), {"class_weight": [{"low": 2}, {"Low": 2}]}, X, LABELS, {}),
    "step": (make_pipeline(PCA(), IncrementalSVR()), {"pca__n_components": [2, 9]}, X, Y, {}),
    "precision": (IncrementalSVR(kernel="linear"), {"C": [1e-9, 1e-8, 1e6]}, X * 1e5, Y, {}),
    "scorer": (IncrementalSVR(), {"C": [1, 3, 9]}, X, Y, {"scoring": fussy_scorer}),
    "one of two scorers": (
        IncrementalSVR(),
        {"C": [1, 3, 9]},
        X,
        Y,
        {"scoring": {"fussy": fussy_scorer, "r2": "r2"}, "refit": "r2"},
    ),
    "NaN in a test row": (IncrementalSVR(), {"C": [1]}, with_cell(np.nan), Y, {"refit": False}),
    "one class": (
        IncrementalSVC(),
        {"C": [1]},
        X,
        np.arange(70) > 60,
        {"scoring": "roc_auc", "cv": KFold(3)},
    ),
}


def outcome(search, X, y):
    """The kinds of warning, or of error, that a search gives."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            search.fit(X, y)
        except Exception as error:
            return type(error)
    return {(each.category, "Scoring failed" in str(each.message)) for each in caught}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("error_score", [np.nan, -7, "raise"])
@pytest.mark.parametrize("name", FAILURES)
def test_failures_are_those_of_a_grid_search(name, error_score):
    estimator, grid, rows, y, options = FAILURES[name]
    options = {"cv": 3, "error_score": error_score} | options
    ours, theirs = (
        outcome(kind(estimator, grid, **options), rows, y) for kind in (PathSearchCV, GridSearchCV)
    )
    assert theirs
    assert ours == theirs
    if error_score != "raise":
        compare(estimator, grid, rows, y, fit=PathSearchCV.fit, **options)


@pytest.mark.filterwarnings("ignore")
def test_a_failing_candidate_does_not_have_the_others_refitted():
    with counting(IncrementalSVM, "fit") as fits:
        PathSearchCV(IncrementalSVR(), {"C": [-1, *range(1, 30)]}, cv=3, refit=False).fit(X, Y)
    assert fits.call_count == 2 * 3  # it, and one that works


@pytest.mark.parametrize("value", [np.nan, 1e200])
def test_a_bad_row_that_no_split_uses_is_harmless(value):
    compare(IncrementalSVR(), {"C": CS}, with_cell(value), Y, cv=[(range(40), range(40, 60))], refit=False)


@pytest.mark.parametrize("error", [TypeError, ValueError, IndexError])
@pytest.mark.parametrize("method", ["of", "predict"])
def test_a_fault_in_the_walk_is_raised(monkeypatch, method, error):
    monkeypatch.setattr(Walk, method, Mock(side_effect=error("our fault")))
    with pytest.raises(error, match="our fault"):
        PathSearchCV(IncrementalSVR(), {"C": [1, -1, 3]}).fit(X, Y)


@pytest.mark.parametrize("error", [PrecisionError, MemoryError])
def test_a_walk_that_meets_the_solvers_limits_is_refitted(monkeypatch, error):
    monkeypatch.setattr(Walk, "of", Mock(side_effect=error))
    compare(IncrementalSVR(), {"C": CS}, X, Y, fit=PathSearchCV.fit, error_score=np.nan)


@pytest.mark.filterwarnings("ignore:The scoring .* does not support sample_weight")
@pytest.mark.parametrize(
    "scoring",
    [
        "neg_max_error",
        ["neg_max_error", "r2"],
        lambda model, X, y: model.score(X, y),
        lambda model, X, y, sample_weight: model.score(X, y, sample_weight),
    ],
)
def test_weights_go_to_the_scorers_that_take_them(scoring):
    compare(IncrementalSVR(), {"C": CS}, X, Y, {"sample_weight": WEIGHTS}, scoring=scoring, refit=False)


def test_workers_get_scikit_learns_configuration():
    first_column = FunctionTransformer(lambda frame: frame.iloc[:, :1])
    pipeline = make_pipeline(StandardScaler(), first_column, IncrementalSVR())
    with config_context(transform_output="pandas"):
        compare(pipeline, {"incrementalsvr__C": CS}, X, Y, n_jobs=2)


def test_a_grid_may_replace_the_svm():
    grid = {"svm": [SVR(), IncrementalSVR()], "svm__C": [1, 9]}
    compare(Pipeline([("svm", IncrementalSVR())]), grid, X, Y, fit=PathSearchCV.fit)


def test_a_subclass_fits_and_predicts_in_its_own_way():
    class Raised(IncrementalSVR):
        def predict(self, X):
            return super().predict(X) + 1

    class Doubled(IncrementalSVR):
        def fit(self, X, y):
            return super().fit(X, 2 * y)

    compare(Raised(), {"C": CS}, X, Y)
    compare(Doubled(), {"C": CS}, X, Y, fit=PathSearchCV.fit)


@pytest.mark.parametrize(
    "options",
    [
        {"error_score": "ignore"},
        {"refit": None},
        {"return_train_score": "yes"},
        {"scoring": "best"},
        {"scoring": {"r2"}, "refit": False},
        {"scoring": ["r2"]},
        {"scoring": ["r2"], "refit": "accuracy"},
        {"scoring": lambda *_: {"one": 1}},
        {"refit": lambda _: -1},
        {"refit": lambda _: 0.0},
    ],
)
def test_options_are_refused_as_by_a_grid_search(options):
    ours, theirs = (
        outcome(kind(IncrementalSVR(), {"C": [1]}, **options), X, Y) for kind in (PathSearchCV, GridSearchCV)
    )
    assert issubclass(theirs, Exception)
    assert ours == theirs


@pytest.mark.parametrize(
    ("estimator", "grid", "error", "message"),
    [
        (SVR(), {"C": [1]}, TypeError, "Use GridSearchCV"),
        (IncrementalSVR(), {"sigma": [1]}, ValueError, "Invalid parameter 'sigma'"),
        (IncrementalSVR(), {"C": []}, ValueError, "non-empty"),
    ],
)
def test_mistakes_are_named(estimator, grid, error, message):
    with pytest.raises(error, match=message):
        PathSearchCV(estimator, grid).fit(X, Y)


def test_it_nests_pickles_and_leaves_a_model_that_learns_on():
    search = PathSearchCV(IncrementalSVR(), {"C": [1, 10, 100]}, cv=3)
    refitting = GridSearchCV(**search.get_params(deep=False))
    with counting(IncrementalSVM, "fit") as fits:
        scores = cross_val_score(search, X, Y, cv=2)
    assert fits.call_count == 2
    np.testing.assert_allclose(scores, cross_val_score(refitting, X, Y, cv=2))
    best = pickle.loads(pickle.dumps(search.fit(X[:50], Y[:50]))).best_estimator_
    fresh = IncrementalSVR(**search.best_params_).fit(X, Y)
    np.testing.assert_allclose(best.partial_fit(X[50:], Y[50:]).predict(X), fresh.predict(X), atol=1e-6)


def test_failing_candidates_get_one_warning_about_their_scores():
    search = PathSearchCV(IncrementalSVR(), {"C": [0, 1, 10]}, cv=2)
    with pytest.warns() as said:
        search.fit(np.arange(8.0)[:, None], np.arange(8.0))
    assert sum("non-finite" in str(each.message) for each in said) == 1


def test_another_kind_of_model_is_named_even_without_targets():
    with pytest.raises(TypeError, match="not TableModel"):
        PathSearchCV(TableModel(), {"C": [1, 2]}).fit([[0], [1]])
