"""Warm starts and error curves against models that are fitted afresh."""

from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from sklearn.datasets import make_friedman1

from idsvmr import IncrementalSVR
from idsvmr.model import Batch
from idsvmr.selection.engine import FoldTask, WarmStarter, error_curve, stratified_splits
from idsvmr.selection.metrics import RMSE
from idsvmr.selection.walk import Walk
from idsvmr.settings import Settings
from idsvmr.solver import PrecisionError
from tests.support.processes import python

X, Y = make_friedman1(40, n_features=5, noise=1, random_state=0)
ROWS, SPLITS, CS = Batch(X, Y), stratified_splits(Y, 3), [0.1, 1, 3, 10, 30, 100]


def curve():
    folds = [(FoldTask(ROWS, Settings(), CS, train), Batch(X[test], Y[test])) for train, test in SPLITS]
    return error_curve(folds, RMSE, stop_early=False)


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
    walk = Walk.of

    def failing_at_high_C(state, Cs):
        if Cs[-1] > 10:
            raise PrecisionError
        return walk(state, Cs)

    monkeypatch.setattr(Walk, "of", failing_at_high_C)
    assert np.isnan(curve()).tolist() == [C > 10 for C in CS]
    monkeypatch.setattr(Walk, "of", Mock(side_effect=ValueError("our fault")))
    with pytest.raises(ValueError, match="our fault"):
        curve()


def test_the_engine_needs_no_front_end():
    loaded = python("-c", "import sys, idsvmr.selection.engine; print(*sys.modules)").split()
    assert not {"sklearn", "pandas", "idsvmr.tables", "idsvmr.estimators"} & set(loaded)
