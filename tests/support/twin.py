"""A model beside an independent account of the rows and settings that it should hold."""

import copy
from contextlib import contextmanager
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import is_classifier

from tests.support import certificate
from tests.support.certificate import Rows


def values(model, X):
    """Predictions, or the decision value of each pair of classes (positive for its second), as columns."""
    if not is_classifier(model):
        return model.predict(X)[:, None]
    decisions = copy.copy(model).set_params(decision_function_shape="ovo").decision_function(X)
    return decisions[:, None] if decisions.ndim == 1 else -decisions


def fingerprint(model):
    """Equal only for models that are the same to the last bit."""
    arrays = (
        model.ids_,
        model.sets_,
        model.support_,
        model.support_vectors_,
        model.dual_coef_,
        model.intercept_,
    )
    return repr(model.get_params()), model.n_features_in_, [array.tolist() for array in arrays]


@contextmanager
def refused(model, error=ValueError, match=None):
    """Expect the block to raise, and to leave the model as it was."""
    before = fingerprint(model)
    with pytest.raises(error, match=match):
        yield
    assert fingerprint(model) == before


def assert_close(found, expected, tolerance, what):
    assert found.shape == expected.shape
    distance = abs(found - expected).max(initial=0.0)
    assert distance <= tolerance, f"{distance:.3g} away from {what}; {tolerance:.3g} is allowed"


class Strayed(AssertionError):
    """A model passes the certificate, and yet predicts otherwise than a fresh fit."""

    def __init__(self, share, stiffness):
        super().__init__(
            f"{share:.3g} of the range away from a fresh fit, with C·κ {stiffness:.3g} times the range"
        )
        self.share, self.stiffness = share, stiffness


class Twin:
    """Has the estimators' verbs. Each enters the change in the account, then passes the call to the model."""

    def __init__(self, model):
        self.model, self.params = model, model.get_params()
        self.ids, self.next_id, self.rows = np.arange(0), 0, None

    def fit(self, X, y, sample_weight=None):
        self.ids, self.next_id, self.rows = np.arange(0), 0, None
        self._append(X, y, sample_weight)
        self.model.fit(X, y, sample_weight=sample_weight)
        return self

    def partial_fit(self, X, y, sample_weight=None):
        self._append(X, y, sample_weight)
        self.model.partial_fit(X, y, sample_weight=sample_weight)
        return self

    def forget(self, ids):
        self._keep(~np.isin(self.ids, ids))
        self.model.forget(ids)
        return self

    def amend(self, ids, y=None, sample_weight=None):
        positions = np.searchsorted(self.ids, ids)
        targets, weights = self.rows.y.tolist(), self.rows.weights.copy()
        if y is not None:
            for position, target in zip(positions, y, strict=True):
                targets[position] = target
        if sample_weight is not None:
            weights[positions] = sample_weight
        self.rows = Rows(self.rows.X, np.array(targets), weights)
        self._keep(slice(None))
        self.model.amend(ids, y=y, sample_weight=sample_weight)
        return self

    def retune(self, **params):
        self.params = self.params | params
        self._keep(slice(None))
        self.model.retune(**params)
        return self

    def set_params(self, **params):
        self.params = self.params | params
        self.model.set_params(**params)
        return self

    def _append(self, X, y, weights):
        new = Rows(
            np.array(X, float), np.array(y), np.ones(len(y)) if weights is None else np.array(weights, float)
        )
        self.rows = Rows(*map(np.concatenate, zip(self.rows, new, strict=True))) if len(self.ids) else new
        self.ids = np.append(self.ids, self.next_id + np.arange(len(y)))
        self.next_id += len(y)
        self._keep(slice(None))

    def _keep(self, which):
        kept = np.arange(len(self.ids))[which][-(self.params["window"] or 0) :]
        self.ids, self.rows = self.ids[kept], self.rows.take(kept)

    def check(self, probes=None):
        """Assert the promise at the rows held and at `probes`. Returns the share of the tolerance used."""
        model, rows = self.model, self.rows
        assert model.get_params() == self.params
        assert_array_equal(model.ids_, self.ids)
        X = rows.X if probes is None else np.vstack([rows.X, probes])
        if not rows.weights.any():
            with pytest.raises(ValueError, match=r"no rows|empty"):
                model.predict(np.zeros((1, X.shape[1])))
            return 0.0
        machines = certificate.machines(model, rows)
        share = max((machine.certify() for machine in machines), default=0.0)
        assert_array_equal(model.sets_, certificate.sets(machines, len(self.ids)))
        assert_array_equal(model.support_vectors_, rows.X[model.support_])
        if machines:
            self._check_values(machines, X)
        if is_classifier(model):
            self._check_votes(machines, X)
        return share

    def _check_values(self, machines, X):
        found = values(self.model, X)
        programmes = [machine.programme for machine in machines]
        allowed = 1e-6 * np.ptp(programmes[0].y) + 4 * np.spacing(abs(programmes[0].y).max())
        stated = np.column_stack([machine.expansion(X) + machine.intercept for machine in machines])
        rounding = max(p._replace(X=X).tolerance for p in programmes)
        assert_close(found, stated, rounding, "what dual_coef_ and intercept_ say")
        fresh = type(self.model)(**self.params)  # partial_fit allows weights for classes that have gone
        fresh.partial_fit(*self.rows.weighted[:2], sample_weight=self.rows.weighted.weights)
        assert self.model.kkt_violation() <= self.model.tolerance_
        assert self.model.tolerance_ == pytest.approx(max(p.tolerance for p in programmes), rel=1e-6)
        expected = values(fresh, X)
        assert found.shape == expected.shape
        if not (distance := abs(found - expected).max(initial=0.0)) <= allowed:
            raise Strayed(distance / allowed * 1e-6, max(p.stiffness for p in programmes))

    def _check_votes(self, machines, X):
        classes = certificate.classes(self.rows)
        assert self.model.classes_.tolist() == classes.tolist()
        votes = np.zeros((len(X), len(classes)))
        decisions = values(self.model, X).T if machines else []
        pairs = combinations(range(len(classes)), 2)
        for (i, j), machine, decision in zip(pairs, machines, decisions, strict=True):
            # A value within the tolerance is 0. Rounding moves any other by at most a quarter of it.
            assert (abs(decision[decision != 0]) > 0.75 * machine.programme.tolerance).all()
            votes[np.arange(len(X)), np.where(decision > 0, j, i)] += 1
        assert self.model.predict(X).tolist() == classes[votes.argmax(axis=1)].tolist()
