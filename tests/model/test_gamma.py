"""The stepped γ, against scikit-learn's "scale" and the certificate's own ladder."""

from unittest.mock import Mock

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from idsvmr import IncrementalSVC
from idsvmr.model import Batch, gamma, gammas_without_each, unsolved
from idsvmr.settings import Settings
from tests.support.certificate import Kernel, Rows
from tests.support.tasks import REGRESSION

X = np.random.default_rng(0).normal(size=(50, 3))


def stepped(X, weights=None, **settings):
    return unsolved(Settings(**settings), Batch(X, np.zeros(len(X)), weights)).gamma


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize("load", [load_breast_cancer, load_digits, load_wine])
def test_unscaled_data_is_learned_as_well_as_by_scikit_learn(load, kernel):
    X, y = (each[:600] for each in load(return_X_y=True))
    ours, theirs = (cross_val_score(kind(kernel=kernel), X, y, cv=3).mean() for kind in (IncrementalSVC, SVC))
    assert ours > theirs - 0.02


@pytest.mark.parametrize(("kernel", "power"), [("rbf", 1), ("poly", 1), ("poly", 3), ("poly", 5)])
def test_its_power_is_within_a_fifth_of_scales(kernel, power):
    for factor in np.geomspace(1e-30, 1e30, 100):
        ratio = stepped(X * factor, kernel=kernel, degree=power) * 3 * (X * factor).var()
        assert 1 / 1.2 < ratio**power < 1.2


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_standardised_inputs_are_in_the_middle_of_a_step(kernel):
    assert {stepped(scale(X) * factor, kernel=kernel) for factor in (0.98, 1, 1.02)} == {1 / 3}


def test_order_and_copies_do_not_matter_even_at_the_edge_of_a_step():
    edge, found = X / X.std() * 2 ** (1 / 8), set()
    for bits in range(-20, 20):
        rows = edge * (1 + bits * 2.0**-53)
        (value,) = {stepped(rows), stepped(rows[::-1]), stepped(rows.repeat(2, 0)), stepped(rows, [2] * 50)}
        found.add(value)
    assert len(found) == 2


@pytest.mark.parametrize("rows", [X, X + 1e9, np.full((9, 3), 0.1), np.vstack([[1e90] * 3, X])], ids=range(4))
def test_without_each_row_it_is_that_of_the_rest(rows):
    y, weights = np.zeros(len(rows)), np.resize([1.0, 0, 3], len(rows))
    weights[2] = 1e20
    for given in (np.ones(len(rows)), weights):
        state, held = unsolved(Settings(), Batch(rows, y, given)), Rows(rows, y, given)
        for place, found in enumerate(gammas_without_each(state.settings, state.rows)):
            rest = held.take(np.arange(len(rows)) != place)
            assert found == pytest.approx(Kernel.of(vars(state.settings), rest).gamma, rel=1e-12, abs=0)


def test_a_wild_row_leaves_no_trace(task):
    (X, y), twin = task.rows(30), task.twin()
    twin.fit(X[:1] * 1e50, y[:1]).partial_fit(X, y).forget([0]).check()


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_stream_seldom_changes_it_and_makes_no_pass_over_the_inputs(offset, monkeypatch):
    X, y = REGRESSION.rows(600)
    X += offset
    model, values = REGRESSION.model(window=200).fit(X[:200], y[:200]), []
    monkeypatch.setattr(gamma, "_variance", Mock(side_effect=AssertionError))
    for i in range(200, 600):
        values.append(model.partial_fit(X[[i]], y[[i]])._fitted_state().gamma)
    assert np.count_nonzero(np.diff(values)) < 12
