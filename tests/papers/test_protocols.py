"""Both protocols, against the same steps taken with LIBSVM."""

import json

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_friedman1
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC, SVR

from idsvmr.papers import classification, regression
from idsvmr.papers.datasets import Dataset
from idsvmr.papers.methods import SETTINGS

SMALL = Dataset(*map(minmax_scale, make_friedman1(50, 5, noise=1, random_state=0)))


def test_idsvmr_chooses_and_scores_as_libsvm_does():
    (run,) = regression.run(SMALL, "CC", "idsvmr", 3)
    training, test = np.split(np.random.RandomState(3).permutation(50), [33])
    grid = {"C": np.arange(4, 8.1, 0.5), "gamma": [0.5, 0.7, 0.9]}
    search = GridSearchCV(SVR(epsilon=0.01, tol=1e-8), grid, cv=10, scoring="neg_mean_squared_error")
    errors = search.fit(SMALL.X[training], SMALL.y[training]).predict(SMALL.X[test]) - SMALL.y[test]
    assert json.loads(run.chosen)["gamma"] == search.best_params_["gamma"]
    assert (run.rmse, run.mae) == pytest.approx((np.mean(errors**2) ** 0.5, np.mean(abs(errors))), abs=1e-5)


@pytest.mark.parametrize("model", regression.MODELS)
def test_test_rows_have_no_say_in_the_choice(model):
    test = np.random.RandomState(0).permutation(50)[33:]
    spoiled = Dataset(SMALL.X.copy(), SMALL.y.copy())
    spoiled.X[test], spoiled.y[test] = 0.5, 5.0
    (run,), (other,) = (regression.run(data, "CC", model, 0) for data in (SMALL, spoiled))
    assert other.chosen == run.chosen
    assert run.rmse < 1.2 * SMALL.y.std() < other.rmse


def plain_six_steps(X, y, original):
    def train(rows):
        model = SVC(**SETTINGS, tol=1e-9).fit(X[rows], y[rows])
        violators = np.flatnonzero((2 * y - 1) * model.decision_function(X) < 1)
        return rows[model.support_], np.setdiff1d(violators, rows)

    rows = np.union1d(*train(np.arange(original)))
    return train(np.union1d(rows, train(rows)[1]))[0]


def test_the_six_steps_can_miss_support_vectors_and_obsvm_does_not():
    X, y = make_classification(260, 3, n_redundant=0, class_sep=1.5, flip_y=0, random_state=1)
    data, misses = Dataset(minmax_scale(X), y), []
    for shuffle in range(12):
        X, y = data.shuffled(shuffle)
        exact = SVC(**SETTINGS, tol=1e-9).fit(X[:80], y[:80])
        (ours,), (six,) = (
            classification.run(data, 1, "Iris", name, shuffle) for name in ("obsvm", "six-steps")
        )
        assert (ours.support_vectors, ours.missed) == (len(exact.support_), 0)
        assert ours.accuracy == pytest.approx(100 * exact.score(X[80:], y[80:]))
        assert six.missed == len(np.setdiff1d(exact.support_, plain_six_steps(X[:80], y[:80], 40)))
        misses.append(six.missed)
    assert any(misses)


def test_a_copy_of_a_support_vector_does_as_well():
    rows = Dataset(np.array([[0.0], [0.0], [0.0], [1.0]]), np.array(["a", "a", "b", "a"]))
    assert classification.missed(rows, np.array([0, 2, 3]), np.array([1])) == [2, 3]
