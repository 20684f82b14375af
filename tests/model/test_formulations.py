"""Another kind of machine needs only a formulation: Σθ need not be 0, and θ's sign need not come from y.

The one-class and quantile machines here are checked against LIBSVM and the KKT conditions.
"""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import OneClassSVM

from idsvmr import settings
from idsvmr.analysis.leave_one_out import loo_predict
from idsvmr.analysis.tracing import traced
from idsvmr.model import Amendment, Batch, Learner, formulations, records
from idsvmr.model.formulations import Problem, Regression
from idsvmr.selection.walk import Walk
from idsvmr.settings import Settings
from idsvmr.solver import Costs, Terms
from tests.support import sources

GAMMA = 2.0


class Novelty(Problem):
    def terms(self, rows, places):
        return Terms(rows.slots[places], np.zeros(len(places)), rows.weights[places], np.zeros(len(places)))


class OneClass(Regression):
    """`epsilon` stands in for ν."""

    def _problems(self, C):
        total = self.settings.epsilon * self.rows.weights.sum()
        return {None: Novelty(Costs(1.0, 1.0, 0.0, total).times(C))} if total else {}


class Quantile(Regression):
    """`epsilon` stands in for the quantile."""

    def _problems(self, C):
        quantile = self.settings.epsilon
        return {None: Problem(Costs(quantile, 1 - quantile, 0.0).times(C))} if self.rows.weights.any() else {}


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    for task, formulation in {"one class": OneClass, "quantile": Quantile}.items():
        monkeypatch.setitem(formulations.FORMULATIONS, task, formulation)
        monkeypatch.setitem(settings.TASKS, task, settings.RegressionSettings)


def fitted(chosen, X, y, weights=None):
    learner = Learner(chosen)
    learner.update(add=Batch(X, y, weights))
    return learner


def assert_optimal(state):
    """No θ that may rise has a lower gradient than one that may fall, and w₀ lies between the two."""
    (places, theta, _, w0), share = state.part(None), state.settings.epsilon
    X, costs = state.X[places], state.settings.C * state.weights[places]
    if state.settings.task == "one class":
        y, lo, hi, total = 0.0, 0 * costs, costs, share * costs.sum()
    else:
        y, lo, hi, total = state.y[places], (share - 1) * costs, share * costs, 0.0
    margins, near = rbf_kernel(X, gamma=GAMMA) @ theta + w0 - y, 1e-12 * costs.max()
    assert theta.sum() == pytest.approx(total, rel=1e-12, abs=1e-10)
    assert ((lo - near <= theta) & (theta <= hi + near)).all()
    assert margins[theta < hi - near].min() >= -1e-9 * max(total, 1)
    assert margins[theta > lo + near].max() <= 1e-9 * max(total, 1)
    assert state.kkt_violation() <= state.tolerance


@pytest.mark.parametrize("count", [1, 7, 300, 3000])
@pytest.mark.parametrize("nu", [0.05, 0.5])
def test_a_one_class_fit_agrees_with_libsvm(count, nu):
    X, y = sources.smooth(np.random.default_rng(0), count)
    state = fitted(Settings("one class", epsilon=nu, gamma=GAMMA), X, y).state
    assert_optimal(state)
    peer = OneClassSVM(nu=nu, gamma=GAMMA, tol=1e-9).fit(X)
    assert_allclose(state.predict(X), peer.decision_function(X), atol=1e-5 * max(nu * count, 1))


@pytest.mark.parametrize("source", [sources.smooth, sources.grid, sources.duplicated])
@pytest.mark.parametrize("task", ["one class", "quantile"])
@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_updates_equals_a_fresh_fit(task, source, seed):
    random = np.random.default_rng(seed)
    learner, fallbacks = fitted(Settings(task, epsilon=0.3, gamma=GAMMA), *source(random, 30)), 0
    for _ in range(60):
        held, chosen = learner.state.ids, learner.state.settings
        some = random.choice(held, min(random.choice([1, 1, 6]), len(held) - 2), replace=False)
        changes = [
            {"add": Batch(*source(random, random.choice([1, 1, 8, 300], p=[0.4, 0.4, 0.17, 0.03])))},
            {"forget": some},
            {"amend": Amendment(some, weights=random.choice([0.5, 1.0, 3.0], len(some)))},
            {"settings": replace(chosen, epsilon=random.choice([0.02, 0.25, 0.5, 0.9]))},
            {"settings": replace(chosen, C=random.choice([0.1, 1.0, 1.2, 20.0]))},
        ]
        fallbacks += learner.update(**random.choice(changes)).fallbacks
        assert_optimal(state := learner.state)
        fresh = fitted(state.settings, state.X, state.y, state.weights).state
        assert_allclose(state.predict(state.X), fresh.predict(state.X), rtol=0, atol=1000 * state.tolerance)
        if random.random() < 0.1:
            learner = Learner.of(records.from_record(records.to_record(state)))
    assert fallbacks == 0


@pytest.mark.parametrize("task", ["one class", "quantile"])
def test_a_new_total_or_new_costs_are_reached_along_a_path_that_is_exact_throughout(task):
    learner = fitted(Settings(task, epsilon=0.3, gamma=GAMMA), *sources.smooth(np.random.default_rng(0), 60))
    with traced(learner) as events:
        report = learner.update(replace(learner.state.settings, epsilon=0.6))
    assert (report.jumps, report.rounds) == (0, 1)
    assert len(events) > 10
    assert max(events.model_at(k, 0.5).kkt_violation() for k in range(len(events))) < 1e-8


@pytest.mark.parametrize("task", ["one class", "quantile"])
def test_a_sweep_along_c_equals_fresh_fits(task):
    chosen, (X, y) = Settings(task, epsilon=0.3, gamma=GAMMA), sources.smooth(np.random.default_rng(0), 60)
    Cs = [1.0, 1.5, 4.0, 30.0]
    expected = [fitted(replace(chosen, C=C), X, y).state.predict(X) for C in Cs]
    assert_allclose(Walk.of(fitted(chosen, X, y).state, Cs).predict(X), expected, atol=1e-7)


def test_leave_one_out_equals_refits_with_unequal_bounds():
    chosen, (X, y) = (
        Settings("quantile", epsilon=0.8, gamma=GAMMA),
        sources.smooth(np.random.default_rng(0), 40),
    )
    refits = [
        fitted(chosen, np.delete(X, i, 0), np.delete(y, i)).state.predict(X[[i]])[0] for i in range(len(y))
    ]
    assert_allclose(loo_predict(fitted(chosen, X, y).state), refits, atol=1e-8)


@pytest.mark.parametrize("count", [1, 10, 200])
def test_a_total_that_takes_every_bound_is_solved_and_a_larger_one_refused(count):
    X, y = sources.smooth(np.random.default_rng(0), count)
    learner = fitted(Settings("one class", epsilon=1.0, gamma=GAMMA), X, y)
    expansion = rbf_kernel(X, gamma=GAMMA).sum(axis=1)
    assert_allclose(learner.state.predict(X), expansion - expansion.max(), atol=1e-9)
    with pytest.raises(ValueError, match="sums to"):
        learner.update(replace(learner.state.settings, epsilon=1.1))


def test_the_certificate_does_not_pass_a_solution_that_is_not_a_number():
    state = fitted(Settings(), *sources.smooth(np.random.default_rng(0), 10)).state
    state.solutions[None] = state.solutions[None]._replace(intercept=np.nan)
    assert not state.kkt_violation() <= state.tolerance
