"""Every stop of a walk is the model that a fresh fit gives, also on degenerate data."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idsvmr.model import Batch, Learner
from idsvmr.selection.walk import Walk
from idsvmr.settings import Settings
from idsvmr.solver import sweeping


def fitted(options, batch, C):
    learner = Learner(replace(options, C=C))
    learner.update(add=batch)
    return learner.state


def check_walk(options, batch, Cs):
    start, queries = fitted(options, batch, Cs[0]), batch.X[:20] + 0.05
    walk = Walk.of(start, Cs)
    for stop, (C, predicted) in enumerate(zip(Cs, walk.predict(queries), strict=True)):
        state, fresh = walk.state_at(stop), fitted(options, batch, C)
        assert state.kkt_violation() <= fresh.tolerance
        if fresh.solutions:
            np.testing.assert_allclose(state.decisions(queries), fresh.decisions(queries), rtol=0, atol=1e-6)
        np.testing.assert_allclose(predicted, fresh.predict(queries), rtol=0, atol=1e-6)


def random_case(seed):
    rng = np.random.default_rng(seed)
    count, task = rng.integers(2, 60), rng.choice(["regression", "classification"])
    X = rng.random((count, rng.integers(1, 5)))
    y = X[:, 0] + rng.normal(0, 0.2, count)
    if rng.random() < 0.5:  # a survey: ties and duplicates everywhere
        X, y = (3 * X).round() / 3, (4 * y).round() / 4
    options = Settings(
        str(task),
        kernel=str(rng.choice(["rbf", "rbf", "linear", "poly"])),
        gamma=rng.choice([0.1, 1, 5]) / X.shape[1],
        epsilon=rng.choice([0, 0.01, 0.25, 3]),
        class_weight=[None, "balanced"][rng.integers(2)],
    )
    weights = np.append(1, rng.choice([0, 0.3, 1, 2], count - 1)) if rng.random() < 0.5 else None
    Cs = np.sort(10 ** rng.uniform(-3, 3, rng.integers(1, 8))).tolist()
    return options, Batch(X, np.digitize(y, [0.3, 0.7]) if task == "classification" else y, weights), Cs


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 2**32))
def test_random_problems(seed):
    check_walk(*random_case(seed))


def smooth(count):
    rng = np.random.default_rng(0)
    X = rng.random((count, 6))
    return Batch(X, np.sin(4 * X[:, 0]) * X[:, 1] + rng.normal(0, 0.05, count))


@pytest.fixture
def updates(monkeypatch):
    calls, solve = [], sweeping.solve
    monkeypatch.setattr(sweeping, "solve", lambda *given: calls.append(given[1].up) or solve(*given))
    return calls


def test_a_small_model_needs_no_updates(updates):
    check_walk(Settings(gamma=1, epsilon=0.01), smooth(200), np.linspace(0.01, 10, 12).tolist())
    assert not updates


def test_a_large_model_is_updated(updates):
    check_walk(Settings(gamma=1), smooth(700), [0.1, 1, 10])
    assert updates == [0.1, 1, 10]


@pytest.mark.parametrize("fault", [1 - 1e-6, 0], ids=["wrong", "missing"])
def test_wrong_or_missing_readings_are_solved_again(updates, monkeypatch, fault):
    def misread(path, times, thetas, read=sweeping._read_thetas):
        read(path, times, thetas)
        thetas[2] *= fault

    monkeypatch.setattr(sweeping, "_read_thetas", misread)
    check_walk(Settings(gamma=1), smooth(80), [0.1, 1, 2, 3])
    assert updates == [2]
