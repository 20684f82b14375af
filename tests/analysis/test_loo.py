"""Leave-one-out against real refits."""

import pickle
from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVC, SVR

from idsvmr import IncrementalSVC, IncrementalSVR
from idsvmr.analysis import leave_one_out
from idsvmr.analysis.leave_one_out import loo_scores
from idsvmr.solver.removal import batches, unlearning
from tests.analysis.plain import hard_case
from tests.support import sources
from tests.support.tasks import REGRESSION, THREE_CLASSES, TWO_CLASSES


def refits(model, X, y, weights, rows=None):
    """For each row, a fresh fit without it."""
    for i in range(len(y)) if rows is None else rows:
        kept = np.arange(len(y)) != i
        yield i, clone(model).partial_fit(X[kept], y[kept], sample_weight=weights[kept])


def assert_as_refits(model, X, y, weights, rows=None):
    found, state = model.loo_predict(), model._fitted_state()
    if has_scores := len(state.classes) > 1:
        predictions, scores = loo_scores(state)
        assert_array_equal(predictions, found)
        assert not np.isnan(scores).any()
    for i, refit in refits(model, X, y, weights, rows):
        (expected,) = refit.predict(X[[i]])
        if state.formulation.has_labels:
            assert found[i] == expected
        else:
            assert found[i] == pytest.approx(expected, rel=1e-14, abs=1e-6 * np.ptp(y))
        if has_scores and len(refit.classes_) == len(state.classes):
            assert scores[i] == pytest.approx(refit.decision_function(X[[i]])[0], abs=2e-6)


@pytest.mark.parametrize("seed", range(len(sources.SOURCES)))
def test_hard_data(task, seed):
    model, X, y, weights = hard_case(task, seed)
    assert_as_refits(model.fit(X, y, weights), X, y, weights)


@pytest.mark.parametrize("task", [REGRESSION, TWO_CLASSES], ids=lambda task: task.name)
def test_many_rows_need_several_boundary_sets_and_hardly_any_update(task, monkeypatch):
    (X, y), run, runs = task.rows(1200), batches.BatchRemover.run, []
    model = task.model(C=300.0, gamma=10.0, n_jobs=2).fit(X, y)
    monkeypatch.setattr(batches.BatchRemover, "run", lambda *given: runs.append(given[1]) or run(*given))
    monkeypatch.setattr(unlearning, "solve", Mock(wraps=unlearning.solve))
    model.loo_predict()
    assert unlearning.solve.call_count <= 2
    assert_as_refits(model, X, y, np.ones(len(y)), [*runs[0][:2], *runs[1][:3]])


def test_an_empty_s_needs_updates_only_for_the_ends_of_its_interval(monkeypatch):
    X, y = REGRESSION.rows(30)
    model = IncrementalSVR(C=1e-3).fit(X, y)
    monkeypatch.setattr(unlearning, "solve", Mock(wraps=unlearning.solve))
    assert_as_refits(model, X, y, np.ones(30))
    assert "S" not in model.sets_
    assert unlearning.solve.call_count <= 2 < len(model.support_)


def test_w0_is_in_the_middle_when_every_row_is_at_a_bound():
    X, y = np.arange(6.0)[:, None], np.array([0.0, 7.0, 1.0, 12.0, 3.0, 20.0])
    for count, epsilon in [(5, 0.1), (6, 0.1), (6, 2.5)]:
        model = IncrementalSVR(C=1e-3, epsilon=epsilon).fit(X[:count], y[:count])
        assert "S" not in model.sets_
        assert_as_refits(model, X[:count], y[:count], np.ones(count))
    medians = [np.median(np.delete(y[:5], i)) for i in range(5)]
    assert model.retune(epsilon=0).forget([5]).loo_predict() == pytest.approx(medians, abs=0.01)


def test_a_tube_wider_than_the_targets():
    model = IncrementalSVR(epsilon=50).fit([[0], [1], [2], [3]], [0, 1, 4, 10])
    assert model.loo_predict() == pytest.approx([5.5, 5, 5, 2])


def test_libsvm_agrees():
    X, y = REGRESSION.rows(30)
    theirs = cross_val_predict(SVR(C=3, gamma=2, epsilon=0.05, tol=1e-8), X, y, cv=LeaveOneOut())
    assert REGRESSION.model(C=3, gamma=2).fit(X, y).loo_predict() == pytest.approx(theirs, abs=1e-4)


def test_paths_that_fail_are_solved_as_updates(task, monkeypatch):
    X, y = task.rows(30)
    model = task.model(C=5.0).fit(X, y)
    monkeypatch.setattr(batches, "tolerance", lambda scan: -np.inf)
    assert_as_refits(model, X, y, np.ones(30))


