"""Plain numpy, to hold frames against."""

import numpy as np

from idsvmr.model import Batch, Learner
from idsvmr.settings import Settings
from tests.support.sources import SOURCES


def gram(kernel, A, B):
    if kernel.name == "rbf":
        return np.exp(-kernel.gamma * ((A[:, None] - B[None]) ** 2).sum(axis=2))
    return A @ B.T if kernel.name == "linear" else (kernel.gamma * A @ B.T + kernel.coef0) ** kernel.degree


def margins(frame):
    return gram(frame.source.kernel, frame.X, frame.X) @ frame.theta + frame.w0 - frame.y


def kkt_faults(frame):
    """For each row, the rate at which some allowed change of its θ would lower the Lagrangian."""
    h, theta, epsilon = margins(frame), frame.theta, frame.epsilon
    rising = np.where(theta < frame.hi, -h - np.where(theta >= 0, epsilon, -epsilon), 0)
    falling = np.where(theta > frame.lo, h + np.where(theta > 0, epsilon, -epsilon), 0)
    return np.maximum(rising, falling)


def assert_optimal(frame):
    size = max(np.abs(frame.theta).max(initial=0), frame.C)
    assert (frame.lo <= frame.theta).all()
    assert (frame.theta <= frame.hi).all()
    assert abs(frame.theta.sum()) <= 1e-11 * size
    assert kkt_faults(frame)[frame.exact].max(initial=0) <= 2e-9 + 1e-11 * size


def sample(rng, count, task, tied=False, classes=2):
    X = rng.integers(0, 4, (count, 2)) / 3 if tied else rng.random((count, 2))
    signal = np.sin(4 * X[:, 0]) * X[:, 1] + 0.25 * rng.normal(size=count)
    if task == "classification":
        return Batch(X, np.digitize(signal, np.linspace(-0.3, 0.7, classes + 1)[1:-1]))
    return Batch(X, np.round(2 * signal) / 2 if tied else signal)


def fitted(batch, task, **settings):
    learner = Learner(Settings(task, **{"gamma": 3.0} | settings))
    learner.update(add=batch)
    return learner


def hard_case(task, seed):
    """A model, and rows with weights for it. Consecutive seeds go through every source of rows."""
    rng, source = np.random.default_rng([seed, task.classes]), SOURCES[seed % len(SOURCES)]
    X, y = task.rows(rng.integers(8, 25), seed, source)
    weights = rng.choice([0, 0.5, 1, 1, 2], len(y)) if rng.random() < 0.5 else np.ones(len(y))
    weights[:2] = 1
    kernel = rng.choice(["rbf", "linear"] if source.__name__ == "uneven" else ["rbf", "linear", "poly"])
    settings = {"kernel": str(kernel), "C": 10.0 ** rng.integers(-2, 3), "epsilon": rng.choice([0, 0.1, 0.5])}
    if task.classes and rng.random() < 0.3:
        settings["class_weight"] = {"ant": 3.0}
    return task.model(**settings), X, y, weights
