"""The shortcuts that only thousands of rows, or a large S, bring into play."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_friedman1

from idsvmr import IncrementalSVC, IncrementalSVR
from idsvmr.solver.warm_start import working_sets
from tests.support import sources
from tests.support.certificate import certify
from tests.support.tasks import REGRESSION, TWO_CLASSES


@pytest.mark.parametrize("source", [sources.smooth, sources.grid, sources.duplicated, sources.distant])
@pytest.mark.parametrize("task", [REGRESSION, TWO_CLASSES], ids=lambda task: task.name)
def test_a_fit_that_starts_from_a_sample_is_exact(task, source):
    X, y = task.rows(3000, source=source)
    order, weights = (
        np.argsort(y),
        np.random.default_rng(0).choice([0.0, 0.5, 1.0, 3.0], 3000, p=[0.05, 0.3, 0.5, 0.15]),
    )
    model, stages = task.model(C=0.5), set()
    with model.progress(lambda stage, share: stages.add(stage)):
        model.fit(X[order], y[order], weights)
    assert "solving a sample" in stages
    certify(model, X[order], y[order], weights)


def test_a_class_that_the_sample_misses_is_learned():
    X, y = np.random.default_rng(0).random((3000, 2)), np.arange(3000) == 5
    certify(IncrementalSVC(class_weight="balanced").fit(X, y), X, y)


def test_noise_that_ties_most_rows_is_solved():
    random = np.random.default_rng(0)
    X = random.random((4000, 2))
    y = random.random(4000) < 0.3
    certify(IncrementalSVC(gamma=1.0).fit(X, y), X, y)


def test_a_large_support_set_needs_no_path_to_fit_and_still_updates():
    random = np.random.default_rng(0)
    X, y = random.random((1300, 70)), random.random(1300)
    model = IncrementalSVR(gamma=0.5, epsilon=0.01, C=10).fit(X[:1200], y[:1200])
    assert model.report_.rounds == 0
    certify(model, X[:1200], y[:1200])
    model.partial_fit(X[1200:], y[1200:]).forget(range(120)).retune(C=0.4)
    certify(model, X[120:], y[120:])


def test_one_path_may_empty_much_of_a_large_support_set():
    X, y = sources.wide(np.random.default_rng(0), 400)
    model = IncrementalSVR(gamma=0.5, epsilon=0.0, C=10).fit(X, y)
    with model.trace():  # which follows the path however long it is
        model.retune(C=0.02)
    assert model.report_.migrations["S", "E"] > 200
    assert model.report_.jumps == model.report_.fallbacks == 0
    certify(model, X, y)


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_rows_predicted_singly_get_the_values_of_a_batch(task, kernel):
    X, y = task.rows(300, source=sources.wide)
    model = task.model(kernel=kernel).fit(X, y)
    values = getattr(model, "decision_function", model.predict)
    assert_allclose(np.concatenate([values(row[None]) for row in X[:30]]), values(X[:30]), rtol=0, atol=1e-11)


def test_the_copies_of_a_row_do_not_each_migrate_after_a_jump():
    X, y = sources.survey(np.random.default_rng(0), 2000)
    model = IncrementalSVR(gamma=1.0).fit(X, y)
    assert model.report_.steps < 100
    certify(model, X, y)


def test_slow_progress_is_not_abandoned_while_thousands_of_rows_are_wrong(monkeypatch):
    """Here SMO solves no working set in the pairs allowed, and a repair would take a step for each row."""
    monkeypatch.setattr(working_sets, "_PAIRS_PER_ROW", 1)
    X, y = make_friedman1(3000, 8, noise=1.0, random_state=0)
    model = IncrementalSVR(C=150, epsilon=0.25, gamma=0.7).fit(X, y)
    assert model.report_.steps < 1000
    certify(model, X, y)