def test_after_updates_it_is_aligned_with_the_ids(task):
    X, y = task.rows(40)
    model = task.model(C=5.0).fit(X[:30], y[:30]).forget([3, 20]).partial_fit(X[30:], y[30:])
    y[5] = y[y != y[5]][0]
    ids = model.amend([5], y=y[[5]]).ids_
    assert_as_refits(model, X[ids], y[ids], np.ones(38))


@pytest.mark.parametrize("gamma", ["stepped", "scale"])
@pytest.mark.parametrize("weights", [[1], [0, 1, 2], np.linspace(0.5, 2, 30)], ids=["1", "few", "distinct"])
def test_what_is_derived_follows_the_rows_that_are_left(task, gamma, weights):
    (X, y), weights = task.rows(30), np.resize(weights, 30)
    X[7] *= 5
    model = task.model(gamma=gamma, **({"class_weight": "balanced"} if task.classes else {}))
    assert_as_refits(model.fit(X, y, weights), X, y, weights)


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_rows_on_both_sides_of_a_step_of_gamma(task, kernel):
    X, y = task.rows(40)
    X = (X - X.mean()) / X.std() * 2 ** (1 / 8)  # the variance is midway between two rungs
    model = task.model(kernel=kernel).fit(X * 1.001, y)
    assert_as_refits(model, X * 1.001, y, np.ones(40))


def test_balanced_classes_agree_with_libsvm_and_share_a_model_each(monkeypatch):
    X, y = THREE_CLASSES.rows(45)
    settings = {"gamma": 2.0, "class_weight": "balanced"}
    theirs = cross_val_predict(SVC(**settings, tol=1e-9), X, y, cv=LeaveOneOut(), method="decision_function")
    monkeypatch.setattr(leave_one_out, "_updated", Mock(wraps=leave_one_out._updated))
    _, scores = loo_scores(IncrementalSVC(**settings).fit(X, y)._fitted_state())
    assert_allclose(scores, theirs, atol=1e-4)
    assert leave_one_out._updated.call_count == 3


def test_a_kernel_so_weak_that_the_class_weights_decide():
    X, y = THREE_CLASSES.rows(40)
    assert_as_refits(IncrementalSVC(gamma=1e-3, class_weight="balanced").fit(X, y), X, y, np.ones(40))


def test_a_class_that_goes_with_its_row_scores_lowest():
    def scores(labels):
        return loo_scores(IncrementalSVC(C=10).fit(X[: len(labels)], list(labels))._fitted_state())[1]

    X = np.arange(7.0)[:, None] ** 1.5
    assert (scores("abb")[0], scores("aab")[2]) == (np.inf, -np.inf)
    assert np.argsort(scores("abbcc")[0]).tolist() == [0, 2, 1]
    rest = IncrementalSVC(C=10).fit(X[1:], list("bbccdd"))
    assert_allclose(scores("abbccdd")[0], [-np.inf, *rest.decision_function(X[:1])[0]], atol=1e-7)


def test_rows_are_predicted_a_few_at_a_time(monkeypatch):
    X, y = THREE_CLASSES.rows(30)
    monkeypatch.setattr(leave_one_out, "DECISIONS_AT_ONCE", 10)
    assert_as_refits(IncrementalSVC(class_weight="balanced").fit(X, y), X, y, np.ones(30))


@pytest.mark.parametrize("labels", ["ab", "aab", "abb", "aaa", "abc", "aabcc", "abbcd"])
def test_a_class_may_leave_with_its_last_row(labels):
    X, y = np.arange(len(labels))[:, None] ** 1.5, np.array(list(labels))
    assert_as_refits(IncrementalSVC(C=10).fit(X, y), X, y, np.ones(len(y)))


def test_rows_of_a_class_without_weight_are_predicted():
    X, y = np.arange(6.0)[:, None] ** 1.5, np.array(list("aabbcc"))
    assert_as_refits(IncrementalSVC(C=10, class_weight={"b": 0}).fit(X, y), X, y, np.ones(6))


def test_it_reports_progress_can_be_cancelled_and_changes_nothing(task):
    model, shares = task.model(C=5.0).fit(*task.rows(200)), []
    before, report = pickle.dumps(model), model.report_

    def cancel(stage, share):
        if share > 0:
            raise TimeoutError

    with model.progress(cancel), pytest.raises(TimeoutError):
        model.loo_predict()
    with model.progress(lambda stage, share: shares.append(share)), model.trace() as events:
        model.loo_predict()
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1
    assert (pickle.dumps(model), model.report_, len(events)) == (before, report, 0)


def test_too_few_rows(task):
    with pytest.raises(NotFittedError):
        task.model().loo_predict()
    with pytest.raises(ValueError, match="at least two rows"):
        task.model().fit(*task.rows(3), [0, 1, 0]).loo_predict()
