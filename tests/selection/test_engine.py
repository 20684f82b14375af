"""Warm starts and error curves against models that are fitted afresh."""

from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from sklearn.datasets import make_friedman1

from idsvmr import IncrementalSVR
from idsvmr.model import Batch, Learner
from idsvmr.selection.engine import FoldTask, WarmStarter, error_curve, forward_splits, stratified_splits
from idsvmr.selection.metrics import METRICS
from idsvmr.settings import Settings
from idsvmr.solver import PrecisionError
from tests.support.processes import python

X, Y = make_friedman1(40, n_features=5, noise=1, random_state=0)
ROWS, SPLITS, CS = Batch(X, Y), stratified_splits(Y, 3), [0.1, 1, 3, 10, 30, 100]


def curve():
    folds = [(FoldTask(ROWS, Settings(), CS, train), Batch(X[test], Y[test])) for train, test in SPLITS]
    return error_curve(folds, METRICS["neg_root_mean_squared_error"], 0.0, lambda _: False).errors


def test_a_start_does_not_depend_on_the_tasks_before():
    starter = WarmStarter()
    for rows in (ROWS, Batch(X, -Y)):
        for changes in ({}, {"gamma": 2}, {"window": 9}, {"epsilon": 1}):
            for train in (SPLITS[0][0], SPLITS[1][0], np.arange(50) % 17):
                state = starter.start(FoldTask(rows, replace(Settings(), **changes), [5, 6], train))
                fresh = IncrementalSVR(C=5, **changes).fit(X[train], rows.y[train])
                np.testing.assert_allclose(state.predict(X), fresh.predict(X), atol=1e-6)


def test_a_curve_pools_the_test_rows():
    for C, error in zip(CS, curve(), strict=True):
        gaps = [IncrementalSVR(C=C).fit(X[a], Y[a]).predict(X[b]) - Y[b] for a, b in SPLITS]
        assert error == pytest.approx(np.sqrt(np.mean(np.concatenate(gaps) ** 2)))


def test_only_lost_precision_ends_a_curve(monkeypatch):
    update = Learner.update

    def failing_at_high_C(learner, settings, **changes):
        if settings.C > 10:
            raise PrecisionError
        return update(learner, settings, **changes)

    monkeypatch.setattr(Learner, "update", failing_at_high_C)
    assert np.isnan(curve()).tolist() == [C > 10 for C in CS]
    monkeypatch.setattr(Learner, "update", Mock(side_effect=ValueError("our fault")))
    with pytest.raises(ValueError, match="our fault"):
        curve()


@pytest.mark.parametrize("distinct", [3, 10, 1000])
def test_forward_folds_never_learn_from_a_time_that_they_are_tested_on_or_a_later_one(distinct):
    times = np.random.default_rng(0).integers(0, distinct, 200).astype(float)
    parts = forward_splits(times, 4)
    assert 1 < len(parts) <= 4
    assert all(times[train].max() < times[test].min() for train, test in parts)
    assert sorted(np.hstack([parts[0][0], *(test for _, test in parts)])) == list(range(200))


def test_the_engine_needs_no_front_end():
    loaded = python("-c", "import sys, idsvmr.selection.engine; print(*sys.modules)").split()
    assert not {"sklearn", "pandas", "idsvmr.tables", "idsvmr.estimators"} & set(loaded)
