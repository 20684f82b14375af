"""The estimators are natives of scikit-learn, and river's own wrapper drives them."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from river import compat, stream
from scipy import sparse
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from idsvmr import IncrementalSVC, IncrementalSVR
from tests.support.certificate import certify
from tests.support.sources import grid
from tests.support.tasks import THREE_CLASSES, TWO_CLASSES
from tests.support.twin import refused, values


@parametrize_with_checks([IncrementalSVR(), IncrementalSVC()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_column_names_are_checked(task):
    check_dataframe_column_names_consistency(type(task.model()).__name__, task.model())
    X, y = task.rows(20)
    frame = pd.DataFrame(X, columns=list("abc"))
    model = task.model().fit(frame, y)
    with refused(model, match="feature names"):
        model.partial_fit(frame[list("cba")], y)
    with pytest.warns(UserWarning, match="feature names"):
        model.predict(X)
    assert not hasattr(model.fit(X, y), "feature_names_in_")


def read_only(X):
    return np.broadcast_to(X, X.shape)


FORMS = {
    "list": np.ndarray.tolist,
    "integer": lambda X: X.astype(np.int16),
    "float32": lambda X: X.astype(np.float32),
    "big-endian": lambda X: X.astype(">f8"),
    "object": lambda X: X.astype(object),
    "column-major": np.asfortranarray,
    "strided": lambda X: X.repeat(2, axis=1)[:, ::2],
    "read-only": read_only,
    "frame": lambda X: pd.DataFrame(X).add_prefix("x"),
    "mixed frame": lambda X: pd.DataFrame(X).add_prefix("x").astype({"x0": "Int64"}),
    "sparse matrix": sparse.csr_matrix,
    "sparse array": sparse.coo_array,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_input_gives_the_same_model(task, form):
    X, y = task.rows(40, source=grid)
    model = task.model().fit(form(X[:30]), y[:30].tolist())
    model.partial_fit(form(X[30:]), pd.Series(y[30:]), sample_weight=[1] * 10)
    assert_allclose(values(model, form(X)), values(task.model().fit(X, y), X), atol=1e-7)


def peer_of(task):
    return SVC(gamma="auto", tol=1e-7) if task.classes else SVR(gamma="auto", epsilon=0.05, tol=1e-7)


def test_a_grid_search_over_a_pipeline_agrees_with_libsvm(task):
    X, y = task.rows(120)
    searches = []
    for model in (task.model(), peer_of(task)):
        pipeline = make_pipeline(StandardScaler(), model)
        name = pipeline.steps[-1][0]
        searches.append(GridSearchCV(pipeline, {f"{name}__C": [0.1, 1, 10]}, cv=3).fit(X, y))
    assert_allclose(*(search.cv_results_["mean_test_score"] for search in searches), atol=1e-4)


@pytest.mark.parametrize("task", [TWO_CLASSES, THREE_CLASSES])
def test_calibrated_probabilities_agree_with_libsvm(task):
    X, y = task.rows(120)
    models = task.model(gamma="auto"), peer_of(task)
    ours, theirs = (CalibratedClassifierCV(model, cv=3).fit(X, y) for model in models)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-3)


def test_a_clone_has_the_retuned_settings_and_no_rows(task):
    new = clone(task.twin(20).retune(C=5.0).model)
    assert new.C == 5.0
    assert not hasattr(new, "ids_")


def test_river_predicts_then_learns_each_row(task):
    X, y = task.rows(50)
    classes = {"classes": sorted(set(y))} if task.classes else {}
    wrapped, predictions = compat.convert_sklearn_to_river(task.model(window=30), **classes), []
    for x, target in stream.iter_array(X, y):
        predictions.append(wrapped.predict_one(x))
        wrapped.learn_one(x, target)
    assert_array_equal(wrapped.estimator.ids_, np.arange(20, 50))
    expected = task.model().fit(X[19:49], y[19:49]).predict(X[49:])[0]
    assert predictions[-1] == (expected if task.classes else pytest.approx(expected, abs=1e-7))


def test_later_frames_are_read_by_their_names_or_refused(task):
    X, y = task.rows(40)
    frame = (
        pd.DataFrame(X, columns=["a", "b", "c"])
        .astype({"b": "float32"})
        .assign(c=lambda f: (9 * f.c).astype(int))
    )
    model = task.model().fit(frame[:30], y[:30]).partial_fit(frame[30:], pd.Series(y)[30:])
    certify(model, frame.to_numpy(float), y)
    with pytest.raises(ValueError, match="feature names"):
        model.partial_fit(frame[["b", "a", "c"]], y)


def test_a_categorical_of_booleans_stays_boolean():
    model = IncrementalSVC().fit([[0], [1]], pd.Series([False, True], dtype="category"))
    assert model.predict([[1]]).dtype == bool


@pytest.mark.parametrize("epsilon", [0.1, 0.49, 0.5, 0.51])
def test_fit_warns_when_libsvms_model_is_constant(epsilon):
    X, y, weights = [[0], [1], [2], [3]], [0, 0.25, 1, 50], [1, 1, 1, 0]
    with warnings.catch_warnings(record=True, action="always") as said:
        model = IncrementalSVR(epsilon=epsilon).fit(X, y, weights)
    is_constant = not len(SVR(epsilon=epsilon).fit(X, y, weights).support_)
    assert model._fitted_state().is_flat == is_constant
    assert [each.filename for each in said if "covers every target" in str(each.message)] == [
        __file__
    ] * is_constant


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("y", [[3.0], [3.0, 3.0]])
def test_equal_targets_need_no_warning(y):
    IncrementalSVR().fit(np.arange(len(y))[:, None], y)


def test_a_stream_of_tiny_targets_warns_once_it_is_no_longer_young():
    model, warned_at = IncrementalSVR(window=10), []
    for i in range(60):
        with warnings.catch_warnings(record=True, action="always") as said:
            model.partial_fit([[i]], [1e-5 * i])
        warned_at += [i] * len(said)
    assert warned_at == [29]
