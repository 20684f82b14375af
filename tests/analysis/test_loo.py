"""Leave-one-out against real refits."""

import pickle
from unittest.mock import Mock

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVR

from idsvmr import IncrementalSVC, IncrementalSVR
from idsvmr.analysis.leave_one_out import loo_decisions
from idsvmr.base import WorkContext
from idsvmr.solver.removal import batches, unlearning
from tests.analysis.plain import hard_case
from tests.support import sources
from tests.support.tasks import REGRESSION, TWO_CLASSES


def refits(model, X, y, weights, rows=None):
    """For each row, a fresh fit without it."""
    for i in range(len(y)) if rows is None else rows:
        kept = np.arange(len(y)) != i
        yield i, clone(model).fit(X[kept], y[kept], weights[kept])


def assert_as_refits(model, X, y, weights, rows=None):
    found, state = model.loo_predict(), model._fitted_state()
    two_classes = state.formulation.has_labels and len(state.problems) == 1
    if two_classes:
        (pair,), decisions = state.problems, np.full(len(y), np.inf)
        decisions[state.part(pair).places] = loo_decisions(state, pair, WorkContext())
    for i, refit in refits(model, X, y, weights, rows):
        (expected,) = refit.predict(X[[i]])
        if state.formulation.has_labels:
            assert found[i] == expected
        else:
            assert found[i] == pytest.approx(expected, rel=1e-14, abs=1e-6 * np.ptp(y))
        if two_classes and np.isfinite(decisions[i]):
            assert decisions[i] == pytest.approx(refit.decision_function(X[[i]])[0], abs=2e-6)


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


def test_derived_settings_are_held():
    X, y = TWO_CLASSES.rows(30)
    model = IncrementalSVC(gamma="scale", class_weight="balanced").fit(X, y)
    factors = dict(zip(model.classes_, model.class_weight_, strict=True))
    held = IncrementalSVC(gamma=1 / (3 * X.var()), class_weight=factors)
    assert (model.loo_predict() == cross_val_predict(held, X, y, cv=LeaveOneOut())).all()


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
