"""Checks on what the window holds and shows, in plain numpy."""

from dataclasses import asdict

import numpy as np

from idsvmr import IncrementalSVC, IncrementalSVR
from idsvmr.replay.frames import CANDIDATE
from idsvmr.solver import ERROR, OTHER, SUPPORT
from tests.support import certificate

TOLERANCE = 1e-6


def decision(frame, pair, X):
    machine, ours = frame.machines[pair], frame.kernel
    kernel = certificate.Kernel(ours.name, ours.gamma, ours.degree, ours.coef0)
    return kernel(np.asarray(X, float), frame.X[machine.rows]) @ machine.theta + machine.intercept


def assert_exact_frame(frame):
    """Each row is where its set says. A candidate is on its way, and so is free."""
    for pair, (rows, y, theta, shown_h, limit, sets, _) in frame.machines.items():
        h = decision(frame, pair, frame.X[rows]) - y
        np.testing.assert_allclose(shown_h, h, atol=TOLERANCE)
        assert abs(theta.sum()) <= 1e-9 * frame.C
        beyond = np.abs(h) - frame.epsilon if pair is None else -y * h  # the tube's edge, or the margin
        support, error, other = (sets == kind for kind in (SUPPORT, ERROR, OTHER))
        assert (np.abs(theta) <= limit * (1 + 1e-9))[sets != CANDIDATE].all()
        assert (np.abs(beyond[support]) <= TOLERANCE).all()
        np.testing.assert_allclose(np.abs(theta[error]), limit[error], rtol=1e-9)
        assert (beyond[error] >= -TOLERANCE).all()
        assert (theta * h <= TOLERANCE * frame.C)[support | error].all()
        assert not theta[other].any()
        assert (beyond[other] <= TOLERANCE).all()


def refit(state):
    estimator = IncrementalSVC() if state.formulation.has_labels else IncrementalSVR()
    settings = {
        name: value for name, value in asdict(state.settings).items() if name in estimator.get_params()
    }
    return estimator.set_params(**settings).fit(state.X, state.y, state.weights)


def assert_same_model(state, model):
    """`model` is an estimator that holds the same rows."""
    certificate.certify(model, state.X, state.y, state.weights)
    if not state.solutions:
        return
    if not state.formulation.has_labels:
        ours, theirs = state.predict(state.X), model.predict(state.X)
    else:
        ours = state.scores(state.X) if len(state.solutions) > 1 else state.decisions(state.X)[:, 0]
        theirs = model.decision_function(state.X)
    np.testing.assert_allclose(ours, theirs, atol=TOLERANCE)


def assert_shows_exact_model(user):
    """The picture is of the latest model, which is that of a fresh fit."""
    state, frame = user.state, user.frame
    assert frame.ids.tolist() == state.ids.tolist()
    assert np.array(list("OSE"))[frame.sets].tolist() == state.sets.tolist()
    assert_exact_frame(frame)
    if len(state.ids):
        assert_same_model(state, refit(state))
